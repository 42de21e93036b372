"""Keep a caller's inputs as they are, and hand them to a model one batch at a time."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Number
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map

from lib.networks.inputs import first_weight

Collate = Callable[[list[Any]], Any]


class Rows(NamedTuple):
    """Some rows of a collection of inputs, with no copy of them."""

    whole: Any
    indices: np.ndarray


def _parts(x: Any) -> list[Any]:
    """Return the collections in a dict or a tuple of inputs, or none if `x` is just one."""
    if isinstance(x, Mapping):
        return list(x.values())
    several = type(x) is tuple and not all(isinstance(part, Number | tuple | str) for part in x)
    return list(x) if several else []


def _each(x: Any, function: Callable[[Any], Any]) -> Any:
    parts = map(function, _parts(x))
    return dict(zip(x, parts)) if isinstance(x, Mapping) else tuple(parts)


def count(x: Any) -> int:
    """Return the number of examples."""
    if isinstance(x, Rows):
        return len(x.indices)
    counts = {count(part) for part in _parts(x)} or {x.shape[0] if hasattr(x, "shape") else len(x)}
    if len(counts) > 1:
        raise ValueError(f"each input needs a row an example, but they have {sorted(counts)} rows")
    return counts.pop()


def one_a_row(x: Any, targets: int) -> Any:
    """Return a tuple that has an entry for each target as a list: it is not several inputs."""
    return list(x) if type(x) is tuple and len(x) == targets else x


def indexable(x: Any, tables: bool) -> Any:
    """Return the inputs in a form whose rows are quick to reach. Tables stay only if asked for."""
    if _parts(x):
        return _each(x, lambda part: indexable(part, tables))
    if hasattr(x, "iloc") and not tables:
        return x.to_numpy()
    return x.tocsr() if hasattr(x, "tocsr") else x


def take(x: Any, rows: Any) -> Any:
    """Return a copy of some rows. A Dataset gives a list."""
    if isinstance(x, Rows):
        x, rows = x.whole, x.indices[np.asarray(rows)]
    if isinstance(x, Tensor):
        return x.index_select(0, torch.as_tensor(rows, device=x.device))
    rows = np.asarray(rows)
    if isinstance(x, np.ndarray) or hasattr(x, "tocsr"):
        return x[rows]
    if _parts(x):
        return _each(x, lambda part: take(part, rows))
    return x.iloc[rows] if hasattr(x, "iloc") else [x[row] for row in rows.tolist()]


def examples(x: Any) -> list[Any]:
    """Return what `take` gave as a list. A row of a table is a dict."""
    if parts := _parts(x):
        rows = zip(*map(examples, parts))
        return [dict(zip(x, row)) for row in rows] if isinstance(x, Mapping) else list(rows)
    return x.to_dict("records") if hasattr(x, "columns") else list(x)


def collated(collate: Collate, x: Any) -> Any:
    """Make a batch of what `take` gave. `collate` gets copies, which it may pad or scale."""

    def copied(one: Any) -> Any:
        if type(one) in (tuple, dict) and _parts(one):
            return _each(one, copied)
        if isinstance(one, Tensor):
            return one.clone()
        changeable = one.flags.writeable if isinstance(one, np.ndarray) else isinstance(one, list)
        return one.copy() if changeable else one

    return collate([copied(one) for one in examples(x)])


def as_tensor(name: str, values: Any) -> Tensor:
    """Return numbers as one tensor, which may share their memory."""
    if isinstance(values, Tensor):
        return values
    try:
        if isinstance(values, list) and values and isinstance(values[0], Tensor):
            return torch.stack(values)
        if isinstance(values, list) and values and isinstance(values[0], nx.Graph):
            raise TypeError("it holds graphs")  # which NumPy would read as lists of vertices
        dense = values.toarray() if hasattr(values, "tocsr") else values
        array = np.require(dense, requirements=["C", "W"])
        return torch.from_numpy(array if array.dtype.kind in "biuf" else array.astype(float))
    except (TypeError, ValueError, RuntimeError) as error:
        advice = " For text, graphs or sequences of different lengths, give collate."
        message = f"{name} must hold only numbers, in rows of one shape ({error})."
        raise ValueError(message + advice * (name == "x")) from error


def _stacked(x: Any) -> Any:
    """Return what `take` gave as a tensor, or as a dict or a tuple of tensors."""
    if isinstance(x, Tensor):
        return x
    if isinstance(x, list) and x and isinstance(x[0], Mapping):
        x = {key: [row[key] for row in x] for key in x[0]}
    elif isinstance(x, list) and x and _parts(x[0]):
        x = tuple(map(list, zip(*x)))
    return _each(x, _stacked) if _parts(x) else as_tensor("x", x)


@contextmanager
def in_mode(model: nn.Module, training: bool) -> Iterator[None]:
    """Train or evaluate for a while. A layer that the caller alone set to evaluate stays so."""
    before = {layer: layer.training for layer in model.modules()}
    model.train(training)
    for layer, was_training in before.items():
        if before[model] and not was_training:
            layer.training = False
    try:
        yield
    finally:
        model.train(before[model])
        for layer, was_training in before.items():
            if layer.training != was_training:
                layer.training = was_training


class Feed:
    """A model and its inputs. Called with some rows' numbers, it returns their outputs.

    The model gets copies, on its device and with floats in its precision. `sample` holds its
    outputs for the first `tried` examples, which show how it reads them.
    """

    def __init__(self, model: nn.Module, x: Any, collate: Collate | None, tried: int = 2) -> None:
        self.model, self.collate = model, collate
        self.x = indexable(x, tables=collate is not None)
        self.count = count(self.x)
        weight = first_weight(model)
        self.device, self.floats = weight.device, weight.dtype
        rows = torch.arange(min(tried, self.count))
        batch = self.batch(rows)
        self.spread = _spreads(model, batch)
        failures = []
        with in_mode(model, training=False), torch.no_grad():
            for self.integers in _readings(batch, self.floats):  # noqa: B020
                try:
                    outputs = self._outputs(batch)
                    break
                except Exception as error:
                    failures.append(error)
            else:
                for other in failures[1:]:
                    failures[0].add_note(f"With its integers as {self.integers}: {other}")
                raise failures[0]
        if not isinstance(outputs, Tensor):
            raise ValueError(f"the model must return one tensor, not a {type(outputs).__name__}")
        if len(rows) == 1 and outputs.shape[:1] != (1,):  # the model ends in squeeze()
            outputs = outputs[None]
        if outputs.shape[:1] != rows.shape:
            raise ValueError(
                f"for {len(rows)} examples the model gave shape {tuple(outputs.shape)}"
            )
        self.sample = outputs

    def __call__(self, rows: Tensor) -> Tensor:
        outputs = self._outputs(self.batch(rows))
        return outputs.reshape(1, *self.sample.shape[1:]) if rows.numel() == 1 else outputs

    def batch(self, rows: Tensor) -> Any:
        """Return some inputs as a batch, in the caller's own types."""
        taken = take(self.x, rows if isinstance(self.x, Tensor) else rows.numpy())
        if self.collate is not None:
            return collated(self.collate, taken)
        if type(taken) is np.ndarray and taken.dtype.kind in "biuf":  # the common case, quickly
            return torch.from_numpy(np.ascontiguousarray(taken))
        return _stacked(taken)

    def batches(self) -> Iterator[Any]:
        """Yield all the inputs."""
        return map(self.batch, torch.arange(self.count).split(256))

    def predictions(self, batch_size: int = 256) -> Tensor:
        """Return all the outputs, with dropout and gradients off."""
        # One array: a list of small ones would pin the freed memory of every batch between them.
        outputs = self.sample.new_empty(self.count, *self.sample.shape[1:])
        with in_mode(self.model, training=False), torch.no_grad():
            for start in range(0, self.count, batch_size):
                place = outputs[start : start + batch_size]
                part = self(torch.arange(start, start + len(place)))
                if part.shape != place.shape:
                    raise ValueError(f"the model's outputs change shape, to {tuple(part.shape)}")
                place.copy_(part)
        return outputs

    def check_finite(self, name: str) -> None:
        """Refuse inputs that are NaN or infinite."""
        for batch in self.batches():
            if not all(x.isfinite().all() for x in tree_leaves(batch) if isinstance(x, Tensor)):
                raise ValueError(f"{name} holds values that are NaN or infinite")

    def _outputs(self, batch: Any) -> Any:
        if isinstance(batch, Tensor):
            return self.model(self._placed(batch))
        batch = tree_map(self._placed, batch, is_leaf=lambda part: hasattr(part, "to"))
        if not self.spread:
            return self.model(batch)
        return self.model(**batch) if isinstance(batch, Mapping) else self.model(*batch)

    def _placed(self, x: Any) -> Any:
        x = as_tensor("x", x) if isinstance(x, np.ndarray) else x
        if not isinstance(x, Tensor):
            return x.to(self.device) if hasattr(x, "to") else x
        kind = self.floats if x.is_floating_point() else self.integers or x.dtype
        return x.to(self.device, kind, copy=self.collate is not None)  # else it is a copy already


def _readings(batch: Any, floats: torch.dtype) -> list[torch.dtype | None]:
    """List the types in which to offer integers: only the model knows amounts from tokens."""
    if not isinstance(batch, Tensor):
        return [None, floats]
    if batch.is_floating_point():
        return [floats]
    exact = (batch.double().abs() * torch.finfo(floats).eps < 0.01).all()  # with room for others
    return [floats, torch.int64] if exact else [torch.int64, floats]


def _spreads(model: nn.Module, batch: Any) -> bool:
    """Say whether the parts of a dict or a tuple are the arguments of `forward`."""
    if not _parts(batch):
        return False
    bind = inspect.signature(model.forward).bind
    try:
        return bool(bind(**batch) if isinstance(batch, Mapping) else bind(*batch))
    except TypeError:
        return False
