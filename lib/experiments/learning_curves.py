"""ECCN error against the number of training graphs (the RNN paper's Figure 2)."""

from lib.experiments.baselines import BASELINES
from lib.experiments.graph_problem import Problem
from lib.experiments.study import CURVES, runs
from lib.graphs import SCENARIOS
from lib.runs.records import Run

_SIZES = (250, 1_000, 4_000, 16_000, 40_000, 105_000)
_NETWORKS = ("ffn", "rnn", "rnn2", "lstm", "constrained")
_ABLATION = ("row_rnn", "gnn", "pair")
_WITH_MUON = ("rnn_muon", "row_rnn_muon", "gnn_muon", "pair_muon")


def plan(profile: str) -> list[Run]:
    """List the runs."""
    sparse, medium, dense, mixed = everything = list(map(Problem, SCENARIOS))
    if profile == "quick":
        return runs(profile, [medium, dense], [*BASELINES, "ffn", "rnn"], [200, 700], [0])
    return [
        *runs(profile, everything, [*BASELINES, *_NETWORKS], _SIZES, range(3)),
        *runs(profile, [medium, dense], _ABLATION, _SIZES, range(3)),
        *runs(profile, [sparse, mixed], ["pair"], _SIZES[:3], range(3)),
        *runs(profile, [dense], _WITH_MUON, _SIZES[-1:], range(3)),
        *runs(profile, [sparse, mixed], ["pair"], [16_000, 105_000], [0]),  # the costliest network
        *runs(profile, [medium, dense], _WITH_MUON, _SIZES[:1], [0]),
        *runs(profile, [sparse, mixed], ["rnn_muon", "pair_muon"], _SIZES[:1], [0]),
        *runs(profile, [sparse, medium, mixed], ["rnn_muon"], _SIZES[-1:], [0]),
    ]


CHART = CURVES
