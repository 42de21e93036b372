"""What can be done with an experiment or a study: plan it, run it, merge it, load its networks."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context
from torch import nn

from lib.experiments.catalogue import EXPERIMENTS
from lib.experiments.study import Study
from lib.runs import runner
from lib.runs.figures import save_beside
from lib.runs.records import PROFILES, Experiment
from lib.runs.selection import Selection, select
from lib.runs.table import RunTable
from lib.runs.workers import Resources
from lib.style import use_style


def plan(
    name: str | Study, profile: str | None = None, *, only: Selection | None = None
) -> pd.DataFrame:
    """List the runs that `run` would do, without starting them.

    Args:
        name, profile, only: As for `run`.

    Returns:
        The settings, one row a run.

    Raises:
        ValueError: If the experiment, the profile or a value in `only` is unknown.

    Example:
        >>> runs = plan("learning_curves", only={"model": "rnn", "train_size": 500})
        >>> runs[["scenario", "train_size", "epochs"]].values.tolist()
        [['medium', 500, 3], ['dense', 500, 3]]
    """
    experiment, profile = resolve(name, profile)
    return pd.DataFrame([run.settings for run in select(experiment, profile, only)])


def run(
    name: str | Study,
    profile: str | None = None,
    out: str | Path = "out",
    *,
    only: Selection | None = None,
    jobs: int = -1,
    device: str = "cpu",
    scheduler: str | None = None,
    set_aside: bool = False,
    keep_weights: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Do the runs that `out/name.csv` lacks, and draw `out/name.png`.

    Training is saved after each epoch and a row as its run ends, so after any interruption the same
    call goes on to the same result. A run that diverges gets a row whose `status` says so.

    Args:
        name: A `Study`, its address "module:name", or one of the book's experiments, such as
            "learning_curves". `python -m lib run --help` lists them.
        profile: "quick" (a short trial), "book" (the book's training) or "paper" (the source's).
            The default is "book" for a `Study`, and "quick" for the book's experiments.
        out: The folder of the table and the figure.
        only: The values to keep of any settings, such as `{"model": ["rnn"], "seed": [0]}`. A
            `train_size` or a `seed` need not be among the planned ones.
        jobs: Runs at a time on this machine; -1 is one for each core.
        device: "cpu" or "cuda".
        scheduler: The address of a Dask scheduler, whose workers then do the runs.
        set_aside: Move rows that are damaged, or were made with other settings or code, to
            `out/name.outdated.csv`. Without this, such rows are an error.
        keep_weights: Save each trained network in `out/name.weights`, for `load_model`. A run whose
            row has no weights is done again, and its old row is set aside.
        progress: Show a progress bar with the time remaining.

    Returns:
        The whole table, one row a run.

    Raises:
        ValueError: If a choice cannot be used, the table holds rows that do not belong in it, or
            a run raises an error. The other runs are finished and saved first.

    Example:
        >>> from tempfile import mkdtemp
        >>> only = {"scenario": "dense", "model": "mean"}
        >>> table = run("learning_curves", out=mkdtemp(), only=only, jobs=1, progress=False)
        >>> table[["train_size", "status"]].values.tolist()
        [[200, 'ok'], [700, 'ok']]
    """
    experiment, profile = resolve(name, profile)
    wanted = select(experiment, profile, only)
    resources = Resources(jobs, device, scheduler)
    table = RunTable.of(experiment, profile, out, wanted)
    if set_aside:
        table.set_aside()
    runner.fill(table, wanted, resources, keep_weights=keep_weights, progress=progress)
    return _drawn(experiment, table)


