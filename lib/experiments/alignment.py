"""Samples needed as the objects grow, for Corollary 3.7 of Xu et al. (2020).

A run estimates one sample complexity. It doubles the training set until a share 1 - delta of fresh
universes get an error of at most epsilon, and interpolates between the last two sizes. The source
has no such experiment, so the `paper` profile borrows the width and training of its reasoning
tasks. Every profile pools by the mean.
"""

import math
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from typing import Any

import pandas as pd
import torch
from torch import nn

from lib.networks.inputs import Examples
from lib.networks.sets import GNN, MLP, DeepSets
from lib.networks.training import predict
from lib.runs.figures import Chart
from lib.runs.fitting import fit, untrained
from lib.runs.models import Model
from lib.runs.records import ONE_NUMBER, AnyProblem, Outcome, Row, Run, Workspace

_NETWORKS: dict[str, Any] = {"mlp": MLP, "deep_sets": DeepSets, "gnn1": partial(GNN, iterations=1)}
_CHANGES: dict[str, Row] = {
    "quick": {"epsilon": 0.6, "size_limit": 512, "width": 16, "passes": 10, "min_steps": 100},
    "book": {},
    "paper": {"width": 256, "learning_rate": 5e-4, "weight_decay": 1e-5, "passes": 150},
}
_OBJECTS = {"quick": (2, 4), "book": (2, 4, 8, 16), "paper": (2, 4, 8, 16, 25)}
_EPOCH_STEPS = 50  # a small training set is repeated to fill an epoch this long


@dataclass(frozen=True)
class PairSum(AnyProblem):
    """The target on sets of one size, and the search for the samples that it needs."""

    objects: int
    epsilon: float = 0.25
    delta: float = 0.1
    size_limit: int = 2**15
    test_size: int = 2000
    passes: int = 60  # over the training set, or more if that gives fewer than `min_steps`
    min_steps: int = 600

    def settings(self, run: Run) -> Row:
        row = {"model": run.trainable.name, "objects": self.objects, "seed": run.seed}
        return row | asdict(self) | {**run.trainable.options} | run.trainable.training()

    def measures(self, run: Run) -> dict[str, range]:
        measures = dict.fromkeys(["train_size", "train_error", "test_error"], ONE_NUMBER)
        return measures | {"samples": range(2)}

    def untrained(self, run: Run) -> nn.Module:
        return run.trainable.new_network(objects=self.objects, features=1, outputs=1)

    def results(self, run: Run, workspace: Workspace) -> Outcome:
        """Return the estimate `samples` (NaN if `size_limit` is too few) and the last errors."""
        x, y = universes(self.objects, self.size_limit, 2 * run.seed)
        test = universes(self.objects, self.test_size, 2 * run.seed + 1)
        size, earlier, seconds = 2, None, 0.0
        while True:
            training = x[:size], y[:size]
            model = untrained(run, workspace)
            seconds += self._fit(model, training, run, workspace).earlier_seconds
            error = _error(model, test, self.delta)
            if error <= self.epsilon or 2 * size > len(x):
                break
            size, earlier = 2 * size, error
        row = {
            "samples": _crossing(size, earlier, error, self.epsilon),
            "train_size": size,
            "train_error": _error(model, training, self.delta),
            "test_error": error,
            "parameters": sum(weight.numel() for weight in model.parameters()),
        }
        return Outcome(row, model, seconds)

    def _fit(self, model: nn.Module, training: Examples, run: Run, workspace: Workspace) -> Outcome:
        x, y = training
        batch = min(len(x), run.settings["batch_size"])
        rows = torch.arange(len(x)).repeat(math.ceil(_EPOCH_STEPS * batch / len(x)))
        steps = max(self.min_steps, self.passes * len(x) // batch)
        schedule = {"epochs": math.ceil(steps * batch / len(rows)), "batch_size": batch}
        # Validation labels would be samples too, so the training set chooses the epoch.
        return fit(model, (x[rows], y[rows]), training, run, workspace, str(len(x)), **schedule)


def plan(profile: str) -> list[Run]:
    """List the runs."""
    models = [
        Model(name, build, {"width": 64}, batch_size=64, learning_rate=1e-2, weight_decay=0.1)
        for name, build in _NETWORKS.items()
    ]
    seeds = range(1 if profile == "quick" else 3)
    return [
        Run(PairSum(objects), model, None, seed, profile).replace(**_CHANGES[profile])
        for seed, objects, model in product(seeds, _OBJECTS[profile], models)
    ]


def universes(objects: int, count: int, seed: int) -> Examples:
    """Draw sets of uniform numbers, labelled with the sum of (X_i - X_j)² over all i and j.

    Returns:
        Inputs of shape (count, objects, 1) and labels of shape (count, 1). Both are standardised
        with their exact mean and variance, so that an error means the same at any set size.
    """
    if objects < 2:
        raise ValueError(f"objects must be at least 2, not {objects}")
    x = torch.rand(count, objects, 1, generator=torch.Generator().manual_seed(seed))
    x = math.sqrt(3) * (2 * x - 1)
    # The sum is a multiple of the sample variance, whose spread follows from the kurtosis, 9/5.
    spread = math.sqrt((9 / 5 - (objects - 3) / (objects - 1)) / objects)
    return x, (x.var(dim=1) - 1) / spread


def _crossing(size: int, earlier: float | None, error: float, epsilon: float) -> float:
    """Return where the log-log line from (size / 2, earlier) to (size, error) meets epsilon."""
    if error > epsilon:
        return math.nan
    if earlier is None:
        return float(size)
    return size / 2 ** (math.log(epsilon / error) / math.log(earlier / error))


def _error(model: nn.Module, examples: Examples, delta: float) -> float:
    x, y = examples
    return (predict(model, x) - y).abs().quantile(1 - delta).item()


def _titled(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(target="sum over pairs")


CHART = Chart("target", "objects", "samples", "objects ℓ", "samples needed", "xy", _titled)
