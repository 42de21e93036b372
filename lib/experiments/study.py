"""Learning curves of any models on any problems about graphs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import pandas as pd

from lib.experiments.baselines import BASELINES
from lib.experiments.graph_models import MODELS
from lib.experiments.graph_problem import Problem
from lib.runs.checks import listed, whole_number
from lib.runs.figures import Chart
from lib.runs.models import Baseline, Model
from lib.runs.records import Experiment, Run

_THE_PAPERS = ("ffn", "rnn", "rnn2", "lstm")


@dataclass(frozen=True)
class Study:
    """Every model on every problem, at every training size and seed. Give it to `run`.

    Sizes, seeds, models and problems can be added later: the rows that exist are kept.

    Args:
        name: The name of its files: letters, digits, `_` and `-`.
        problems: Each a `Problem`, or a scenario of the RNN paper by name.
        models: Each a `Model`, or by name a network of the book's (see `book_model`) or a baseline:
            "mean", "majority", "linear" (a fit on counts of vertices, edges and triangles),
            "kellerman" or "kellerman_calibrated".
        sizes: The numbers of training graphs.
        seeds: Each gives other first weights, and training graphs that no other seed has.

    Raises:
        ValueError: If a list is empty, a name is unknown or used twice, or a number is not whole.

    Example:
        >>> from lib.experiments import plan
        >>> len(plan(Study("mine", ["medium"], ["rnn", "linear"], sizes=[100, 500])))
        12
    """

    name: str
    problems: Sequence[Problem | str]
    models: Sequence[Model | str]
    sizes: Iterable[int]
    seeds: Iterable[int] = (0, 1, 2)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not re.fullmatch(r"[\w-]+", self.name):
            raise ValueError(f"a study's name may hold letters, digits, _ and -, not {self.name!r}")
        if isinstance(self.seeds, int):
            raise ValueError(f"seeds must be a list, such as [{self.seeds}] or range({self.seeds})")
        lists = {
            "problems": [Problem(x) if isinstance(x, str) else x for x in listed(self.problems)],
            "models": listed(self.models),
            "sizes": [whole_number("a size", size, 1) for size in listed(self.sizes)],
            "seeds": [whole_number("a seed", seed, 0) for seed in listed(self.seeds)],
        }
        for problem in lists["problems"]:
            if not isinstance(problem, Problem):
                raise ValueError(f"{problem!r} is not a problem; write Problem(name, family)")
        for model in lists["models"]:
            candidates("book", model)
        for key, values in lists.items():
            names = [getattr(value, "name", value) for value in values]
            if not names:
                raise ValueError(f"{key} is empty")
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"{key} holds {twice[0]!r} twice")
            object.__setattr__(self, key, tuple(values))

    def experiment(self) -> Experiment:
        """Return the study as the runner sees it."""
        # Copies, which forget their graphs: a notebook may have changed what the functions call.
        given = [x for x in self.problems if isinstance(x, Problem)]
        problems = [replace(problem, _endless=True) for problem in given]

        @cache
        def plan(profile: str) -> list[Run]:
            return runs(profile, problems, self.models, self.sizes, self.seeds)

        def retired(profile: str) -> list[Run]:
            """List the runs of formats 1 and 2 in which a seed took an earlier seed's graphs."""
            scenarios = [replace(x) for x in given if isinstance(x.family, str)]
            return runs(profile, scenarios, self.models, [1], [10**6])  # one stands for all sizes

        unit = "" if any(problem.target for problem in problems) else " (cliques²)"
        part = "validation" if any(problem.test_size == 0 for problem in problems) else "test"
        chart = replace(CURVES, y=f"{part}_mse", ylabel=f"{part} MSE{unit}")
        return Experiment(self.name, "a study", plan, chart, retired, "book")


def runs(
    profile: str,
    problems: Iterable[Problem],
    models: Iterable[Model | str],
    sizes: Iterable[int],
    seeds: Iterable[int],
) -> list[Run]:
    """Return a run for every combination."""
    choices = [candidates(profile, model) for model in models]
    return [
        Run(problem, model, size, seed, profile)
        for problem, choice, size, seed in product(problems, choices, sizes, seeds)
        for model in choice
    ]


def candidates(profile: str, model: Model | str) -> Sequence[Model | Baseline]:
    """Return a model or, for one of the RNN paper's in its profile, the grid of its appendix C."""
    if isinstance(model, Model):
        return [model]
    if not isinstance(model, str):
        raise ValueError(f"a model must be a name or Model(name, build), not {model!r:.60}")
    if model in BASELINES:
        return [Baseline(model)]
    if model not in MODELS:
        raise ValueError(f"unknown model {model!r}; choose from {', '.join([*BASELINES, *MODELS])}")
    if profile != "paper" or model not in _THE_PAPERS:
        return [MODELS[model]]
    return [
        MODELS[model].replace(width=width, learning_rate=rate, weight_decay=0)
        for width, rate in product((256, 512, 1024), (1e-2, 1e-3, 1e-4))
    ]


def _best(table: pd.DataFrame) -> pd.DataFrame:
    """Of runs that differ only in how they were trained, keep the best on validation data."""
    cell = ["scenario", "model", "train_size", "sigma", "seed"]
    if "further_graphs" in table:  # such a run replaces a retired one
        replaced = table.groupby(cell).further_graphs.transform("max").notna()
        table = table[table.further_graphs.notna() | ~replaced]
    return table.sort_values("validation_mse").drop_duplicates(cell).sort_index()


_LABELS = "training graphs", "test MSE (cliques²)"
CURVES = Chart("scenario", "train_size", "test_mse", *_LABELS, log="xy", rows=_best)
