"""Can every network fit its training set, as the alignment slides say of theirs?"""

from lib.experiments.reasoning import full_run
from lib.experiments.set_models import MODELS
from lib.runs.figures import Chart
from lib.runs.records import Run

_FEW = dict(train_size=1_000, instances=1_000, validation_size=1_000, test_size=1_000, width=64)
_QUICKLY = dict(optimiser="muon", learning_rate=1e-2, batch_size=50, epochs=50)
_AT_LENGTH = dict(width=256, learning_rate=2e-3, batch_size=256, epochs=100)


def plan(profile: str) -> list[Run]:
    """List the runs: the slides' cells on a few instances and, in `paper`, then on all."""
    cells = [full_run("book", task, model) for task in MODELS for model in MODELS[task]]
    cells = [run.replace(memorise=True, weight_decay=0) for run in cells]
    few = [run.replace(**_FEW, **_QUICKLY) for run in cells]
    if profile == "quick":
        return [few[0].replace(epochs=2)]
    return few + [run.replace(**_AT_LENGTH) for run in cells if profile == "paper"]


CHART = Chart("task", "train_size", "train_accuracy", "training instances", "training accuracy")
