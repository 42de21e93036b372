"""The score at a given size, and the size for a given score: one curve, read both ways."""

import math
from numbers import Real
from typing import NamedTuple, TypeGuard

import numpy as np

from lib.curves.extrapolation import Extrapolation
from lib.curves.spreadsheets import readings
from lib.curves.tables import Reading, Table, read_curve


class Estimate(NamedTuple):
    """A best guess and the two ends of its interval.

    Example:
        >>> Estimate(5200, 3100, 48_000)
        5,200 (3,100 to 48,000)
    """

    value: float
    low: float
    high: float

    def __repr__(self) -> str:
        digits = next((d for d in range(3, 6) if len({f"{x:.{d}g}" for x in self}) == 3), 3)
        value, low, high = (f"{x:,.0f}" if abs(x) >= 100 else f"{x:.{digits}g}" for x in self)
        return f"{value} ({low} to {high})"


class Needed(Estimate):
    """The `Estimate` that `samples_needed` returns. Where an end is infinite, it prints chances.

    Example:
        >>> curve = {"train_size": [100, 200, 400, 800], "error": [0.30, 0.23, 0.18, 0.145]}
        >>> needed = samples_needed(curve, 0.12)
        >>> needed.next_size, round(needed.chance(3200), 1)
        (1666, 0.9)
    """

    _fit: Extrapolation
    _error: float

    def chance(self, train_size: float) -> float:
        """Give the probability that the target is met with this many examples.

        Args:
            train_size: The number of training examples, no less than the smallest measured.

        Returns:
            A number between 0 and 1.

        Raises:
            ValueError: If `train_size` is out of range.

        Example:
            >>> curve = {"train_size": [100, 200, 400], "error": [0.30, 0.23, 0.18]}
            >>> samples_needed(curve, 0.01).chance(800) < 0.01
            True
        """
        return float(self._fit.chance(_size(train_size, self._fit), self._error))

    @property
    def next_size(self) -> int:
        """How many examples to have when you next forecast: `.value`, within 1.5 to 4 times now."""
        return self._fit.next_size(self._error)

    def __repr__(self) -> str:
        if self.high == self._fit.curve.sizes[0]:
            return f"{self.high:,} or fewer"
        if self.high < math.inf:
            return super().__repr__()
        sizes = self._fit.curve.sizes[-1] * np.array([2, 8, 32])
        chances = ", ".join(f"{per_cent(self.chance(size))} at {size:,.0f}" for size in sizes)
        if self.value == math.inf:
            return f"unlikely (the chance is {chances})"
        return f"{self.value:,} ({self.low:,} or more; the chance is {chances})"


def per_cent(chance: float) -> str:
    """Write a chance no more exactly than it was calibrated."""
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def forecast(
    curve: Table, train_size: float, confidence: float = 0.8, metric: str | None = None
) -> Estimate:
    """Forecast the mean test error, or score, of a model trained on `train_size` examples.

    The interval is calibrated on published curves, 2 to 32 times beyond their last size. It is
    not a guarantee. Within the measured sizes, the forecast follows the measurements. Neither it
    nor an end of its interval gets worse with the size.

    Args:
        curve: One model's runs: a table with the column `train_size`, and `error`, `score` or the
            metric's name. Runs of one size, told apart by `seed` or `fold`, are averaged. The
            columns `train_error`, `constant_error` and `test_size` are used if present. Runs
            whose `status` does not say that they finished are left out, with a warning. It may
            also be the tuple from scikit-learn's `learning_curve`.
        train_size: The number of training examples, no less than the smallest in `curve`.
        confidence: How often the interval should hold the truth, strictly between 0 and 1.
        metric: A scikit-learn scorer's name, such as "accuracy", "roc_auc" or "r2", or one of
            "error", "error_rate", "loss", "mse", "rmse", "mae" and "perplexity". By default the
            table's column `metric`, or else "error", which for a tuple is 1 minus the score.

    Returns:
        The forecast in the metric's units, as `.value`, and its interval, `.low` to `.high`.

    Raises:
        ValueError: If the table has under three sizes, holds NaN, mixes several models or can be
            read two ways, or if an argument is out of range.
        TypeError: If `curve` is not a table.

    Example:
        >>> curve = {"train_size": [100, 200, 400, 800], "accuracy": [0.70, 0.77, 0.82, 0.855]}
        >>> forecast(curve, 6400, metric="accuracy")
        0.908 (0.885 to 0.935)
    """
    probabilities, reading = _probabilities(confidence), read_curve(curve, metric)
    fit, known = Extrapolation(reading.curve), reading.metric
    errors = fit.error(_size(train_size, fit), probabilities).clip(0, known.error(known.worst))
    value, *ends = (reading.unit * known.score(errors)).tolist()
    return Estimate(value, *sorted(ends))


