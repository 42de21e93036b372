"""Continue a learning curve as thousands of published curves with a like beginning went on.

A small network reads the curve's shape, and gives quantiles of ln(later error / last error).
`book/make_forecast.py` fits it, and `book/_static/planner-forecast.js` repeats this file.
"""

import json
from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.special import expit, logit

FILE = Path(__file__).with_name("forecaster.json")
PROBABILITIES = np.array([0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99])
ODDS, MEDIAN = logit(PROBABILITIES), 4  # their log-odds, and the place of 0.5
DOUBLINGS = np.array([0, 1, 2, 3, 4, 5, 7, 10])  # beyond the last size
REACH = 2**20  # this many times the last size, the curve is taken to have levelled off
ROUND = 1.5, 4  # a round of labelling multiplies the examples by at least and at most this

Layers: TypeAlias = list[tuple[np.ndarray, np.ndarray]]  # each layer's weights and biases


class Curve(NamedTuple):
    """What is known at each size, from the smallest. The errors are positive."""

    sizes: np.ndarray
    errors: np.ndarray  # the mean over the runs
    standard_errors: np.ndarray | None = None  # of that mean
    train_errors: np.ndarray | None = None
    constant_error: float | None = None  # of the best answer that ignores the input
    test_noise: float = 0.0  # the standard deviation of ln(last error) between test sets


def describe(curve: Curve) -> np.ndarray:
    """Return what the network reads. None of it depends on the error's units."""
    steps = np.log2(curve.sizes / curve.sizes[-1])
    logs = np.log(curve.errors / curve.errors[-1])
    back = -np.arange(6)  # the last size, half of it, a quarter, ...
    heights = np.interp(back, steps, logs)
    seen = np.clip(back[:-1] - steps[0], 0, 1)  # how much of each doubling was measured
    slopes = np.diff(heights) / np.maximum(seen, 0.25)
    bends = np.diff(slopes) / (abs(slopes[1:]) + abs(slopes[:-1]) + 0.01) * seen[1:]
    shape = [
        *np.arcsinh(heights[1:] / 0.2),
        *np.arcsinh(slopes / 0.03) / 2,
        *slopes.clip(-1, 1) * 3,
        *bends,
        *seen[1:],
        np.arcsinh(np.interp(-0.5, steps, logs) / 0.03) / 2,
        np.arcsinh(logs[0] / 0.2),
        np.log(_roughness(steps, logs) + 0.001) / 2 + 2,
        np.clip(-steps[-2], 0.25, 3) - 1,
        np.clip(np.log2(curve.sizes[-1]), 5, 22) / 3 - 3,
    ]
    training, seeds, constant = np.zeros(19), np.zeros(3), np.zeros(2)
    # A training error well above the test error was measured otherwise, as on noisy labels.
    if curve.train_errors is not None and curve.train_errors[-1] < 1.1 * curve.errors[-1]:
        shares = np.interp(back, steps, curve.train_errors / curve.errors).clip(0, 1.5)
        gaps = np.arcsinh((1 - shares) / 0.05) / 2
        training[:] = 1, *shares * 2, *gaps, *np.arcsinh(shares / 0.02) / 2
    if curve.standard_errors is not None:
        noise = np.interp(back[:3], steps, curve.standard_errors / curve.errors).clip(0.002, 1)
        seeds[:] = 1, np.log(noise[0]) / 2 + 2, np.log(noise.mean()) / 2 + 2
    if curve.constant_error is not None:
        lead = np.log(np.clip(curve.constant_error / curve.errors[-1], 0.2, 200))
        constant[:] = 1, np.arcsinh(lead / 0.05) / 2
    return np.concatenate([shape, training, seeds, constant, _proportions(steps, logs)])


def _proportions(steps: np.ndarray, logs: np.ndarray) -> list[float]:
    """The curve in units of its own recent change, in which a steep one looks like a gentle one."""
    back = np.array([0.25, 0.5, 1, 1.5, 2, 3, 4, 5])
    heights, found = np.interp(-back, steps, logs), []
    for doublings in 1, 2, 5:
        unit = abs(heights[back <= doublings]).max() + 0.02
        found += [*3 * np.arcsinh(heights / unit), np.log(unit) + 2]
    return found


def _roughness(steps: np.ndarray, logs: np.ndarray) -> float:
    """How far the later points lie from the line through their two neighbours, on average."""
    share = (steps[1:-1] - steps[:-2]) / (steps[2:] - steps[:-2])
    gaps = logs[1:-1] - (1 - share) * logs[:-2] - share * logs[2:]
    emphasis = 2 ** (steps[1:-1] / 2)
    return abs(gaps) @ emphasis / emphasis.sum()


