"""Accuracy of different networks on the four reasoning tasks of Xu et al. (2020)."""

import pandas as pd

from lib.experiments.set_models import LONG, LOOPED, MODELS, named
from lib.experiments.set_problem import SetProblem
from lib.runs.figures import Chart
from lib.runs.models import Baseline, Model
from lib.runs.records import Run

TASKS = {  # instances for training, validation and test; steps
    task.task: task
    for task in [
        SetProblem("max_difference", 50_000, 5_000, 5_000, 8_000),
        SetProblem("furthest_pair", 60_000, 5_000, 5_000, 8_000),
        SetProblem("shortest_path", 60_000, 6_000, 6_000, 18_000),
        SetProblem("subset_sum", 40_000, 4_000, 4_000, 12_000),
    ]
}
MORE_PATHS = SetProblem("shortest_path", 240_000, 6_000, 6_000, 30_000)
MAJORITY = Baseline("majority")
_CURVE_SIZES = (500, 1_500, 5_000, 15_000)  # of max_difference, below its full size
_COSTLY = ("gnn", "looped", "nes")  # one seed in the book profile; the others get three
_THE_AUTHORS = dict(width=256, batch_size=64, learning_rate=5e-4, weight_decay=1e-5, epochs=150)


def full_run(profile: str, task: str, model: Model | Baseline, seed: int = 0) -> Run:
    """Return the run of a model on all of a task's instances, as a profile adapts the two."""
    problem = SetProblem(task, 512, 256, 256, 12) if profile == "quick" else TASKS[task]
    if isinstance(model, Model) and profile == "quick":
        model = model.replace(width=16)
    if isinstance(model, Model) and profile == "paper":
        pooling = {"pooling": "true_sum"} if "pooling" in model.options else {}
        model = model.replace(**_THE_AUTHORS, **pooling)
    return Run(problem, model, problem.instances, seed, profile)


def plan(profile: str) -> list[Run]:
    """List the runs: the slides' cells, looped GNNs, and one task at smaller training sizes."""
    cells = []
    for task, models in MODELS.items():
        cells += [full_run(profile, task, MAJORITY), *(full_run(profile, task, m) for m in models)]
    small = [run for run in cells if run.problem is TASKS["max_difference"] and not _costly(run)]
    if profile == "book":
        looped = [full_run(profile, "shortest_path", model) for model in LOOPED]
        cells += [run.replace(optimiser="muon", epochs=19) for run in looped]
    cells += [run.replace(train_size=size) for run in small for size in _CURVE_SIZES]
    seeded = [
        run.replace(seed=seed)
        for seed in range(1 if profile == "quick" else 3)
        for run in cells
        if seed == 0 or profile == "paper" or not _costly(run)
    ]
    return seeded + (_paths_again() if profile == "book" else [])


def _paths_again() -> list[Run]:
    """List the runs that look into shortest paths: a longer training, its data, and the wiring."""
    runs = [Run(MORE_PATHS, model, MORE_PATHS.instances, 0) for model in LONG]
    fewer = TASKS["shortest_path"].instances
    runs += [Run(MORE_PATHS, named("shortest_path", "gnn3_long"), fewer, 0)]
    like_looped = dict(name="gnn4_muon", optimiser="muon", learning_rate=8e-3, epochs=19)
    plain = named("shortest_path", "gnn4").replace(**like_looped)
    return [*runs, full_run("book", "shortest_path", plain)]


def retired(profile: str) -> list[Run]:
    """List the runs that the `paper` profile planned while it pooled by the mean."""
    summed = [run for run in plan(profile) if run.settings.get("pooling") == "true_sum"]
    return [run.replace(pooling="sum") for run in summed]


def _costly(run: Run) -> bool:
    return run.model.name.startswith(_COSTLY)


def _apart(table: pd.DataFrame) -> pd.DataFrame:
    """Give retired runs a name of their own, if the table also has runs with a true sum."""
    if "pooling" not in table:
        return table
    summed = table.model[table.pooling == "true_sum"]
    old = table.model.isin(summed) & (table.pooling == "sum")
    return table.assign(model=table.model.mask(old, table.model + ", mean pooling"))


_LABELS = "training instances", "test accuracy"
CHART = Chart("task", "train_size", "test_accuracy", *_LABELS, rows=_apart)
