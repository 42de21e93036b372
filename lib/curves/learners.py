"""One run of a learning curve, for a torch network or for an estimator: split, fit, score, row."""

import math
import re
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import torch
from sklearn.base import clone
from torch import Tensor, nn

from lib.curves.scoring import Answers, Scorer, known_answers
from lib.curves.splits import Split, keep_groups_whole
from lib.curves.targets import Coding
from lib.networks.batches import Collate, Feed, Rows, collated, count, examples, in_mode, take
from lib.networks.behaviour import behaviour, settings, summary
from lib.networks.digests import digest
from lib.networks.inputs import Loss
from lib.networks.losses import target_type, value_of
from lib.networks.seeding import seeded
from lib.networks.training import Diverged, predict
from lib.runs.fingerprints import fingerprint, repeated
from lib.runs.fitting import fit, untrained
from lib.runs.records import ONE_NUMBER, AnyProblem, Outcome, Row, Run, Workspace

_CODES: WeakKeyDictionary[AnyProblem, str] = WeakKeyDictionary()  # a worker must find its own


@dataclass(frozen=True, eq=False)
class Learner(AnyProblem):
    """A caller's examples, split, and the way to fit and score a model on them."""

    x: Any
    y: np.ndarray
    keys: np.ndarray  # equal for examples whose inputs are equal
    collate: Collate | None
    split: Split
    task: str
    scorer: Scorer

    def results(self, run: Run, workspace: Workspace) -> Outcome:
        training, test = self.split.training(run.size, run.seed), self.split.test
        model, outcome = self.fitted(training, run, workspace)
        constant = known_answers(self.y[training], self.scorer.classes, constant=True)
        with seeded(run.seed):
            scores = {"": self.score(model, test), "constant_": self.score(constant, test)}
            try:
                scores["train_"] = self.score(model, training)
            except ValueError:  # some metrics need every class, which a small subset may lack
                scores["train_"] = math.nan
        row: Row = {f"{part}error": self.best - score for part, score in scores.items()}
        if self.scorer.name:
            row |= {f"{part}score": score for part, score in scores.items()}
        row["repeated_share"] = float(np.isin(self.keys[test], self.keys[training]).mean())
        return outcome.plus(row | {"train_rows": len(training)})

    @abstractmethod
    def fitted(self, rows: np.ndarray, run: Run, workspace: Workspace) -> tuple[Any, Outcome]:
        """Return a new model, fitted on some rows, and the columns that describe its training."""

    @abstractmethod
    def trial(self, run: Run) -> tuple[list[Any], list[float]]:
        """Return a model's settings, and what it does when it is fitted for a moment."""

    def inputs(self, rows: np.ndarray) -> Any:
        """Return some inputs as a model's `predict` takes them."""
        x = take(self.x, rows)
        return x if self.collate is None else collated(self.collate, x)

    def score(self, model: Any, rows: np.ndarray) -> float:
        return self.scorer(model, self.inputs(rows), self.y[rows])

    @cached_property
    def best(self) -> float:
        """The score that has no error."""
        parts = [rows for rows in (self.split.validation, self.split.test) if len(rows)]
        return [self.scorer.best(self.inputs(rows), self.y[rows]) for rows in parts][-1]

    @cached_property
    def data(self) -> str:
        """A name for the examples and their split, which no spreadsheet takes for a number."""
        split, columns = self.split, list(getattr(self.x, "columns", ()))
        return "h" + digest([self.keys, columns, self.y, split.group, split.pool, split.test])[:12]

    def settings(self, run: Run) -> Row:
        row: Row = {"train_size": run.size, "seed": run.seed, "model": run.model.name}
        row |= {"metric": self.scorer.name} if self.scorer.name else {}
        row |= {"task": self.task, "data": self.data}
        return row | {
            "validation_size": len(self.split.validation),
            "test_size": len(self.split.test),
        }

    def measures(self, run: Run) -> dict[str, range]:
        names = ["score"] * bool(self.scorer.name) + ["error", "constant_error", "repeated_share"]
        return dict.fromkeys(names, ONE_NUMBER)

    def code(self, run: Run) -> str:
        if self not in _CODES:
            exact, numbers = repeated(run.model.name, lambda: self.trial(run))
            test, function = self.split.test, self.scorer.function
            perfect = known_answers(self.y[test], self.scorer.classes, constant=False)
            outputs = perfect.outputs(None)
            outputs += 4 * outputs.std() * np.random.default_rng(0).random(outputs.shape)
            rough = Answers(lambda x: outputs, perfect.coding)  # its score stands for the scorer
            scorer = repr(function) if hasattr(function, "_score_func") else None
            _CODES[self] = fingerprint([exact, scorer], [*numbers, self.score(rough, test)])
        return _CODES[self]


