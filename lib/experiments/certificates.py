"""Proved limits on the error of trained networks, by each of three methods."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
import torch
from torch import nn

from lib.experiments.graph_models import MODELS
from lib.experiments.lean import LeanPairNetwork
from lib.experiments.messages import coarsest, decode, shortened
from lib.experiments.scaled import Scaled, inputs
from lib.graphs import Graphs, Splits, paper_data
from lib.networks import PriceNetwork
from lib.runs.figures import Chart
from lib.runs.fitting import fit, shared, untrained
from lib.runs.models import Model
from lib.runs.records import ONE_NUMBER, AnyProblem, Outcome, Row, Run, Workspace
from lib.theory import certified_error

METHODS = ("occam", "held_out", "untrained")
LARGEST = {"miss": 1.0, "capped": 25.0}  # a wrong answer, and the squared error in cliques²
_SIZES = {
    "quick": {"graphs": 1_000, "test_size": 100, "most": 64, "steps": 2},
    "book": {"graphs": 150_000, "test_size": 10_000, "most": 42_000, "steps": 128},
    "paper": {"graphs": 150_000, "test_size": 30_000, "most": 105_000, "steps": 512},
}


@dataclass(frozen=True)
class Certification(AnyProblem):
    """Bound each loss of `LARGEST` on new graphs, from `train_size` labelled graphs in all.

    "occam" scores on them all, and pays for the network's description. "held_out" trains on the
    first half and scores on the second. "untrained" scores the first weights on them all. The test
    graphs decide nothing: they only show the bound's slack.
    """

    method: str
    scenario: str = "medium"
    delta: float = 0.025
    test_size: int | None = None  # if not the profile's

    def settings(self, run: Run) -> Row:
        model, sizes = run.trainable, _SIZES[run.profile]
        row: Row = {"scenario": self.scenario, "model": model.name, "method": self.method}
        row |= {"train_size": run.size, "seed": run.seed, "delta": self.delta}
        row |= {"graphs": sizes["graphs"], "test_size": self.test_size or sizes["test_size"]}
        if model.build is PriceNetwork:
            steps = 0 if self.method == "untrained" else 2 * sizes["steps"]
            fitted = min(run.size if self.method == "occam" else run.size // 2, 32 * steps)
            row |= {"fitted_on": fitted, "steps": steps} | model.training(epochs=1)
        else:  # a large network learns from the first half, whatever the method
            row |= self.schedule(run, run.size // 2)
        return row | dict(model.options)

    def schedule(self, run: Run, available: int) -> Row:
        """Return the settings of a network that trains in epochs."""
        fitted = min(available, _SIZES[run.profile]["most"])
        epochs = round(30 * run.trainable.effort * (4_000 / max(fitted, 1_000)) ** (2 / 3))
        return {"fitted_on": fitted} | run.trainable.training(
            batch_size=32 if fitted < 10_000 else 64,
            epochs=1 if run.profile == "quick" else max(1, epochs),
        )

    def check(self, run: Run) -> None:
        if self.method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        if not 2 <= run.size <= (most := run.settings["graphs"] * 7 // 10):
            raise ValueError(
                f"train_size is {run.size}, but the {run.profile} profile allows 2 to {most}"
            )

    def measures(self, run: Run) -> dict[str, range]:
        columns = [f"{part}_{loss}" for part in ("train", "certified", "test") for loss in LARGEST]
        return dict.fromkeys(["nats", *columns], ONE_NUMBER)

    def untrained(self, run: Run) -> Scaled:
        model = run.trainable
        network = Scaled(model.new_network(vertices=18), model.layout, 18, eccn=True)
        if model.layout == "sequence":  # constants: taken from the labels, they would cost nats
            network.scale.fill_(4)
            network.shift.fill_(15)
        return network

    def results(self, run: Run, workspace: Workspace) -> Outcome:
        # A smaller data set is the beginning of a larger one, so label no more than is needed.
        count = max(run.size * 10 // 7 + 2, 5 * run.settings["test_size"], 10)
        data, network = graphs_of(self.scenario, run.seed, count), untrained(run, workspace)
        assert isinstance(network, Scaled)
        fitted = data.train[: run.settings["fitted_on"]]
        x, y = inputs(fitted, network.layout), torch.from_numpy(fitted.labels).float()
        row: Row = {"nats": 0.0, "parameters": sum(w.numel() for w in network.parameters())}
        small = network.network if isinstance(network.network, PriceNetwork) else None
        if self.method != "untrained":
            rows, loss = torch.arange(len(x)), nn.SmoothL1Loss(beta=0.5) if small else nn.MSELoss()
            if small:
                rows = torch.arange(run.settings["steps"] * run.settings["batch_size"]) % len(x)
            # Training graphs choose the epoch, so that no others are used up.
            fit(network, (x[rows], y[rows]), (x[:256], y[:256]), run, workspace, loss=loss)
        if self.method == "occam":
            if small:  # short enough for the table: in hexadecimal, behind a leading 1
                message = shortened(small, x, y, self.delta)
                row["message"] = hex(int(f"1{message}", 2))
            else:
                first = data.train[: min(run.size, 1_000)]
                message = coarsest(network, lambda f: losses(f, first)["capped"].mean())
            row["nats"] = len(message) * math.log(2)
            decode(message, network)
        sample = data.train[run.size // 2 if self.method == "held_out" else 0 : run.size]
        seen, new = (losses(network, g) for g in (sample, data.test[: run.settings["test_size"]]))
        for name, largest in LARGEST.items():
            row[f"train_{name}"], row[f"test_{name}"] = seen[name].mean(), new[name].mean()
            row[f"certified_{name}"] = certified_error(
                seen[name], row["nats"], self.delta, largest, same_distribution=False
            )
        return Outcome(row, network)


@shared
def graphs_of(scenario: str, seed: int, count: int) -> Splits:
    """Return a seed's own graphs. The data of seed 0, which chose settings, is never certified."""
    return paper_data(scenario, count, seed + 1, n_jobs=1, progress=False)


