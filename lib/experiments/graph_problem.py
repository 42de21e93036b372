"""A number to learn about graphs, and one run on it: take the data, fit a model, and score it."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lib.experiments.baselines import Predictor, fit_baseline
from lib.experiments.graph_models import MODELS, ConstrainedRNN, is_the_books
from lib.experiments.graph_sources import (
    TEST,
    TRAIN,
    VALIDATION,
    Family,
    Source,
    Target,
    first_graphs,
)
from lib.experiments.scaled import LAYOUTS, PRICING, Scaled, inputs
from lib.graphs import SCENARIOS, Splits
from lib.networks import behaviour
from lib.networks.training import predict
from lib.runs import fingerprints
from lib.runs.checks import check_name, listed, whole_number
from lib.runs.fitting import fit, shared, untrained
from lib.runs.models import Model
from lib.runs.records import ONE_NUMBER, AnyProblem, Outcome, Row, Run, Workspace

PAPERS_VERTICES = tuple(range(10, 19))
_ON_TEST = ("test_mse", "test_bias", "test_exact", "test_label_mean")
_FILLED = {"parameters", "best_epoch", "epochs_run", "status", "seconds", "hardware", "code"}


@dataclass(frozen=True)
class Problem(AnyProblem):
    """A number to learn about graphs. A size left at None is chosen by the profile.

    A run's seed picks its training graphs. All runs share the validation and the test graphs.

    Args:
        name: What the table (in its column `scenario`) and the figure call it.
        family: A function `family(n, seed)` that returns a networkx graph on n vertices, or one of
            the RNN paper's scenarios: "sparse", "medium", "dense" or "mixed". The default is the
            scenario of this `name`. With a `target`, networks see the edges' attribute `weight`:
            yours as it is, and the book's divided by its mean size. They see no loops and no other
            attributes.
        target: A function from a networkx graph to a number. The default is the ECCN.
        vertices: The values of n, which the graphs of your own family take in turn. A study's
            sizes must not be below the number of values that you give.
        sigma: The standard deviation of noise on the training and validation labels.
        graphs: The size of a scenario's data set, of which 70 % are for training.
        validation_size: The graphs that choose the epoch. The `book` profile takes as many as it
            trains on, up to 2,000.
        test_size: The graphs that score a run. The `book` profile takes 30,000 for the paper's
            problems, and 2,000 for yours.

    Raises:
        ValueError: If a setting cannot be used.

    Example:
        >>> import networkx as nx
        >>> trees = Problem("tree diameter", nx.random_labeled_tree, nx.diameter, vertices=[8, 12])
        >>> trees.vertices
        (8, 12)
    """

    name: str
    family: str | Family | None = None
    target: Target | None = None
    _: KW_ONLY
    vertices: Sequence[int] = PAPERS_VERTICES
    sigma: float = 0.0
    graphs: int | None = None
    validation_size: int | None = None
    test_size: int | None = None
    # The RNN paper has one data set a scenario. In a `Study`, no two seeds share a graph.
    _endless: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        check_name("a problem", self.name)
        vertices = tuple(whole_number("vertices", n, 1) for n in listed(self.vertices))
        family = self.name if self.family is None else self.family
        checked: Row = {"family": family, "vertices": vertices, "sigma": float(self.sigma)}
        for key, least in {"graphs": 10, "validation_size": 1, "test_size": 0}.items():
            if getattr(self, key) is not None:
                checked[key] = whole_number(key, getattr(self, key), least)
        for key, value in checked.items():
            object.__setattr__(self, key, value)
        if not vertices or not 0 <= self.sigma < math.inf:
            raise ValueError("a problem needs some vertices, and a sigma of 0 or more")
        if self.target is not None and not callable(self.target):
            raise ValueError(f"target must be a function of a graph, not {self.target!r}")
        if callable(family):
            try:
                inspect.signature(family).bind(10, seed=0)
            except TypeError as error:
                raise ValueError(f"a family is called as family(n, seed=seed): {error}") from None
            if self.graphs is not None:
                raise ValueError("graphs is for the paper's scenarios: your own family has no end")
        elif family not in SCENARIOS:
            raise ValueError(
                f"family must be a function or one of {', '.join(SCENARIOS)}: {family!r}"
            )
        elif vertices != PAPERS_VERTICES:
            raise ValueError(
                "the paper's scenarios have 10 to 18 vertices; give a family for others"
            )

    @property
    def _own(self) -> bool:
        return callable(self.family) or self.target is not None

    @cached_property
    def _sources(self) -> dict[str, Source]:
        """The graphs of each profile."""
        assert self.family is not None
        pools = {"quick": 1_000, "book": 150_000, "paper": 150_000}
        return {
            profile: Source(
                self.family,
                self.target,
                tuple(self.vertices),
                None if callable(self.family) else self.graphs or pool,
                self._endless,
            )
            for profile, pool in pools.items()
        }

    def settings(self, run: Run) -> Row:
        source, size = self._sources[run.profile], run.size
        row: Row = {"scenario": self.name, "model": run.model.name}
        row |= {"train_size": size, "seed": run.seed, "sigma": self.sigma}
        if source.pool is not None:
            row["graphs"] = source.pool
        if beyond := source.beyond(size, run.seed):
            row["further_graphs"] = beyond
        validation, test = {
            "quick": (100, 200),
            "book": (min(size, 2_000), 2_000 if self._own else 30_000),
            "paper": (2_000, 2_000) if self._own else (math.inf, math.inf),
        }[run.profile]
        for key, part, most in (
            ("validation_size", VALIDATION, validation),
            ("test_size", TEST, test),
        ):
            given = getattr(self, key)
            row[key] = min(most, source.available(part)) if given is None else given
        if self._own or self.family != self.name:
            row |= {"family": _name(self.family), "target": _name(self.target or "eccn")}
            row["vertices"] = " ".join(map(str, self.vertices))
        if not isinstance(model := run.model, Model):
            return row
        training = model.training(**_schedule(run.profile, size, model.effort))
        for key in model.options:
            if key in {*row, *training, *_FILLED, *self.measures(run), "layout", "run_id"}:
                raise ValueError(f"{model.name}: the option {key} has the name of another column")
        return row | {"layout": model.layout, **model.options, **model.fixed} | training

    def check(self, run: Run) -> None:
        if isinstance(run.model, Model) and run.model.layout not in LAYOUTS:
            raise ValueError(
                f"layout must be one of {', '.join(LAYOUTS)}, not {run.model.layout!r}"
            )
        if run.model.name == "kellerman" and self.target is not None:
            raise ValueError(
                f"kellerman estimates the ECCN, which is not the target of {self.name}"
            )
        if self._endless and self.vertices != PAPERS_VERTICES and run.size < len(self.vertices):
            raise ValueError(
                f"graphs take the values of vertices in turn, so {run.size} training graphs would "
                f"miss some of the {len(self.vertices)} of {self.name}; give fewer values"
            )
        blind = isinstance(run.model, Model) and run.model.build in PRICING
        if blind and self._sources[run.profile].needs_weights():
            raise ValueError(
                f"the target of {self.name} depends on the edges' weights, which "
                f"{run.model.name} does not read; choose another model"
            )
        for part, key in enumerate(["train_size", "validation_size", "test_size"]):
            if run.settings.get(key, 0) > (most := self._sources[run.profile].available(part)):
                raise ValueError(
                    f"{key} is {run.settings[key]}, but in the {run.profile} profile {self.name} "
                    f"has only {most} such graphs; choose another profile, or Problem(graphs=...)"
                )

    def code(self, run: Run) -> str:
        source = self._sources[run.profile]
        graphs = first_graphs(source) if self._own else ""
        if not isinstance(run.model, Model) or is_the_books(run.model):
            scaled = isinstance(run.model, Model) and source.weighted
            return graphs and fingerprints.fingerprint([graphs, "scaled"] if scaled else graphs)
        settings, numbers = _tried(run.model, source)
        return fingerprints.fingerprint([graphs, settings], numbers)

    def measures(self, run: Run) -> dict[str, range]:
        measures = dict.fromkeys(["train_mse", "validation_mse"], ONE_NUMBER)
        return measures if self.test_size == 0 else measures | dict.fromkeys(_ON_TEST, ONE_NUMBER)

    def untrained(self, run: Run) -> Scaled:
        return _untrained(run.trainable, self._sources[run.profile])

    def trained(self, run: Run, row: Row, weights: dict[str, Tensor]) -> Scaled:
        network = self.untrained(run)
        changed = f"{run.title} was trained before a change to its code, or to that of its problem"
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:
            raise ValueError(f"{changed}: {error}") from error
        if run.code and not fingerprints.checkable(row.get("code", "")):
            # A row of format 2. Its network saw no weights, and must still give the row's error.
            network.weighted, network.unit = False, 1.0
            graphs = self.data(run).validation
            answers = network.predict(replace(graphs, adjacency=graphs.adjacency != 0))
            mse = np.mean((answers - graphs.labels) ** 2)
            if not math.isclose(mse, float(row["validation_mse"]), rel_tol=1e-3):
                raise ValueError(f"{changed}: its validation_mse is now {mse:.6g}")
        return network

    def data(self, run: Run) -> Splits:
        """Return a run's graphs. Its seed picks the training graphs and the noise."""
        source, rng = self._sources[run.profile], np.random.default_rng(run.seed)
        training, validation = (
            replace(part, labels=part.labels + self.sigma * rng.standard_normal(len(part)))
            for part in (
                source.graphs(TRAIN, run.size, run.seed),
                source.graphs(VALIDATION, run.settings["validation_size"]),
            )
        )
        return Splits(training, validation, source.graphs(TEST, run.settings["test_size"]))

    def fitted(self, run: Run, splits: Splits, workspace: Workspace) -> tuple[Predictor, Outcome]:
        """Return a run's fitted model, and the outcome of its training."""
        if not isinstance(run.model, Model):
            return fit_baseline(run.model.name, splits.train, self.sigma > 0), Outcome({})
        model, project = untrained(run, workspace), None
        assert isinstance(model, Scaled)
        if isinstance(model.network, ConstrainedRNN):
            project = model.network.project
            project()
        scale, shift = model.units(splits.train.labels)
        labels = [graphs.labels for graphs in splits[:2]]
        if self.target is None:  # the loss is in cliques²
            model.set_units(scale, shift)
        else:  # the loss is free of the target's units, which may be anything
            labels = [(each - shift) / (scale or 1) for each in labels]
        training, validation = (
            (inputs(graphs, model.layout), torch.from_numpy(y)) for graphs, y in zip(splits, labels)
        )
        outcome = fit(model, training, validation, run, workspace, after_step=project)
        model.set_units(scale, shift)
        return model.predict, outcome

    def results(self, run: Run, workspace: Workspace) -> Outcome:
        splits = self.data(run)
        predictor, outcome = self.fitted(run, splits, workspace)
        sample = splits.train[: run.settings["validation_size"]]
        scores: Row = {}
        for name, graphs in ("train", sample), ("validation", splits.validation):
            scores[f"{name}_mse"] = np.mean((predictor(graphs) - graphs.labels) ** 2)
        if splits.test:
            scores |= self.test_scores(predictor(splits.test) - splits.test.labels, splits)
        return outcome.plus(scores)

    def test_scores(self, errors: np.ndarray, splits: Splits) -> Row:
        """Return the columns that sum up a run's errors on the test graphs."""
        test = splits.test
        scores = errors**2, errors, np.abs(errors) < 0.5, test.labels
        report: Row = dict(zip(_ON_TEST, map(np.mean, scores)))
        for n in np.unique(test.sizes):
            report[f"test_mse_n{n}"] = np.mean(errors[test.sizes == n] ** 2)
        return report