@dataclass(frozen=True, eq=False)
class NetworkLearner(Learner):
    """Trains a torch module, and keeps the epoch that scores best on the validation part."""

    coding: Coding
    loss: Loss

    def settings(self, run: Run) -> Row:
        # A small training set needs more epochs. But the steps must still grow with the size, or
        # the curve would level off for want of training.
        epochs = min(300, max(20, round(2000 / math.sqrt(run.size))))
        training = run.trainable.training(batch_size=32, epochs=epochs, patience=None, decay=True)
        return super().settings(run) | training

    def untrained(self, run: Run) -> nn.Module:
        return run.trainable.new_network()

    def fitted(self, rows: np.ndarray, run: Run, workspace: Workspace) -> tuple[Any, Outcome]:
        network = untrained(run, workspace)
        held = self.split.validation
        x_held = self.inputs(held)

        def outputs_of(x: Any) -> np.ndarray:
            outputs = predict(network, x, collate=self.collate).cpu().double().numpy()
            if not np.isfinite(outputs).all():
                raise Diverged("the network's outputs are not finite")
            return outputs

        def choice(outputs: Tensor, targets: Tensor) -> Tensor:
            known = outputs.cpu().double().numpy()
            if not np.isfinite(known).all():
                return torch.tensor(math.nan)
            model = Answers(lambda x: known if x is x_held else outputs_of(x), self.coding)
            error = self.best - self.scorer(model, x_held, self.y[held])
            if self.coding.classes is not None:  # the loss breaks ties
                error += 1e-9 * math.tanh(self.loss(outputs, targets))
            return torch.tensor(error, dtype=torch.float64)

        def part(rows: np.ndarray) -> Any:
            return Rows(self.x, rows), self.coding.targets(self.y[rows])

        options: Row = {"loss": self.loss, "validation_loss": choice, "collate": self.collate}
        outcome = fit(network, part(rows), part(held), run, workspace, **options)
        return Answers(outputs_of, self.coding), outcome

    def inputs(self, rows: np.ndarray) -> Any:
        function = self.scorer.function
        reads_them = function is not None and not hasattr(function, "_score_func")
        return take(self.x, rows) if reads_them else Rows(self.x, rows)

    def trial(self, run: Run) -> tuple[list[Any], list[float]]:
        network = self.untrained(run)
        rows = self.split.training(4096, seed=0)
        feed = Feed(network, Rows(self.x, rows[:32]), self.collate)
        y = torch.from_numpy(self.coding.targets(self.y[rows])).to(feed.device)
        y = y.to(target_type("y", y, feed.sample, self.loss))

        def step() -> tuple[Tensor, Tensor]:
            outputs = feed(torch.arange(feed.count))
            return outputs, self.loss(outputs, y[: feed.count].clone())

        with in_mode(network, training=True):
            numbers = behaviour(network, step)
        for_every_class = value_of(self.loss, feed.sample[[0] * len(y)], y)
        outputs = predict(network, Rows(self.x, self.split.test), collate=self.collate)
        return settings(network), [*numbers, *summary(outputs), for_every_class]


@dataclass(frozen=True, eq=False)
class EstimatorLearner(Learner):
    """Fits anything with scikit-learn's `fit` and `predict`."""

    def fitted(self, rows: np.ndarray, run: Run, workspace: Workspace) -> tuple[Any, Outcome]:
        with seeded(run.seed):
            model = clone(run.trainable.build(), safe=False)
            keep_groups_whole(model, self.y[rows], self.split.group[rows])
            model.fit(self.inputs(rows), self.y[rows])
        return model, Outcome({})

    def trial(self, run: Run) -> tuple[list[Any], list[float]]:
        model: Any = run.trainable.build()
        chosen = model.get_params() if hasattr(model, "get_params") else vars(model)
        exact = [type(model).__name__, *((key, _text(chosen[key])) for key in sorted(chosen))]
        first = run.replace(seed=0), Workspace()
        try:
            model, _ = self.fitted(self.split.training(200, seed=0), *first)
        except ValueError:  # it may need more examples
            model, _ = self.fitted(self.split.training(len(self.y), seed=0), *first)
        x = self.inputs(self.split.test[:200])
        answers = np.asarray(getattr(model, "predict_proba", model.predict)(x))
        if answers.dtype.kind != "f":
            return [exact, answers.tolist()], []
        return exact, summary(torch.tensor(answers))


def _text(setting: Any) -> str:
    """Return what stands for an estimator's setting in every process."""
    ordered = sorted(setting, key=str) if isinstance(setting, set | frozenset) else setting
    return re.sub(r" at 0x\w+", "", repr(ordered))


def keys_of(x: Any) -> np.ndarray:
    """Return a number for each example, which changes with its inputs."""
    if hasattr(x, "iloc") and object not in np.ravel(x.dtypes):
        return pd.util.hash_pandas_object(x, index=False).to_numpy()
    keys = []
    for rows in torch.arange(count(x)).split(64):
        part = take(x, rows)
        if hasattr(part, "tocsr"):
            part = zip(*(np.split(a, part.indptr[1:-1]) for a in (part.indices, part.data)))
        keys += [int(digest(example), 16) for example in examples(part)]
    return np.array(keys, np.uint64)