def samples_needed(
    curve: Table,
    error: float | str | None = None,
    confidence: float = 0.8,
    *,
    score: float | str | None = None,
    metric: str | None = None,
) -> Needed:
    """Forecast how many training examples, in all, reach a target. This is `forecast` backwards.

    A size is harder to forecast than an error. On published curves, 8 times beyond their last
    size, `.value` was within a factor of two less than half of the time. So read the interval, and
    label up to `.next_size` before you ask again.

    Args:
        curve: One model's runs; see `forecast`.
        error: The target as an error: a number in the table's units, or text such as "5%".
        confidence: How often the interval should hold the truth, strictly between 0 and 1.
        score: The target in the metric's units, in place of `error`.
        metric: The metric's name; see `forecast`.

    Returns:
        The first sizes at which the forecast and the ends of its interval meet the target, as
        `.value`, `.low` and `.high`. They may lie among the measured sizes. Each is `math.inf` if
        a million times the largest size is not enough; `.chance(train_size)` then says more.

    Raises:
        ValueError: Unless there is one target, short of perfect, that can be read in only one
            way. Also as for `forecast`.
        TypeError: If `curve` is not a table.

    Example:
        >>> curve = {"train_size": [100, 200, 400, 800], "error": [0.30, 0.23, 0.18, 0.145]}
        >>> samples_needed(curve, 0.12)
        1,666 (1,236 to 3,442)
        >>> samples_needed(curve, score=0.95, metric="accuracy")
        unlikely (the chance is under 1% at 1,600, 3% at 6,400, 14% at 25,600)
    """
    probabilities, reading = _probabilities(confidence), read_curve(curve, metric)
    fit, target = Extrapolation(reading.curve), _target(reading, error, score)
    needed = Needed(*(fit.size(target, probability) for probability in probabilities))
    needed._fit, needed._error = fit, target
    return needed


def chance_better(
    curve: Table, rival: Table, train_size: float, metric: str | None = None
) -> float:
    """Give the probability that one model will be ahead of another at `train_size` examples.

    Args:
        curve: One model's runs; see `forecast`.
        rival: The other model's runs, on the same problem and in the same metric.
        train_size: The number of training examples, no less than the smallest in either table.
        metric: The metric's name; see `forecast`.

    Returns:
        The probability that `curve`'s model has the lower error.

    Raises:
        ValueError: If the tables name different metrics, or as for `forecast`.
        TypeError: If either is not a table.

    Example:
        >>> steep = {"train_size": [100, 200, 400, 800], "error": [0.50, 0.38, 0.28, 0.21]}
        >>> flat = {"train_size": [100, 200, 400, 800], "error": [0.24, 0.21, 0.195, 0.19]}
        >>> round(chance_better(steep, flat, 6400), 1)
        1.0
    """
    ours, theirs = read_curve(curve, metric), read_curve(rival, metric)
    if ours.metric[1:] != theirs.metric[1:]:
        raise ValueError(f"curve measures {ours.metric.name}, but rival {theirs.metric.name}")
    fit, other = Extrapolation(ours.curve), Extrapolation(theirs.curve)
    return fit.chance_below(other, _size(_size(train_size, fit), other))


def _target(reading: Reading, error: object, score: object) -> float:
    """Return the target as an error, in the units of `reading.curve`."""
    if (error is None) == (score is None):
        raise ValueError("either error must be given, or score, but not both")
    metric, errors = reading.metric, reading.curve.errors
    name, given = ("error", error) if score is None else ("score", score)
    if name == "score" and not reading.told:
        raise ValueError("a target score needs the metric's name, such as metric='accuracy'")
    if isinstance(given, str) and given.endswith("%") and len(set(readings(given).values())) == 1:
        value, bare = max(readings(given).values()), False
    elif _is_number(given):
        value, bare = given / reading.unit, True
    else:
        raise ValueError(f"{name} must be a number, such as 0.05, or '5%', not {given!r}")
    if bare and metric.is_share and value > 1:
        value /= 100  # it can only be per cent
    target = value if score is None else metric.error(value)
    if not 0 < target <= metric.error(metric.worst) and (metric.is_share or target <= 0):
        raise ValueError(f"{name} must be possible for {metric.label}, and not perfect: {given!r}")

    unnamed = not reading.told and 1 < errors.min() <= errors.max() <= 100
    if unnamed and (not bare or value < min(1, errors[-1] / 10)):
        raise ValueError(
            f"the errors may be in per cent, so the target {given} can be read two ways. If they "
            "are, pass metric='error_rate'. If not, pass metric='error'."
        )
    if not (bare or metric.is_share or reading.signed or reading.unit == 100) and errors.min() > 1:
        raise ValueError(
            f"the table has no per cent signs, so the target {given} can be read two ways. "
            "Write it as the table would."
        )
    if bare and (
        reading.unit == 100 and 0 < value <= 0.01 or reading.signed and target > errors[0]
    ):
        raise ValueError(
            f"the table is in per cent, so the target {given} can be read two ways. "
            "Write it with a per cent sign."
        )
    if score is None and reading.scored and target > min(errors.max(), max(errors[-1], 0.5)):
        raise ValueError(
            f"the error is already below {given}. If that target is a score, pass "
            f"score={given!r}{'' if reading.told else ' and name the metric'}."
        )
    return max(target, errors[-1]) if reading.perfect else target  # a perfect score meets any


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _size(train_size: float, fit: Extrapolation) -> float:
    if not _is_number(train_size) or train_size < fit.curve.sizes[0]:
        raise ValueError(
            f"train_size must be a number of examples, at least the curve's smallest, "
            f"{fit.curve.sizes[0]:,.0f}, not {train_size!r}"
        )
    return train_size


def _probabilities(confidence: float) -> list[float]:
    if not _is_number(confidence) or not 0 < confidence < 1:
        raise ValueError(
            f"confidence must lie strictly between 0 and 1, such as 0.8, not {confidence!r}"
        )
    return [0.5, (1 - confidence) / 2, (1 + confidence) / 2]