def merge(
    name: str | Study, profile: str | None, out: str | Path, sources: Iterable[str | Path]
) -> pd.DataFrame:
    """Add rows made on other machines to `out/name.csv`. Every file is checked before any is saved.

    A run that is saved already keeps its row, unless that row is damaged.

    Args:
        name, profile, out: As for `run`.
        sources: CSV files, as the runner wrote them or as a spreadsheet saved them.

    Returns:
        The whole table, one row a run.

    Raises:
        ValueError: If a row was edited, lacks a result or was made with other settings, or if two
            rows give one run different results.

    Example:
        >>> from tempfile import mkdtemp
        >>> there, only = mkdtemp(), {"model": "mean"}
        >>> _ = run("learning_curves", out=there, only=only, jobs=1, progress=False)
        >>> len(merge("learning_curves", "quick", mkdtemp(), [f"{there}/learning_curves.csv"]))
        4
    """
    experiment, profile = resolve(name, profile)
    table = RunTable.of(experiment, profile, out)
    sources = [sources] if isinstance(sources, str | Path) else sources
    runner.merge(table, [Path(source) for source in sources])
    return _drawn(experiment, table)


def load_model(name: str | Study, row: Any, out: str | Path = "out") -> nn.Module:
    """Give back the trained network of a row that was run with `keep_weights`.

    Args:
        name, out: As for `run`.
        row: One row of the table, such as `table.iloc[0]`, or its `run_id`.

    Returns:
        A module on the CPU, in evaluation mode. If it reads graphs, its outputs are in the target's
        units, `.predict(graphs)` answers for a list of networkx graphs, and `.network` is the
        module that `build` made.

    Raises:
        ValueError: If the row has no weights, or the model's code has changed since.

    Example:
        >>> from tempfile import mkdtemp
        >>> import networkx as nx
        >>> study, out = Study("demo", ["dense"], ["gnn"], sizes=[64], seeds=[0]), mkdtemp()
        >>> table = run(study, "quick", out, keep_weights=True, progress=False)
        >>> load_model(study, table.iloc[0], out).predict([nx.wheel_graph(12)]).shape
        (1,)
    """
    if isinstance(row, pd.DataFrame):
        if len(row) != 1:
            raise ValueError(f"row must be one row of the table, but it holds {len(row)}")
        row = row.iloc[0]
    experiment, _ = resolve(name, None)
    wanted = row if isinstance(row, str) else getattr(row, "run_id", None) or row["run_id"]
    return runner.trained([RunTable.of(experiment, profile, out) for profile in PROFILES], wanted)


def resolve(name: str | Study, profile: str | None) -> tuple[Experiment, str]:
    """Return the experiment that a name stands for, and the profile to use."""
    if isinstance(name, str) and ":" in name:
        name = _imported(*name.split(":", 1))
    if isinstance(name, Study):
        experiment = name.experiment()
    elif isinstance(name, str) and name in EXPERIMENTS:
        experiment = EXPERIMENTS[name]
    else:
        raise ValueError(
            f"unknown experiment {name!r}; choose from {', '.join(EXPERIMENTS)}, "
            "or give a Study, or its address as module:name"
        )
    if profile not in (None, *PROFILES):
        raise ValueError(f"unknown profile {profile!r}; choose from {', '.join(PROFILES)}")
    return experiment, profile or experiment.default_profile


def _drawn(experiment: Experiment, table: RunTable) -> pd.DataFrame:
    """Save the figure of a table's finished runs beside it, and return the table."""
    results = table.frame()
    done = results[results.status == "ok"]
    if len(done):
        with rc_context():
            use_style()
            save_beside(table.path, experiment.chart.plot(done))
    return results


def _imported(module: str, name: str) -> Study:
    module = module.removesuffix(".py")
    try:
        found = vars(import_module(module))
    except ModuleNotFoundError as error:
        raise ValueError(
            f"cannot import {module}: {error}. Start in the folder that holds the module"
        ) from error
    if not isinstance(found.get(name), Study):
        studies = [key for key, value in found.items() if isinstance(value, Study)]
        raise ValueError(f"{module} has no Study {name!r}; it has {', '.join(studies) or 'none'}")
    return found[name]
