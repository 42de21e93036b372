"""The book's experiments. Each is a module with a `plan`, a `CHART` and perhaps `retired` runs."""

from importlib import import_module
from types import ModuleType

from lib.runs.records import Experiment

_NAMES = [
    "learning_curves",
    "wide_rnn",
    "unseen",
    "noise",
    "tuning",
    "larger_graphs",
    "travel",
    "certificates",
    "alignment",
    "reasoning",
    "reasoning_tuning",
    "two_rounds",
    "memorising",
    "foresight",
]


def experiment_of(name: str, module: ModuleType) -> Experiment:
    """Return the experiment in a module. The first line of its docstring says what it is about."""
    about = str(module.__doc__).splitlines()[0]
    retired = getattr(module, "retired", Experiment.retired)
    return Experiment(name, about, module.plan, module.CHART, retired)


EXPERIMENTS = {
    name: experiment_of(name, import_module(f"lib.experiments.{name}")) for name in _NAMES
}
