"""Networks on families and sizes of graphs that they were not trained on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lib.experiments.baselines import SOLVERS, cheapest_cover
from lib.experiments.families import HARD, MESHES, UNSEEN, mixture, with_meshes
from lib.experiments.graph_problem import Problem
from lib.experiments.graph_sources import TEST, Family, Source, as_graphs
from lib.experiments.study import runs
from lib.graphs import Graphs, eccn
from lib.runs.figures import Chart
from lib.runs.fitting import shared
from lib.runs.models import Baseline
from lib.runs.records import ONE_NUMBER, Outcome, Row, Run, Workspace

VERTICES = tuple(range(10, 21))
FAMILIES = UNSEEN | HARD | MESHES
_SIZES = (4_096, 512, 64, 8)


@dataclass(frozen=True)
class Travel(Problem):
    """A problem whose runs are all scored on the same graphs, of every family.

    There are `scored` graphs of the paper's medium test set, half as many of the mixture, and
    `per_family` of each other family. A solver has no size.
    """

    scored: int = 3_000
    per_family: int = 10

    def settings(self, run: Run) -> Row:
        row = {"scenario": self.name, "model": run.model.name, "seed": run.seed}
        row = row if run.train_size is None else super().settings(run)
        return row | {"scored": self.scored, "per_family": self.per_family}

    def code(self, run: Run) -> str:
        return ""  # the mixture is the book's own

    def measures(self, run: Run) -> dict[str, range]:
        names = ["medium", "mixture", *UNSEEN, *HARD]  # retired rows have no others
        return {f"{name}_{score}": ONE_NUMBER for name in names for score in ("exact", "error")}

    def results(self, run: Run, workspace: Workspace) -> Outcome:
        """Return for each family the share of exact answers, and relative errors."""
        outcome, report = Outcome({}), {}
        if run.train_size is None:
            predictor = SOLVERS[run.model.name]
        else:
            splits = self.data(run)
            predictor, outcome = self.fitted(run, splits, workspace)
            errors = predictor(splits.validation) - splits.validation.labels
            report["validation_mse"] = np.mean(errors**2)
        for name, graphs in _scored(self.scored, self.per_family, run.profile).items():
            gaps = np.abs(predictor(graphs) - graphs.labels)
            report[f"{name}_exact"] = np.mean(gaps < 0.5)
            report[f"{name}_error"] = np.mean(gaps / graphs.labels.clip(1))
            report[f"{name}_worst"] = np.max(gaps / graphs.labels.clip(1))
        return outcome.plus(report)


@shared
def _scored(count: int, per_family: int, profile: str) -> dict[str, Graphs]:
    pool = 1_000 if profile == "quick" else 150_000
    scored = {
        "medium": Source("medium", None, (), pool).graphs(TEST, count),
        "mixture": Source(mixture, None, VERTICES, None).graphs(TEST, count // 2),
    }
    for name, family in FAMILIES.items():
        made = [family(seed) for seed in range(per_family)]
        graphs = as_graphs(made, 0)
        if name in MESHES:
            labels = [round(cheapest_cover(matrix, whole=True)) for matrix in graphs.adjacency]
        else:
            labels = list(map(eccn, made))
        scored[name] = Graphs(graphs.adjacency, graphs.sizes, np.array(labels))
    return scored


def _runs(profile: str, name: str, family: Family, model: str) -> list[Run]:
    """List a model's curves on a mixture and on medium graphs, from the largest size down."""
    quick = profile == "quick"
    scored, each = (20, 1) if quick else (3_000, 10)
    mixed = Travel(name, family, vertices=VERTICES, test_size=0, scored=scored, per_family=each)
    medium = Travel("medium", test_size=0, scored=scored, per_family=each)
    profile, sizes, seeds = ("quick", (8,), [0]) if quick else ("book", _SIZES, [0, 1, 2])
    return [
        *runs(profile, [mixed, medium], [model], sizes, seeds),
        *runs(profile, [mixed], ["kellerman_calibrated"], sizes[:1], seeds),
        Run(mixed, Baseline("lp"), None, 0, profile),
    ]


def plan(profile: str) -> list[Run]:
    """List the runs. The sources have no such experiment, so `paper` is `book`."""
    rival = _runs(profile, "mixture", mixture, "cliques")[: 1 if profile == "quick" else 3]
    return _runs(profile, "with meshes", with_meshes, "prices") + rival


def retired(profile: str) -> list[Run]:
    """List the runs that were trained without meshes."""
    return _runs(profile, "mixture", mixture, "cliques")


def _trained(table: pd.DataFrame) -> pd.DataFrame:
    return table.reindex(columns=["scenario", "model", "train_size", "mixture_exact"]).dropna()


_LABELS = "training graphs", "exact on the mixture"
CHART = Chart("scenario", "train_size", "mixture_exact", *_LABELS, rows=_trained)