def _untrained(model: Model, source: Source) -> Scaled:
    n = max(source.vertices)
    network = Scaled(model.new_network(vertices=n), model.layout, n, source.target is None)
    network.weighted = source.weighted
    if source.weighted and any(model.build is ours.build for ours in MODELS.values()):
        network.unit = source.typical_weight  # the book's networks are made for entries near 1
    return network


@shared
def _tried(model: Model, source: Source) -> tuple[Any, Sequence[float]]:
    """Return a reader's network's settings, and its behaviour on the problem's first graphs."""
    x = inputs(source.graphs(VALIDATION, int(min(16, source.available(VALIDATION)))), model.layout)

    def trial() -> tuple[Any, list[float]]:
        network = _untrained(model, source)

        def step() -> tuple[Tensor, Tensor]:
            answers = network(x.clone())
            return answers, (answers - torch.arange(len(x)).sin()).square().mean()

        try:
            predict(network, x)  # lazy layers take their shapes
        except (RuntimeError, ValueError, IndexError) as error:
            raise ValueError(
                f"{model.name} fails on graphs in the layout {model.layout!r}, a tensor of shape "
                f"{tuple(x.shape)}: {error}"
            ) from error
        return behaviour.settings(network), behaviour.behaviour(network, step)

    return fingerprints.repeated(model.name, trial)


def _schedule(profile: str, size: int, effort: float) -> Row:
    """Return the settings of training that a profile chooses."""
    if profile == "quick":
        return {"batch_size": 64, "epochs": 3, "patience": 3, "decay": True}
    if profile == "paper":
        return {"batch_size": 64, "epochs": 2_000, "patience": 20, "decay": False}
    # The examples seen in training grow as the cube root of the size, and a small training set
    # gets small batches.
    epochs = min(100, max(1, round(12 * effort * (16_000 / size) ** (2 / 3))))
    batch_size = min(64, 2 ** round(math.log2(size) / 2))
    return {"batch_size": batch_size, "epochs": epochs, "patience": 50, "decay": True}


def _name(thing: object) -> str:
    thing = getattr(thing, "func", thing)
    return thing if isinstance(thing, str) else getattr(thing, "__name__", type(thing).__name__)
