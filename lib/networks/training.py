"""The one training loop of the book."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import chain
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from lib.networks.adam import Adam, set_gradients
from lib.networks.batches import Collate, Feed, Rows, as_tensor, count, in_mode, one_a_row, take
from lib.networks.behaviour import behaviour
from lib.networks.behaviour import settings as layer_settings
from lib.networks.checkpoint import Checkpoint, snapshot
from lib.networks.digests import digest
from lib.networks.fast.cuda import Replayed, own_stream
from lib.networks.inputs import Loss, first_weight
from lib.networks.losses import target_type
from lib.networks.muon import Muon, suits
from lib.networks.precision import Precise
from lib.networks.seeding import seeded


class Diverged(ArithmeticError):
    """Training met a loss that is infinite or not a number."""


@dataclass
class History:
    """What happened in training.

    Attributes:
        train_loss: The mean loss of each epoch's steps.
        validation_loss: The validation loss after each epoch.
        best_epoch: The epoch, from 0, whose weights the model now has.
        earlier_seconds: The time spent before the checkpoint from which training went on.
    """

    train_loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    best_epoch: int = 0
    earlier_seconds: float = field(default=0.0, compare=False, repr=False)


def predict(
    model: nn.Module, x: Any, batch_size: int = 256, *, collate: Collate | None = None
) -> Tensor:
    """Run a model on many inputs, in batches, with dropout and gradients off.

    Args:
        model: Any torch module that returns one tensor.
        x: One input a row, as a tensor, an array, a table, a sparse matrix, a list or a torch
            `Dataset`. Integers become floats, unless the model reads them as tokens. A dict or a
            tuple of these holds several inputs, which are the arguments of `forward` if it has
            such arguments.
        batch_size: The most inputs to run at once.
        collate: Turns a list of inputs, in their order, into what the model takes. It can pad
            sequences, say, or turn graphs into matrices.

    Returns:
        The outputs, as a tensor on the device of `x`.

    Raises:
        ValueError: If `x` cannot be made into batches, or `batch_size` is not a positive integer.

    Example:
        >>> predict(nn.Linear(2, 1), [[0, 1], [2, 3], [4, 5]]).shape
        torch.Size([3, 1])
    """
    batch_size = checked_setting("batch_size", batch_size)
    feed = Feed(model, x, collate, tried=min(2, batch_size))
    outputs = feed.sample if len(feed.sample) == feed.count else feed.predictions(batch_size)
    return outputs.to(x.device if isinstance(x, Tensor) else "cpu")


def train(
    model: nn.Module,
    training: tuple[Any, Any],
    validation: tuple[Any, Any],
    *,
    loss: Loss = nn.functional.mse_loss,
    validation_loss: Loss | None = None,
    epochs: int = 100,
    batch_size: int = 64,
    learning_rate: float = 1e-3,
    weight_decay: float = 0.0,
    optimiser: str = "adam",
    patience: int | None = None,
    clip: float | None = 1.0,
    decay: bool = True,
    after_step: Callable[[], None] | None = None,
    seed: int = 0,
    progress: bool = True,
    checkpoint: str | Path | None = None,
    replay: bool = True,
    collate: Collate | None = None,
) -> History:
    """Fit a model, and leave it with the weights of its best validation loss.

    Training runs where the model is. A layer that was set to `eval()` by itself stays so.

    Args:
        model: Any torch module.
        training: Inputs and targets, as for `predict`. They are shuffled each epoch, and the few
            that do not fill a last batch sit that epoch out.
        validation: Inputs and targets that choose the epoch to keep.
        loss: The mean loss of outputs against targets.
        validation_loss: What chooses the epoch, if not `loss`: the error rate, say.
        epochs: The most passes over the training data.
        batch_size: Examples in a step.
        learning_rate: The step size, or its peak with `decay`.
        weight_decay: Decoupled weight decay, as in AdamW.
        optimiser: "adam", or "muon", which takes over the weight matrices with at least 16 rows
            and columns and leaves the other weights to Adam.
        patience: Stop after this many epochs with no better validation loss.
        clip: The largest norm that a gradient may have.
        decay: Raise the step size over the first 5 % of the steps, and lower it to zero along a
            cosine by the last.
        after_step: Called after each update, for example `ReluRNN.project`.
        seed: Fixes the shuffling.
        progress: Show a progress bar.
        checkpoint: A file to save to after each epoch. If it exists, training goes on from it, to
            the result that it would have reached without the break. The file's weights replace
            the model's, so for other first weights, or a changed `after_step`, name a new file.
        replay: On a GPU, replay the step from a CUDA graph. The model, `loss` and `after_step`
            must then do the same tensor operations for every batch.
        collate: As for `predict`.

    Returns:
        The losses of each epoch, and the epoch that was kept.

    Raises:
        ValueError: If a setting, the data or a loss cannot be used, or `checkpoint` comes from
            another model, loss, setting or data set.
        Diverged: If `loss` is not finite, or `validation_loss` never is. The model keeps its best
            weights up to then.

    Example:
        >>> x = torch.linspace(-1, 1, 64)[:, None]
        >>> line = (x, 3 * x)
        >>> history = train(nn.Linear(1, 1), line, line, learning_rate=0.2, progress=False)
        >>> min(history.validation_loss) < 0.01
        True
    """
    epochs = checked_setting("epochs", epochs)
    batch_size = checked_setting("batch_size", batch_size)
    learning_rate = checked_setting("learning_rate", learning_rate)
    weight_decay = checked_setting("weight_decay", weight_decay)
    optimiser = checked_setting("optimiser", optimiser)
    patience = checked_setting("patience", patience)
    clip = checked_setting("clip", clip)
    seed = checked_setting("seed", seed)
    device = first_weight(model).device
    now = clock(device.type)
    began = now()
    with own_stream(device), in_mode(model, training=True):
        feed, y, kind = _examples("training", training, model, collate, loss)
        losses = [loss] if validation_loss is None else [loss, validation_loss]
        held, y_held, y_type = _examples("validation", validation, model, collate, *losses)
        rate = torch.tensor(learning_rate, device=device)
        weights = list(model.parameters())
        if not any(weight.requires_grad for weight in weights):
            raise ValueError("every weight of the model is frozen, so it cannot learn")
        precise = Precise(weights)
        matrices = dict.fromkeys(filter(suits, precise.weights) if optimiser == "muon" else ())
        adam = Adam([w for w in precise.weights if w not in matrices], rate, weight_decay)
        muon = Muon(matrices, rate, weight_decay)

        def forward(rows: Tensor) -> tuple[Tensor, Tensor]:
            outputs = feed(rows)
            return outputs, loss(outputs, y.index_select(0, rows.to(device)).to(kind))

        def update(rows: Tensor) -> Tensor:
            _, value = forward(rows)
            set_gradients(value, weights, clip)
            precise.before_step()
            adam.step()
            if matrices:
                muon.step()
            precise.after_step()
            if after_step is not None:
                after_step()
            return value.detach()

        @torch.no_grad()
        def validate() -> list[float]:
            outputs = held.predictions()
            return [float(each(outputs.clone(), y_held.to(y_type, copy=True))) for each in losses]

        def probe() -> list[float]:
            trial = partial(forward, torch.arange(min(len(y), batch_size)))
            return validate() + (behaviour(model, trial) if device.type == "cpu" else [])

        on_gpu = isinstance(feed.x, Tensor) and feed.x.is_cuda and collate is None
        step = Replayed(update) if on_gpu and replay else update
        shuffler = torch.Generator().manual_seed(seed)
        steps = max(1, len(y) // batch_size)
        history, best = History(), snapshot(model)
        saved = None
        if checkpoint is not None:
            settings: dict[str, Any] = dict(epochs=epochs, batch_size=batch_size, seed=seed)
            settings |= dict(learning_rate=learning_rate, weight_decay=weight_decay, clip=clip)
            settings |= dict(optimiser=optimiser, patience=patience, decay=bool(decay))
            with seeded(0):  # a Dataset may vary its examples at random
                inputs = [digest(batch) for batch in chain(feed.batches(), held.batches())]
            settings["data"] = digest([inputs, y, y_held])
            settings["after_step"] = getattr(after_step, "__name__", type(after_step).__name__)
            settings["layers"] = list(best), layer_settings(model)
            settings["frozen weights"] = digest([w for w in weights if not w.requires_grad])
            carried = [*muon.momenta.values(), *precise.copies.values()]
            saved = Checkpoint(Path(checkpoint), settings, probe, model, adam, carried, shuffler)
            if earlier := saved.restore():
                history, best = History(**earlier["history"]), earlier["best"]
        first = len(history.train_loss)
        bar = tqdm(
            desc="training",
            total=epochs * steps,
            initial=first * steps,
            unit="step",
            disable=not progress,
        )
        try:
            for epoch in range(first, epochs):
                if patience is not None and epoch - 1 - history.best_epoch >= patience:
                    break
                order = torch.randperm(len(y), generator=shuffler).to(device if on_gpu else "cpu")
                total = 0.0
                for index, rows in enumerate(order.split(batch_size)[:steps]):
                    if decay:
                        done = (epoch * steps + index + 0.5) / (epochs * steps)
                        rate.fill_(learning_rate * _schedule(done))
                    total += _finite(step(rows).item(), "training", feed, epoch)
                    bar.update()
                values = validate()
                _finite(values[0], "validation", held, epoch)
                # NaN is never the lowest. Until there is a number, the latest weights are the best.
                lowest = min([math.inf, *history.validation_loss])
                if values[-1] < lowest or lowest == math.inf:
                    history.best_epoch, best = epoch, snapshot(model)
                history.train_loss.append(total / steps)
                history.validation_loss.append(values[-1])
                bar.set_postfix(train=total / steps, validation=values[-1], refresh=False)
                if saved is not None:
                    spent = {"earlier_seconds": history.earlier_seconds + now() - began}
                    saved.save(history=asdict(history) | spent, best=best)
        finally:
            bar.close()
            model.load_state_dict(best)
    if min([math.inf, *history.validation_loss]) == math.inf:
        raise Diverged(
            f"validation_loss was {history.validation_loss[0]} in every epoch, so it chose none; "
            "the model has its last weights"
        )
    return history


def _examples(
    name: str, examples: tuple[Any, Any], model: nn.Module, collate: Collate | None, *losses: Any
) -> tuple[Feed, Tensor, torch.dtype]:
    """Return the inputs, the targets on the model's device, and their type for the loss."""
    x, y = examples
    device = first_weight(model).device
    y = as_tensor(f"the {name} targets", y).detach().to(device)
    x = one_a_row(x, len(y))
    if count(x) != len(y) or not len(y):
        raise ValueError(f"{name} has {count(x)} inputs and {len(y)} targets")
    whole = x.whole if isinstance(x, Rows) else x
    if device.type == "cuda" and collate is None and hasattr(whole, "__array__"):
        x = as_tensor("x", take(x, np.arange(len(y)))).to(device)  # a replayed step cannot fetch
    feed = Feed(model, x, collate)
    return feed, y, target_type(name, y, feed.sample, *losses)


