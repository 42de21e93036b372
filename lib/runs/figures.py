"""Draw a table of runs: one panel a scenario or task, one line a model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from lib.style import looks

_MARK = "Drawn by lib from the table beside it, and drawn again when that changes."


def draw_lines(ax: Axes, table: pd.DataFrame, x: str, y: str, among: Iterable[str] = ()) -> None:
    """Plot each model's mean of column `y` against `x`, shading the range over seeds.

    `among` names the models of the whole figure, so that each has one look in all its panels.
    """
    styles = looks([*among, *table.model])
    for model, runs in table.groupby("model", sort=False):
        spread = runs.groupby(x)[y].agg(["mean", "min", "max"])
        style = styles[str(model)]
        if len(spread) == 1:  # or a line without markers would not show
            style["marker"] = style["marker"] or "_"
        ax.plot(spread.index, spread["mean"], **style)
        ax.fill_between(
            spread.index, spread["min"], spread["max"], color=style["color"], alpha=0.18, lw=0
        )


def plain_ticks(ax: Axes) -> None:
    """Label a logarithmic vertical axis with 0.3, 1, 3 and so on, in place of powers of ten."""
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=20))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_minor_formatter("")


@dataclass(frozen=True)
class Chart:
    """Column `y` against column `x`, with a panel for each value of `by` and a line a model."""

    by: str
    x: str
    y: str
    xlabel: str
    ylabel: str
    log: str = "x"  # the logarithmic axes
    rows: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table  # what to show of a table

    def summary(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the means over seeds. One is NaN if a run in it has no value."""
        table = self.rows(table).sort_values(self.by, kind="stable")
        cells = table.groupby([self.by, "model", self.x], sort=False)[self.y]
        return cells.agg(lambda y: y.mean(skipna=False)).unstack(sort=False).sort_index(axis=1)

    def plot(self, table: pd.DataFrame) -> Figure:
        """Draw the means and the ranges over seeds."""
        table = self.rows(table)
        groups = list(table.groupby(self.by, sort=False))
        figure = Figure(figsize=(5.2, 1 + 2.5 * len(groups)))
        legend: dict[str, Artist] = {}
        for index, (title, runs) in enumerate(groups, 1):
            ax = figure.add_subplot(len(groups), 1, index)
            draw_lines(ax, runs, self.x, self.y, table.model)
            title = _verbatim(str(title).replace("_", " "))
            ax.set(title=title, xlabel=self.xlabel, ylabel=self.ylabel)
            ax.locator_params(axis="x", nbins=5)
            if "x" in self.log and runs[self.x].max() >= 10 * runs[self.x].min():
                ax.set_xscale("log")
            if "y" in self.log:
                _logarithmic(ax, runs[self.y].min(), runs[self.y].max())
            legend |= {_verbatim(str(line.get_label())): line for line in ax.lines}
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=2)
        return figure


def _verbatim(name: str) -> str:
    return name.replace("$", r"\$")  # or matplotlib would read it as a formula


def _logarithmic(ax: Axes, least: float, most: float) -> None:
    """Make the vertical axis logarithmic, if it spans enough, with room for errors near 0."""
    if least < (floor := min(1e-4, most / 1e4)):
        ax.set_yscale("symlog", linthresh=floor)
        ax.set_ylim(bottom=-floor / 3)
    elif most > 10 * least:
        ax.set_yscale("log")
        plain_ticks(ax)


def figure_path(table: Path) -> Path:
    """Return the file for a table's figure: NAME.png, or NAME-2.png if that is someone else's."""
    path, copy = table.with_suffix(".png"), 1
    while path.exists() and _MARK.encode() not in path.read_bytes():
        copy += 1
        path = table.with_name(f"{table.stem}-{copy}.png")
    return path


def save_beside(table: Path, figure: Figure) -> None:
    """Save a table's figure."""
    figure.savefig(figure_path(table), metadata={"Comment": _MARK})
