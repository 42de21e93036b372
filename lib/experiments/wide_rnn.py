"""The RNN at the RNN paper's widths, trained as in its appendix C.

The runs have the graphs of `learning_curves`, so that the two tables can be set side by side.
"""

from lib.experiments.graph_models import book_model
from lib.experiments.study import CURVES, runs
from lib.experiments.unseen import Unseen
from lib.graphs import SCENARIOS
from lib.runs.records import Run

_WIDE = book_model("rnn", width=256, batch_size=64, epochs=2_000, patience=20, decay=False)
_SIZES = (250, 1_000, 4_000, 105_000)


def plan(profile: str) -> list[Run]:
    """List the runs. `paper` has every rate at every size, three seeds and all validation data."""
    _, medium, *_ = everything = list(map(Unseen, SCENARIOS))
    rates = [_WIDE.replace(learning_rate=rate) for rate in (1e-4, 1e-3, 1e-2)]
    if profile == "quick":
        return runs(profile, [medium], [rates[0].replace(epochs=1)], [64], [0])
    if profile == "paper":
        return runs(profile, everything, rates, _SIZES, range(3))
    # On all the graphs and at the greater widths, only the rate that does not diverge.
    whole = [Unseen(scenario, validation_size=15_000) for scenario in SCENARIOS]
    widths = [rates[0].replace(width=width) for width in (512, 1_024)]
    return [
        *runs(profile, everything, rates, _SIZES[:-1], [0]),
        *runs(profile, whole, rates[:1], _SIZES[-1:], [0]),
        *runs(profile, [medium], widths, [4_000], [0]),
    ]


def retired(profile: str) -> list[Run]:
    """List the run on all the graphs that had only the narrow RNN's three epochs."""
    briefly = book_model("rnn", width=256, learning_rate=1e-4)
    return runs(profile, [Unseen("medium")], [briefly], _SIZES[-1:], [0])


CHART = CURVES