def losses(network: Scaled, graphs: Graphs) -> dict[str, np.ndarray]:
    """Return each loss of `LARGEST` on each graph. An answer that is not a number loses most."""
    errors = np.nan_to_num(np.abs(network.predict(graphs) - graphs.labels), nan=np.inf)
    return {"miss": errors >= 0.5, "capped": np.minimum(errors**2, LARGEST["capped"])}


def plan(profile: str) -> list[Run]:
    """List the runs. Settings were chosen on graphs that none uses: seeds 0, 999 and 1000."""
    quick = profile == "quick"
    some, many = (100, 200) if quick else (4_000, 105_000)
    sizes = [50] if quick else [4_000, 1_000, 250]
    cells = product(["medium", "dense"], sizes, METHODS)
    cases = [(Certification("occam"), MODELS["prices"], many)]
    cases += [(Certification(method, s), MODELS["prices"], n) for s, n, method in cells]
    for method in "occam", "held_out":
        cases += [(Certification(method), MODELS["rnn"], size) for size in (some, many)]
        if profile == "paper":
            cases += [(Certification(method), MODELS["pair"], size) for size in (some, many)]
        else:  # the pair network is slow on a CPU: one size, and less training and testing
            brief = Certification(method, test_size=20 if quick else 3_000)
            cases += [(brief, MODELS["pair"].replace(effort=1 / 4), 50 if quick else some)]
    runs = [Run(*case, seed, profile) for case, seed in product(cases, range(1 if quick else 3))]
    # At the largest size, where the seeds hardly differ, Occam's two rivals get only one.
    once = [(Certification(method), MODELS["prices"], many) for method in METHODS[1:]]
    return runs + [Run(*case, 0, profile) for case in once]


@dataclass(frozen=True)
class _Retired(Certification):
    def settings(self, run: Run) -> Row:
        row, steps = super().settings(run), _SIZES[run.profile]["steps"]
        if self.method == "pac_bayes":
            return row | {"spread": 0.001, "posterior_steps": steps}
        row |= self.schedule(run, run.size if self.method == "occam" else run.size // 2)
        return row | {"precision": 3, "rounding_steps": steps}


def retired(profile: str) -> list[Run]:
    """List the runs of the lean pair network, and those of PAC-Bayes with a learned prior."""
    quick = profile == "quick"
    few, some, many = (50, 100, 200) if quick else (1_000, 4_000, 105_000)
    lean = Model("lean", LeanPairNetwork, dict(width=4, depth=8), learning_rate=0.02, effort=1 / 3)
    cases = [(_Retired("occam"), lean, few)]
    for problem in _Retired("occam"), _Retired("held_out"):
        cases += [(problem, lean, some), (problem, lean.replace(width=8), many)]
    if profile == "paper":
        cases += [(_Retired("pac_bayes"), MODELS["pair"], size) for size in (some, many)]
    else:
        brief = _Retired("pac_bayes", test_size=20 if quick else 3_000)
        cases += [(brief, MODELS["pair"].replace(effort=1 / 4), few if quick else some)]
    return [Run(*case, seed, profile) for case, seed in product(cases, range(1 if quick else 3))]


def _cases(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(case=table.scenario + ", " + table.method)


_LABELS = "labelled graphs", "certified share of wrong answers"
CHART = Chart("case", "train_size", "certified_miss", *_LABELS, rows=_cases)
