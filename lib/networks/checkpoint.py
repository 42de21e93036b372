"""Everything that training needs to go on after a break."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from lib.networks.adam import Adam
from lib.networks.behaviour import alike
from lib.networks.saving import load, save
from lib.networks.seeding import generator_states, restore_generators, seeded


def snapshot(model: nn.Module) -> dict[str, Any]:
    """Return a copy of a model's state."""
    state = model.state_dict().items()
    return {name: x.clone() if isinstance(x, Tensor) else copy.deepcopy(x) for name, x in state}


@dataclass
class Checkpoint:
    """A file with the state of a model, its optimisers and the random generators.

    It serves only a training with the same `settings`, in which saved weights give the same
    `behaviour`: some numbers that any change to the model or to a loss would move.
    """

    path: Path
    settings: dict[str, Any]
    behaviour: Callable[[], list[float]]
    model: nn.Module
    adam: Adam
    carried: list[Tensor]  # Muon's momenta, then the 32-bit copies of 16-bit weights
    shuffler: torch.Generator
    probe: tuple[dict[str, Any], list[float]] | None = None  # weights and behaviour after an epoch

    def save(self, **progress: Any) -> None:
        """Save the state as it is now, with the caller's own `progress`."""
        weights = snapshot(self.model)
        self.probe = self.probe or (weights, self._behaviour_with(weights))
        state = {
            "settings": self.settings,
            "model": weights,
            "probe": self.probe,
            "adam": self.adam.state,
            "muon": self.carried,
            "shuffler": self.shuffler.get_state(),
            "generators": generator_states(),
        }
        save(state | {"progress": progress}, self.path)

    def restore(self) -> dict[str, Any] | None:
        """Go back to the saved state and return its `progress`, or None if there is no file."""
        if not self.path.exists():
            return None
        state = load(self.path)
        if not isinstance(state, dict) or "progress" not in state:
            raise ValueError(f"{self.path} is not a checkpoint; name another file")
        if other := self._difference(state):
            raise ValueError(f"{self.path} was saved with {other}; delete it to train again")
        self.probe = state["probe"]
        self.model.load_state_dict(state["model"])
        for place, tensors in state["adam"].items():
            self.adam.state[place] = [x.to(self.adam.weights[place].device) for x in tensors]
        for tensor, saved in zip(self.carried, state["muon"]):
            tensor.copy_(saved)
        self.shuffler.set_state(state["shuffler"])
        restore_generators(state["generators"])
        return state["progress"]

    def _difference(self, state: dict[str, Any]) -> str:
        if "probe" not in state:
            return "an earlier version of lib"
        if other := [k for k, v in self.settings.items() if state["settings"].get(k) != v]:
            return f"other {', '.join(other)}"
        weights, then = state["probe"]
        now = self._behaviour_with(weights)  # a GPU gives only the first of the CPU's numbers
        return "" if alike(then[: len(now)], now[: len(then)]) else "another model or loss"

    def _behaviour_with(self, weights: dict[str, Any]) -> list[float]:
        own = snapshot(self.model)
        try:
            self.model.load_state_dict(weights)
            with seeded(0):
                return self.behaviour()
        finally:
            self.model.load_state_dict(own)
