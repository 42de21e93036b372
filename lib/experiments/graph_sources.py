"""Where labelled graphs come from: the RNN paper's data sets, or a reader's family and target."""

import math
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real

import networkx as nx
import numpy as np

from lib.graphs import Graphs, Splits, eccn_batch, paper_data
from lib.graphs.inputs import from_networkx
from lib.runs.fingerprints import digest
from lib.runs.fitting import shared

Family = Callable[..., nx.Graph]
Target = Callable[[nx.Graph], float]
TRAIN, VALIDATION, TEST = range(3)
_BLOCK = 50  # a reader's graphs are drawn and labelled this many at a time, once in each process
_TRIED = 200  # the graphs that stand for a family and a target in a fingerprint


@dataclass(frozen=True)
class Source:
    """Labelled graphs. Copies that are sent to one worker share their graphs, by `token`."""

    family: str | Family = field(compare=False)
    target: Target | None = field(compare=False)
    vertices: tuple[int, ...]
    pool: int | None  # the size of a data set of the paper's
    endless: bool = False  # go on to further data sets, where one is too small for all the seeds
    token: uuid.UUID = field(default_factory=uuid.uuid4)

    def available(self, part: int) -> float:
        """Return the number of graphs in a part."""
        if self.pool is None:
            return math.inf
        cuts = [0, self.pool * 7 // 10, self.pool * 8 // 10, self.pool]
        return (cuts[part + 1] - cuts[part]) * (3 if self.family == "mixed" else 1)

    def beyond(self, count: int, seed: int) -> int:
        """Return how many of a seed's training graphs come from further data sets."""
        over = (seed + 1) * count - self.available(TRAIN)
        return int(min(count, max(0, over))) if self.endless else 0

    def graphs(self, part: int, count: int, seed: int = 0) -> Graphs:
        """Return `count` graphs of a part. Each seed takes the next ones."""
        if not isinstance(self.family, str):
            blocks = [_drawn(self, part, seed, k) for k in range(max(1, -(-count // _BLOCK)))]
            return _joined(blocks)[:count]
        data_set, rows = np.divmod(seed * count + np.arange(count), int(self.available(part)))
        if not self.beyond(count, seed):
            return self._rows(0, part, rows)
        return _joined([self._rows(k, part, rows[data_set == k]) for k in np.unique(data_set)])

    def _rows(self, data_set: int, part: int, rows: np.ndarray) -> Graphs:
        if self.target is None or not len(rows):
            return _paper_data(self.family, self.pool, data_set)[part][rows]
        needed, place = np.unique(rows // _BLOCK, return_inverse=True)
        blocks = [_relabelled(self, data_set, part, k) for k in needed]
        return _joined(blocks)[place * _BLOCK + rows % _BLOCK]

    @property
    def weighted(self) -> bool:
        """Whether networks see the edges' weights. The ECCN does not depend on them."""
        return self.target is not None and self.graphs(VALIDATION, 1).adjacency.dtype.kind == "f"

    @property
    def typical_weight(self) -> float:
        """The mean size of the first graphs' weights, if they are `weighted`."""
        matrices = self.graphs(VALIDATION, _BLOCK).adjacency
        return float(np.abs(matrices[matrices != 0]).mean(dtype=float))

    def needs_weights(self) -> bool:
        """Tell whether the target changes, on some first graphs, if all weights are 1."""
        if self.target is None or isinstance(self.family, str) or not self.weighted:
            return False
        for n, seed in _draws(self, VALIDATION, 0, 0):
            plain = (graph := self.family(n, seed=seed)).copy()
            nx.set_edge_attributes(plain, 1, "weight")
            if self.target(plain) != self.target(graph):
                return True
        return False


@shared
def first_graphs(source: Source) -> str:
    """Return a digest of the first graphs of a family, and of the target on them."""
    first = source.graphs(VALIDATION, int(min(_TRIED, source.available(VALIDATION))))
    if not isinstance(source.family, str):
        again = _draw(source, VALIDATION, 0, 0)
        if not np.array_equal(again.adjacency, first.adjacency[:_BLOCK]):
            raise ValueError(
                "the family gave two different graphs for one seed, so no run could be "
                "repeated; pass its argument `seed` on to whatever it draws from"
            )
    mean, spread = first.labels.mean(), first.labels.std() or 1
    labels = ((first.labels - mean) / spread).round(6) + 0.0  # other processors round differently
    return digest([first.adjacency.tobytes(), labels.tobytes(), f"{mean:.11g} {spread:.7g}"])


def as_graphs(graphs: Sequence[nx.Graph], vertices: int, weighted: bool = False) -> Graphs:
    """Return networkx graphs without their loops, padded to at least `vertices`."""
    sizes = np.array(list(map(len, graphs)), np.int64)
    n = sizes.max(initial=vertices)
    weighted = weighted and any(nx.get_edge_attributes(graph, "weight") for graph in graphs)
    adjacency = np.zeros((len(graphs), n, n), np.float32 if weighted else np.uint8)
    for matrix, graph in zip(adjacency, graphs):
        u, v = from_networkx(graph)[1].T
        matrix[u, v] = matrix[v, u] = _weights(graph)[u, v] if weighted else 1
    return Graphs(adjacency, sizes, np.full(len(graphs), np.nan))


def _weights(graph: nx.Graph) -> np.ndarray:
    for u, v, weight in graph.edges(data="weight", default=1):
        if u != v and not (isinstance(weight, Real) and 0 < abs(float(weight)) < math.inf):
            raise ValueError(
                f"the edge {u, v} has the weight {weight!r}, but a weight must be a finite number "
                "other than 0, which stands for no edge"
            )
    return nx.to_numpy_array(graph)


@shared
def _paper_data(scenario: str, count: int, seed: int) -> Splits:
    return paper_data(scenario, count, int(seed), n_jobs=1, progress=False)


def _draws(source: Source, part: int, seed: int, block: int) -> list[tuple[int, int]]:
    """Return the number of vertices and the seed of each graph in a block."""
    seeds = np.random.default_rng((part, seed, block)).integers(2**32, size=_BLOCK).tolist()
    sizes = source.vertices
    return [(sizes[index % len(sizes)], s) for index, s in enumerate(seeds, block * _BLOCK)]


def _draw(source: Source, part: int, seed: int, block: int) -> Graphs:
    """Draw a block, reading each graph and its target before the family can change the graph."""
    assert not isinstance(source.family, str)
    found, most = [], max(source.vertices)
    for n, own_seed in _draws(source, part, seed, block):
        graph = source.family(n, seed=own_seed)
        one = as_graphs([graph], most, source.target is not None)
        if len(graph) > most:
            raise ValueError(
                f"the family made a graph of {len(graph)} vertices, but `vertices` goes up to "
                f"{most}; family(n, seed) must have at most n"
            )
        found.append(one if source.target is None else _labelled(one, source.target, [graph]))
    return _joined(found)


@shared
def _drawn(source: Source, part: int, seed: int, block: int) -> Graphs:
    graphs = _draw(source, part, seed, block)
    if source.target is None:
        return replace(graphs, labels=eccn_batch(graphs.adjacency, n_jobs=1))
    return graphs


@shared
def _relabelled(source: Source, data_set: int, part: int, block: int) -> Graphs:
    assert source.target is not None
    whole = _paper_data(source.family, source.pool, data_set)[part]
    graphs = whole[block * _BLOCK : (block + 1) * _BLOCK]
    made = [
        nx.from_numpy_array(a[:n, :n].astype(int)) for a, n in zip(graphs.adjacency, graphs.sizes)
    ]
    return _labelled(graphs, source.target, made)


def _labelled(graphs: Graphs, target: Target, made: list[nx.Graph]) -> Graphs:
    labels = list(map(target, made))
    for label, graph in zip(labels, made):
        if not isinstance(label, Real | np.bool_) or not math.isfinite(label):
            raise ValueError(
                f"the target must be a finite number, but is {label!r:.60} on a {graph}"
            )
    return replace(graphs, labels=np.array(labels, float))


def _joined(blocks: list[Graphs]) -> Graphs:
    return Graphs(*map(np.concatenate, zip(*((g.adjacency, g.sizes, g.labels) for g in blocks))))
