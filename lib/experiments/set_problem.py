"""A task on sets of objects, and one run on it."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from lib.experiments import blind_tasks, tasks
from lib.networks.inputs import Examples
from lib.networks.training import predict
from lib.runs.fitting import error_rate, fit, shared, untrained
from lib.runs.models import Model
from lib.runs.records import ONE_NUMBER, AnyProblem, Outcome, Row, Run, Workspace

_TASKS = tasks.TASKS | blind_tasks.TASKS


@dataclass(frozen=True)
class SetProblem(AnyProblem):
    """A task, the sizes of its data, and the steps of training that every network gets.

    A training set smaller than `epoch_size` is repeated to fill each epoch. With `memorise`, the
    epoch is chosen on training instances.
    """

    task: str
    instances: int
    validation_size: int
    test_size: int
    steps: int = 0
    epoch_size: int = 0
    memorise: bool = False

    def settings(self, run: Run) -> Row:
        row: Row = {"task": self.task, "model": run.model.name}
        row |= {"train_size": run.size, "seed": run.seed, "instances": self.instances}
        row |= {"validation_size": self.validation_size, "test_size": self.test_size}
        row |= {key: value for key in ("epoch_size", "memorise") if (value := getattr(self, key))}
        if not isinstance(model := run.model, Model):
            return row
        batch_size = model.training(batch_size=128)["batch_size"]
        # A small training set gets fewer steps, but many more passes.
        epochs = max(1, min(400, round(self.steps / max(1, run.size // batch_size))))
        training = model.training(batch_size=batch_size, epochs=epochs, patience=None, decay=True)
        return row | {**model.options, **model.fixed} | training

    def check(self, run: Run) -> None:
        if run.size > self.instances:
            raise ValueError(
                f"train_size is {run.size}, but in the {run.profile} profile {self.task} has only "
                f"{self.instances} training instances"
            )

    def measures(self, run: Run) -> dict[str, range]:
        parts = ["train", "validation", "test"][: 3 if self.test_size else 2]
        return {f"{part}_accuracy": ONE_NUMBER for part in parts}

    def untrained(self, run: Run) -> nn.Module:
        task = _TASKS[self.task]
        _, objects, features = task.encode(np.zeros((1, *task.shape), np.int64)).shape
        return run.trainable.new_network(objects=objects, features=features, outputs=task.classes)

    def results(self, run: Run, workspace: Workspace) -> Outcome:
        pool, held_out = self.instances, self.validation_size
        ordered = isinstance(run.model, Model) and run.model.layout == "sorted"
        x, y = _instances(self.task, pool + held_out + max(held_out, self.test_size), ordered)
        chosen = (run.seed * run.size + np.arange(run.size)) % pool
        parts = {"train": chosen if self.memorise else chosen[:held_out]}
        parts["validation"] = pool + np.arange(held_out)
        if self.test_size:
            parts["test"] = pool + held_out + np.arange(self.test_size)
        outcome = Outcome({})
        if isinstance(run.model, Model):
            model = untrained(run, workspace)
            epoch = np.resize(chosen, max(run.size, self.epoch_size))
            judges = chosen[:held_out] if self.memorise else parts["validation"]
            training, validation = ((x[rows], y[rows]) for rows in (epoch, judges))
            losses = {"loss": nn.functional.cross_entropy, "validation_loss": error_rate}
            outcome = fit(model, training, validation, run, workspace, "", **losses)
            answers = {name: predict(model, x[rows]).argmax(1) for name, rows in parts.items()}
        else:
            answers = {name: y[chosen].mode().values for name in parts}
        right = {name: (answers[name] == y[rows]).double() for name, rows in parts.items()}
        return outcome.plus({f"{name}_accuracy": x.mean().item() for name, x in right.items()})


@shared
def _instances(task: str, count: int, ordered: bool) -> Examples:
    objects, labels = _TASKS[task].generate(count, seed=0)
    objects = tasks.sort_by_value(objects) if ordered else objects
    return torch.from_numpy(_TASKS[task].encode(objects)), torch.from_numpy(labels)
