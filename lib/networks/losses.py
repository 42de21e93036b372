"""Try a caller's loss before training, so that it cannot teach nothing in silence."""

import math

import torch
from torch import Tensor, nn
from torch.autograd.graph import saved_tensors_hooks
from torch.nn import functional as F

from lib.networks.inputs import Loss

_BY_ENTRY: list[object] = [F.mse_loss, F.l1_loss, F.smooth_l1_loss, F.huber_loss]
_BY_ENTRY += [nn.MSELoss, nn.L1Loss, nn.SmoothL1Loss, nn.HuberLoss]
_REFUSALS = (RuntimeError, ValueError, IndexError, TypeError, AssertionError)


def value_of(loss: Loss, outputs: Tensor, targets: Tensor) -> float:
    """Return a loss on made-up outputs, or NaN if it does not take them."""
    try:
        with torch.no_grad():
            return float(loss(outputs.clone(), targets.clone()))
    except _REFUSALS:
        return math.nan


def target_type(
    name: str, y: Tensor, sample: Tensor, loss: Loss, chooser: Loss | None = None
) -> torch.dtype:
    """Return the type in which `loss` takes `y`, for outputs like those in `sample`.

    Refuse it, or the `chooser` of epochs, if it does not hold each output against its own target.
    """
    shapes = (
        f"{name} targets have shape {tuple(y.shape)}, the outputs {(len(y), *sample.shape[1:])}"
    )
    alike = y.shape[1:] == sample.shape[1:]
    by_entry = loss in _BY_ENTRY or type(loss) in _BY_ENTRY
    if not y.isfinite().all():
        raise ValueError(f"{name} holds targets that are NaN or infinite")
    if by_entry and not alike:
        raise ValueError(shapes)
    softmax = getattr(loss, "func", loss) is F.cross_entropy or type(loss) is nn.CrossEntropyLoss
    if softmax and sample[0].numel() == 1:
        raise ValueError(
            "cross_entropy needs an output for each class. For one output, "
            "use binary_cross_entropy_with_logits."
        )
    sums = y.reshape(len(y), -1).sum(1)
    some = y[[int(sums.argmin()), int(sums.argmax()), *range(min(6, len(y)))]].to(sample.device)
    kinds = [sample.dtype]
    if not by_entry and not (y.is_floating_point() and y.frac().any()):
        kinds = [torch.int64] * (y.dtype == torch.int64) + [sample.dtype, torch.int64, y.dtype]
    failures, sizes = {}, set()

    def noted(intermediate: Tensor) -> Tensor:
        sizes.add(intermediate.numel())
        return intermediate.detach()

    for kind in kinds:
        outputs = sample[[0] * len(some)].requires_grad_()
        try:
            with saved_tensors_hooks(noted, lambda x: x):
                torch.autograd.grad(loss(outputs.clone(), some.to(kind, copy=True)), outputs)
            break
        except _REFUSALS as error:
            failures[kind] = f"As {kind}: {error}"
    else:
        raise ValueError(
            "\n".join([f"{shapes}, and the loss cannot learn from them.", *failures.values()])
        )
    right = some.to(sample.dtype)
    if right[0].numel() == sample[0].numel() and (right != right[0]).any():
        right = right.reshape(outputs.shape)
        crossed = len(some) * outputs.numel() in sizes  # it held each output against every target
        for each in [loss] if alike or chooser is None else [loss, chooser]:
            paired, mixed = (value_of(each, x, some.to(kind)) for x in (right, right.roll(1, 0)))
            suspect = crossed or paired == 0 or each is not loss
            if suspect and math.isclose(paired, mixed, rel_tol=1e-5):
                raise ValueError(
                    f"{shapes}, and the loss cannot tell right answers from wrong ones. It may "
                    "broadcast one shape against the other, or need an output for each class."
                )
    return kind
