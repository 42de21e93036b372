"""The search behind the settings of `reasoning`, on validation instances alone."""

from itertools import product

import pandas as pd

from lib.experiments.reasoning import full_run
from lib.experiments.set_models import MODELS, named
from lib.runs.figures import Chart
from lib.runs.records import Run

KNOBS = ["pooling", "learning_rate", "weight_decay"]
_RATES = (1e-3, 4e-3)
_OPTIMISERS = (("adam", 4e-3), ("muon", 8e-3))
# Where the search was given a larger budget than the final runs.
_BUDGETS = {
    "furthest_pair": {"epochs": 26},
    "shortest_path": {"width": 128, "batch_size": 256, "epochs": 68},
}
_GNNS = {"shortest_path": "gnn4", "subset_sum": "gnn6"}  # elsewhere, one iteration


def plan(profile: str) -> list[Run]:
    """List the runs: as many for each family. The sources report no search: `paper` is `book`."""
    if profile == "quick":
        run = full_run(profile, "subset_sum", named("subset_sum", "mlp"))
        return [run.replace(learning_rate=rate) for rate in _RATES]
    runs = []
    for task, models in MODELS.items():
        for model in models:
            if model.name.startswith("gnn") and model.name != _GNNS.get(task, "gnn1"):
                continue
            run = full_run("book", task, model).replace(test_size=0, **_BUDGETS.get(task, {}))
            pools = "pooling" in model.options  # the others try a stronger decay instead
            grid = (["sum", "max"], _RATES, [0.1]) if pools else (["sum"], _RATES, [0.1, 1.0])
            runs += [run.replace(**dict(zip(KNOBS, values))) for values in product(*grid)]
    # Wiring against optimiser, on the task that the GNN fails to fit, with a small budget.
    for name, (optimiser, rate) in product(("mlp", "deep_sets", "gnn4", "looped4"), _OPTIMISERS):
        run = full_run("book", "shortest_path", named("shortest_path", name))
        runs.append(run.replace(optimiser=optimiser, learning_rate=rate, epochs=6, test_size=0))
    return runs


def _best(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby(["task", "model", "learning_rate"]).validation_accuracy.max().reset_index()


_LABELS = "learning rate", "best validation accuracy"
CHART = Chart("task", "learning_rate", "validation_accuracy", *_LABELS, rows=_best)
