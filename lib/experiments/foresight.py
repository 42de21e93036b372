"""Does alignment foretell which network needs the fewest samples on a new task?

The rule is `predicted`. A network needs the training size at which its test accuracy first reaches
`TARGET`, interpolated in the logarithm of the size; we take the median over the seeds. A pair of
networks on a task is a hit if the one that the rule puts first needs less, a miss if it needs more,
and undecided if both are at the same end of `SIZES`. The rival rule puts more weights first.
"""

from functools import partial
from itertools import product

from lib.experiments.blind_tasks import TASKS
from lib.experiments.set_problem import SetProblem
from lib.networks.sets import GNN, MLP, DeepSets, ExhaustiveSearch
from lib.networks.weighted import WeightedGNN
from lib.runs.figures import Chart
from lib.runs.models import Model
from lib.runs.records import Run

TARGET = 0.9
SIZES = (64, 320, 1_600, 8_000)
LOOPS = ("nothing", "objects", "pairs", "rounds", "triples", "subsets")  # each holds those before
WIRED = dict(mlp="nothing", deep_sets="objects", gnn1="pairs", gnn3="rounds", nes="subsets")
# For each task, which of its four `candidates` each network keeps: the best on validation data.
CHOSEN: dict[str, tuple[int, ...]] = {
    "alternating_sum": (0, 1, 1, 0),
    "between": (1, 3, 3, 3),
    "variance": (2, 0, 1, 0),
    "points_in_disc": (3, 1, 1, 1),
    "median": (3, 1, 1, 1),
    "closest_pair": (2, 3, 1, 3),
    "weighted_path": (3, 3, 3, 2),
    "bottleneck": (3, 3, 2, 3),
    "connected": (1, 3, 2, 2),
    "triangles": (2, 0, 0, 1),
    "knapsack": (3, 0, 1, 0, 1),
    "partition": (3, 0, 1, 1, 0),
}


def networks(task: str) -> list[str]:
    """Name the networks that try a task. Exhaustive search is costly, and tries only its own."""
    return [name for name in WIRED if name != "nes" or TASKS[task].loop == "subsets"]


def predicted(task: str) -> list[str]:
    """Order a task's networks, from the one that should need the fewest samples.

    Those that have the task's loop come before those that lack it. Within each group, the one
    whose own loop is nearest to the task's comes first.
    """
    needed = LOOPS.index(TASKS[task].loop)
    spare = {name: LOOPS.index(WIRED[name]) - needed for name in networks(task)}
    return sorted(spare, key=lambda name: (spare[name] < 0, abs(spare[name])))


def candidates(task: str, name: str) -> list[Model]:
    """List a network's four settings: two rates, with two poolings or else two weight decays."""
    gnn = WeightedGNN if TASKS[task].graph else GNN
    builds = {"mlp": MLP, "deep_sets": DeepSets, "nes": ExhaustiveSearch}
    build = builds.get(name) or partial(gnn, iterations=int(name[-1]))
    model = Model(name, build, {"width": 32}, weight_decay=0.1, batch_size=64, epochs=8)
    if name in ("mlp", "nes"):
        pair = [model, model.replace(weight_decay=1.0)]
    else:
        pair = [model.replace(pooling="mean"), model.replace(pooling="max")]
    return [each.replace(learning_rate=rate) for each, rate in product(pair, (3e-3, 1e-2))]


def plan(profile: str) -> list[Run]:
    """List the tuning runs, which have no test instances, and then the learning curves."""
    if profile == "quick":
        problem = SetProblem("weighted_path", 128, 128, 128)
        return [Run(problem, candidates(problem.task, name)[0], 64, 0) for name in ("mlp", "gnn1")]
    tuning, curves = [], []
    for task in TASKS:
        problem = SetProblem(task, 3 * SIZES[-1], 2_000, 2_000, epoch_size=SIZES[-1])
        for name in networks(task):
            tried = [Run(problem, model, SIZES[-2], 0) for model in candidates(task, name)]
            tuning += [run.replace(test_size=0) for run in tried]
        for name, choice in zip(networks(task), CHOSEN.get(task, ())):
            model = candidates(task, name)[choice]
            curves += [Run(problem, model, size, seed) for size, seed in product(SIZES, range(3))]
    return tuning + curves


_LABELS = "training instances", "validation accuracy"
CHART = Chart("task", "train_size", "validation_accuracy", *_LABELS)
