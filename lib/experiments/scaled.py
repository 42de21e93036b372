"""A network, between graphs as it reads them and answers in the target's own units."""

from collections.abc import Iterable

import networkx as nx
import numpy as np
import torch
from torch import Tensor, nn

from lib.experiments.graph_models import ConstrainedRNN
from lib.experiments.graph_sources import as_graphs
from lib.graphs import Graphs
from lib.networks.cliques import CliqueNetwork
from lib.networks.inputs import first_weight
from lib.networks.matrices import PairNetwork
from lib.networks.prices import PriceNetwork
from lib.networks.training import predict

LAYOUTS = ("matrix", "rows", "sequence")
# They add up prices of edges, and see no weights.
PRICING = (PairNetwork, CliqueNetwork, PriceNetwork)


def inputs(graphs: Graphs, layout: str) -> Tensor:
    """Return graphs as a network reads them."""
    if layout == "sequence":  # the paper's: flattened, then padded
        return torch.from_numpy(graphs.sequences())
    matrices = torch.from_numpy(graphs.adjacency)
    return matrices.flatten(1) if layout == "rows" else matrices  # "rows": padded, then flattened


class Scaled(nn.Module):
    """A network whose output is scaled and shifted, by constants, to the units of the labels."""

    scale: Tensor
    shift: Tensor

    def __init__(self, network: nn.Module, layout: str, vertices: int, eccn: bool) -> None:
        super().__init__()
        self.network, self.layout, self.vertices, self.eccn = network, layout, vertices, eccn
        self.weighted = False  # whether it was trained on the edges' weights
        self.unit = 1.0  # in which it reads them
        weight = first_weight(network)
        precision = weight.dtype if eccn else torch.float64  # a target may be 1e9 plus a little
        self.register_buffer("scale", weight.new_ones((), dtype=precision))
        self.register_buffer("shift", weight.new_zeros((), dtype=precision))
        self.readout: nn.Module = nn.Identity()
        if isinstance(network, PRICING) and not eccn:  # a sum of prices cannot be negative
            self.readout = nn.Linear(1, 1, dtype=weight.dtype)
            nn.init.zeros_(self.readout.weight)

    def units(self, labels: np.ndarray) -> tuple[float, float]:
        """Return the scale and the shift that suit these training labels."""
        if isinstance(self.network, ConstrainedRNN):  # its outputs lie in [0, 1]
            largest = self.vertices**2 // 4  # the ECCN of a balanced complete bipartite graph
            return (largest, 0) if self.eccn else (np.ptp(labels), labels.min())
        if isinstance(self.network, PRICING) and self.eccn:  # prices are in cliques already
            return 1, 0
        return labels.std(), labels.mean()

    def set_units(self, scale: float, shift: float) -> None:
        """Set the constants."""
        self.scale.fill_(scale)
        self.shift.fill_(shift)

    def forward(self, x: Tensor) -> Tensor:
        x = x if self.unit == 1 else x / self.unit
        answers = self.network(x.to(first_weight(self).dtype))
        if not isinstance(answers, Tensor) or answers.numel() != len(x):
            gave = tuple(answers.shape) if isinstance(answers, Tensor) else type(answers).__name__
            raise ValueError(f"{len(x)} graphs need {len(x)} numbers, but the network gave {gave}")
        answers = self.readout(answers.reshape(-1, 1))[:, 0]
        return answers.to(self.scale.dtype) * self.scale + self.shift

    def predict(self, graphs: Graphs | Iterable[nx.Graph]) -> np.ndarray:
        """Return the answer for each of some graphs."""
        if not isinstance(graphs, Graphs):
            listed = [graphs] if isinstance(graphs, nx.Graph) else list(graphs)
            if not listed:
                return np.zeros(0)
            # One at a time if any is larger, or the others would get more padding than in training.
            if len(listed) > 1 and max(map(len, listed)) > self.vertices:
                return np.concatenate([self.predict(graph) for graph in listed])
            graphs = as_graphs(listed, self.vertices, self.weighted)
        return predict(self, inputs(graphs, self.layout)).double().numpy()
