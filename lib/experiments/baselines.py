"""Predictors of ECCN that are not networks."""

from collections.abc import Callable
from itertools import combinations_with_replacement

import networkx as nx
import numpy as np
from scipy.optimize import milp
from scipy.sparse import csr_array

from lib.graphs import Graphs, eccn_batch, kellerman_batch
from lib.networks.links import links_of

Predictor = Callable[[Graphs], np.ndarray]
BASELINES = ("majority", "mean", "kellerman", "kellerman_calibrated", "linear")

# Methods that need no training.
SOLVERS: dict[str, Predictor] = {
    "exact": lambda graphs: eccn_batch(graphs.adjacency, n_jobs=1),
    "lp": lambda graphs: np.ceil([cheapest_cover(a, False) - 1e-6 for a in graphs.adjacency]),
    "kellerman": lambda graphs: kellerman_batch(graphs.adjacency),
}


def fit_baseline(name: str, training: Graphs, noisy: bool = False) -> Predictor:
    """Fit one of `BASELINES` to labelled graphs. A vote rounds `noisy` labels first."""
    if name == "kellerman":
        return SOLVERS[name]
    if name == "majority":
        votes = training.labels.round() if noisy else training.labels
        values, counts = np.unique(votes, return_counts=True)
        return lambda graphs: np.full(len(graphs), values[counts.argmax()])
    features = {"mean": _constant, "kellerman_calibrated": _kellerman, "linear": _counts}[name]
    weights = np.linalg.lstsq(features(training), training.labels)[0]
    return lambda graphs: features(graphs) @ weights


def _constant(graphs: Graphs) -> np.ndarray:
    return np.ones((len(graphs), 1))


def _kellerman(graphs: Graphs) -> np.ndarray:
    return np.column_stack([_constant(graphs), kellerman_batch(graphs.adjacency != 0)])


def _counts(graphs: Graphs) -> np.ndarray:
    """Return 1, the numbers of vertices, edges and triangles, and their products in pairs.

    The last column is what the edges weigh beyond 1 each.
    """
    a = (graphs.adjacency != 0).astype(np.float32)
    edges, triangles = a.sum((1, 2)) / 2, (a @ a * a).sum((1, 2)) / 6
    counts = np.column_stack([_constant(graphs), graphs.sizes, edges, triangles]).T
    extra = graphs.adjacency.sum((1, 2), dtype=float) / 2 - edges
    return np.column_stack([*(x * y for x, y in combinations_with_replacement(counts, 2)), extra])


def cheapest_cover(adjacency: np.ndarray, whole: bool) -> float:
    """Return the fewest maximal cliques that cover every edge, whole or in fractions, by HiGHS."""
    cliques, edges, *_ = links_of(nx.from_numpy_array(adjacency))
    if not len(edges):
        return 0.0
    holds = csr_array((np.ones(len(edges)), (edges, cliques)))
    return milp(np.ones(holds.shape[1]), integrality=whole, constraints=(holds, 1, np.inf)).fun
