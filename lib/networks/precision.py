"""Step 16-bit weights through 32-bit copies. In 16 bits, a small step would round to nothing."""

from collections.abc import Sequence

import torch
from torch import Tensor


class Precise:
    """The `weights` that an optimiser should step: a model's own, or copies of the 16-bit ones."""

    def __init__(self, own: Sequence[Tensor]) -> None:
        self.copies = {w: w.detach().float() for w in own if w.requires_grad and w.itemsize == 2}
        self.weights = [self.copies.get(weight, weight) for weight in own]

    def before_step(self) -> None:
        """Give the copies the gradients, and any change that was made to the model itself."""
        for weight, copy in self.copies.items():
            copy.copy_(torch.where(copy.to(weight) == weight, copy, weight.detach()))
            copy.grad = None if weight.grad is None else weight.grad.float()

    def after_step(self) -> None:
        """Round the copies into the model."""
        for weight, copy in self.copies.items():
            weight.detach().copy_(copy)