def checked_setting(name: str, value: Any) -> Any:
    """Return a setting of `train` as a plain Python value, or say what is wrong with it."""
    if name == "optimiser":
        if value not in ("adam", "muon"):
            raise ValueError(f"optimiser must be 'adam' or 'muon', not {value!r}")
        return value
    if name == "decay":
        if value not in (True, False):
            raise ValueError(f"decay must be True or False, not {value!r}")
        return bool(value)
    if value is None and name in ("patience", "clip"):
        return None
    number = value.item() if getattr(value, "ndim", None) == 0 else value
    if not isinstance(number, Real) or isinstance(number, bool):
        raise ValueError(f"{name} must be a number, not {value!r}")
    if name == "weight_decay":
        if not 0 <= float(number) < math.inf:
            raise ValueError(f"weight_decay must be 0 or more, not {value}")
    elif name != "seed" and not float(number) > 0:
        raise ValueError(f"{name} must be positive, not {value}")
    if name in ("learning_rate", "weight_decay", "clip"):
        return float(number)
    if isinstance(number, Integral) or float(number).is_integer():
        return math.floor(number)
    if name == "patience":
        return float(number)
    raise ValueError(f"{name} must be a whole number, not {value}")


def clock(device: str) -> Callable[[], float]:
    """Return the clock for work on a device: on the CPU, the time of this thread alone."""
    return time.thread_time if device == "cpu" else time.perf_counter


def _schedule(done: float) -> float:
    return min(1.0, done / 0.05) * (1 + math.cos(math.pi * done)) / 2


def _finite(value: float, name: str, feed: Feed, epoch: int) -> float:
    if not math.isfinite(value):
        feed.check_finite(name)
        raise Diverged(
            f"training diverged: the {name} loss became {value} in epoch {epoch + 1}. "
            "Try a smaller learning_rate, or standardise the inputs and targets."
        )
    return value
