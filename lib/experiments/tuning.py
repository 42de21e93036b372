"""The search behind the settings of the ECCN networks, on validation graphs alone."""

from itertools import product
from typing import Any

import pandas as pd

from lib.experiments.graph_models import book_model
from lib.experiments.graph_problem import Problem
from lib.runs.figures import Chart
from lib.runs.records import Run

_KNOBS = ("layout", "width", "depth", "epochs", "weight_decay", "learning_rate")
_RATES, _BOTH = [1e-3, 3e-3, 1e-2], ["medium", "dense"]
_MUON_RATES = [5e-3, 1e-2]

# A model, its scenarios, then the values of each knob. Every combination is tried.
_GRIDS: list[tuple[Any, ...]] = [
    ("ffn", ["medium"], ["sequence"], [128], [3], [20], [0.1, 1.0, 3.0], _RATES),
    ("ffn", ["medium"], ["rows"], [128], [3], [20], [1.0], [3e-3]),
    ("rnn", ["medium"], ["sequence"], [32], [1], [20], [0.0], [3e-4, 1e-3, 3e-3]),
    ("rnn", ["dense"], ["sequence"], [32], [1], [20], [0.0], [1e-3]),
    ("rnn2", ["medium"], ["sequence"], [32], [2], [20], [0.0], [3e-4, 1e-3, 3e-3]),
    ("lstm", ["medium"], ["sequence"], [16], [1], [20], [0.0], [*_RATES, 3e-2]),
    ("constrained", ["medium"], ["sequence"], [18], [1], [2], [0.0], [1e-3, 1e-2]),
    ("row_rnn", ["medium"], ["matrix"], [64], [1], [20], [0.1], _RATES),
    ("gnn", ["medium"], ["matrix"], [32], [4], [20], [0.1], _RATES),
    ("pair_triangles", _BOTH, ["matrix"], [32], [4], [12], [0.1], [1e-2]),
    ("pair", _BOTH, ["matrix"], [32], [4], [12], [0.1], [3e-3, 1e-2]),
    ("pair", _BOTH, ["matrix"], [32], [0, 2], [12], [0.1], [1e-2]),
    ("rnn_muon", ["dense"], ["sequence"], [32], [1], [6], [0.0], [3e-4, 1e-3]),
    ("row_rnn_muon", ["dense"], ["matrix"], [64], [1], [6], [0.1], _MUON_RATES),
    ("gnn_muon", ["dense"], ["matrix"], [32], [4], [6], [0.1], _MUON_RATES),
    ("pair_muon", ["dense"], ["matrix"], [32], [4], [6], [0.1], _MUON_RATES),
    # Beyond the book's budget, to see what it costs the paper's network.
    ("rnn", ["medium"], ["sequence"], [64], [1], [100], [0.0], [3e-4]),
]


def plan(profile: str) -> list[Run]:
    """List the runs. The sources do not report their search, so `paper` is `book`."""
    runs = []
    for name, *choices in _GRIDS[:3] if profile == "quick" else _GRIDS:
        for scenario, *values in product(*choices):
            problem = Problem(scenario, test_size=0)
            model = book_model(name, **dict(zip(_KNOBS, values)))
            if profile == "quick":
                runs.append(Run(problem, model.replace(epochs="auto"), 200, 0, "quick"))
            else:
                runs.append(Run(problem, model, 16_000, 0, "book"))
    return runs


def _best(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby(["scenario", "model", "learning_rate"]).validation_mse.min().reset_index()


_LABELS = "learning rate", "validation MSE (cliques²)"
CHART = Chart("scenario", "learning_rate", "validation_mse", *_LABELS, log="xy", rows=_best)