@cache
def shipped() -> Layers:
    """Return the network that comes with the library."""
    layers = json.loads(FILE.read_text(encoding="utf-8"))["layers"]
    return [(np.array(weights), np.array(biases)) for weights, biases in layers]


def quantiles(features: np.ndarray, layers: Layers) -> np.ndarray:
    """Run the network: ln(later error / last error), as (DOUBLINGS, PROBABILITIES)."""
    for weights, biases in layers[:-1]:
        features = features @ weights + biases
        features = features * expit(features)
    outputs = features @ layers[-1][0] + layers[-1][1]
    scale, raw = np.exp(outputs[-1].clip(-6, 3)), outputs[:-1].reshape(len(DOUBLINGS), -1)
    start = raw[0] + 0.3 * ODDS
    falls = np.logaddexp(0, raw[1:] - 0.5 * ODDS)  # positive, so that no quantile rises
    table = np.sort(0.1 * scale * np.vstack([start, -falls]).cumsum(axis=0))
    return table - table[0, MEDIAN]  # the median starts at the last error


class Extrapolation:
    """The distribution of a curve's error at each size. None of its quantiles rises with size."""

    def __init__(self, curve: Curve, layers: Layers | None = None) -> None:
        self.curve = curve
        ahead = quantiles(describe(curve), layers or shipped())
        beyond = 2 * ahead[-1] - ahead[-3]  # at REACH: the fall of the last 5 doublings once more
        logs = np.log(curve.errors / curve.errors[-1])
        heights = np.maximum.accumulate(logs[::-1])[::-1]  # the worst error from each size on
        table = np.vstack([heights[:-1, None] + ahead[0], ahead, np.sort(beyond)])
        table = np.minimum.accumulate(table)

        median = table[:, [MEDIAN]]
        luck = curve.test_noise * ODDS / 1.7  # about the quantiles of a normal distribution
        table = median + np.sign(ODDS) * np.hypot(table - median, luck)
        tails = 30 * np.diff(table).max(axis=0)[[0, -1]]  # straight on, in the log-odds
        table = np.column_stack([table[:, 0] - tails[0], table, table[:, -1] + tails[1]])

        self.table = table + np.log(curve.errors[-1])  # ln error, as (sizes, odds)
        self.odds = np.r_[-40, ODDS, 40]
        self.sizes = np.r_[curve.sizes[:-1], curve.sizes[-1] * np.r_[2**DOUBLINGS, REACH]]

    def _row(self, size: float) -> np.ndarray:
        return np.array([np.interp(np.log(size), np.log(self.sizes), end) for end in self.table.T])

    def error(self, size: float, probability: Any) -> Any:
        """Return the error that the truth at this size stays below with this probability."""
        return np.exp(np.interp(logit(probability), self.odds, self._row(float(size))))

    def chance(self, size: float, error: Any) -> Any:
        """Return the probability that the truth at this size is at most this error."""
        return expit(np.interp(np.log(error), self._row(float(size)), self.odds))

    def size(self, error: float, probability: float) -> float:
        """Return the first whole size whose error is at most this, with this probability."""
        sizes = range(round(self.sizes[0]), min(round(self.sizes[-1]) + 1, 2**53))
        ends = [np.interp(logit(probability), self.odds, row) for row in self.table]
        limit, knots = np.log(error) + 1e-12, np.log(self.sizes)  # so that 1 - 0.9 meets 0.1
        index = bisect_left(sizes, True, key=lambda n: np.interp(np.log(n), knots, ends) <= limit)
        return sizes[index] if index < len(sizes) else np.inf

    def next_size(self, error: float) -> int:
        """Return the size to have after one more round of labelling, if one is needed."""
        last, needed = self.curve.sizes[-1], self.size(error, 0.5)
        return int(last if needed <= last else np.clip(needed, *np.ceil(last * np.array(ROUND))))

    def chance_below(self, rival: "Extrapolation", size: float) -> float:
        """Return the probability that this error is below an independent rival's."""
        evenly = (np.arange(200) + 0.5) / 200
        below = self.chance(size, rival.error(size, evenly)).mean()
        above = rival.chance(size, self.error(size, evenly)).mean()
        return float(below + 1 - above) / 2  # two sums for one integral, so that swapping is exact
