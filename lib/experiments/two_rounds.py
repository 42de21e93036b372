"""Why GNN2 does better on shortest paths here than on the alignment slides."""

from lib.experiments.reasoning import CHART as ACCURACY
from lib.experiments.reasoning import MORE_PATHS
from lib.experiments.set_models import named
from lib.runs.records import Run


def plan(profile: str) -> list[Run]:
    """List the runs: our long GNN2, and the same with the authors' optimiser."""
    ours = Run(MORE_PATHS, named("shortest_path", "gnn2_long"), 240_000, 0)
    if profile == "quick":
        return [ours.replace(instances=256, train_size=256, width=16, epochs=1)]
    return [ours, ours.replace(name="adam", optimiser="adam", learning_rate=4e-3)]


CHART = ACCURACY
