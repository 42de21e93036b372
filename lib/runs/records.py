"""The records that describe an experiment: a problem, a run of a model on it, and its outcome."""

import dataclasses
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor, nn

from lib.runs.checks import whole_number
from lib.runs.figures import Chart
from lib.runs.models import Baseline, Model

Row = dict[str, Any]  # cells of a table, by column
PROFILES = ("quick", "book", "paper")


class Workspace(NamedTuple):
    """Where a run works."""

    device: str = "cpu"
    checkpoints: Path | None = None  # what the names of its checkpoints start with


class Outcome(NamedTuple):
    """What a run measured, and the network that it trained."""

    row: Row
    network: nn.Module | None = None
    earlier_seconds: float = 0.0  # spent before the checkpoints from which it went on

    def plus(self, columns: Row) -> "Outcome":
        """Return the outcome with more columns."""
        return self._replace(row=self.row | columns)


class AnyProblem(ABC):
    """What the runner asks of a problem. Each kind of problem is a frozen dataclass."""

    @abstractmethod
    def settings(self, run: "Run") -> Row:
        """Return everything that decides a run's results, as the first columns of its row."""

    @abstractmethod
    def results(self, run: "Run", workspace: Workspace) -> Outcome:
        """Do a run."""

    @abstractmethod
    def measures(self, run: "Run") -> Mapping[str, range]:
        """Name the columns that a finished row must have, with how many numbers each may hold."""

    def untrained(self, run: "Run") -> nn.Module:
        """Return a run's network before training, in the form in which its weights are kept."""
        raise ValueError("this experiment cannot load its networks")

    def trained(self, run: "Run", row: Row, weights: dict[str, Tensor]) -> nn.Module:
        """Return the network of a saved row."""
        network = self.untrained(run)
        network.load_state_dict(weights)
        return network

    def check(self, run: "Run") -> None:  # noqa: B027 (most problems can do every run)
        """Refuse a run that cannot be done, before any is started."""

    def code(self, run: "Run") -> str:
        """Return a fingerprint of the reader's own code in a run, or "" if it has none."""
        return ""


ONE_NUMBER = range(1, 2)


@dataclass(frozen=True)
class Run:
    """One model on one problem: a row of a table. `train_size` is None if none is chosen."""

    problem: AnyProblem
    model: Model | Baseline
    train_size: int | None
    seed: int
    profile: str = "book"

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise ValueError(f"unknown profile {self.profile!r}; choose from {', '.join(PROFILES)}")
        object.__setattr__(self, "seed", whole_number("a seed", self.seed, 0))
        if self.train_size is not None:
            object.__setattr__(self, "train_size", whole_number("a size", self.train_size, 1))

    @cached_property
    def settings(self) -> Row:
        """The columns that decide the results."""
        return self.problem.settings(self)

    @cached_property
    def id(self) -> str:
        """A name that changes if any setting does."""
        return hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def code(self) -> str:
        """A fingerprint of the reader's own code in this run, or "" if it has none."""
        return self.problem.code(self)

    @property
    def title(self) -> str:
        """The run, as a message names it."""
        problem = getattr(self.problem, "name", None)
        where = f" on {problem}" if problem else ""
        size = f", size {self.train_size}" if self.train_size else ""
        return f"{self.model.name}{where}{size}, seed {self.seed} (run {self.id})"

    @property
    def size(self) -> int:
        """The `train_size` of a run that has one."""
        assert self.train_size is not None
        return self.train_size

    @property
    def trainable(self) -> Model:
        """The `model` of a run that trains a network."""
        if not isinstance(self.model, Model):
            raise ValueError(f"{self.model.name} is not a network, so it has no weights")
        return self.model

    def replace(self, **changes: Any) -> "Run":
        """Return a copy with another size or seed, or other settings of its problem or model."""
        own = {key: changes.pop(key) for key in ("train_size", "seed") if key in changes}
        problem: Any = self.problem
        fields = [each.name for each in dataclasses.fields(problem)]
        if data := {key: changes.pop(key) for key in fields if key in changes}:
            problem = dataclasses.replace(problem, **data)
        model = self.model.replace(**changes) if changes else self.model
        return dataclasses.replace(self, problem=problem, model=model, **own)


@dataclass(frozen=True)
class Experiment:
    """The runs of each profile, and how to show the finished ones.

    `retired` lists the runs that an earlier release planned: their rows stay, but none is made.
    """

    name: str
    about: str
    plan: Callable[[str], list[Run]]
    chart: Chart
    retired: Callable[[str], list[Run]] = lambda profile: []
    default_profile: str = "quick"
