"""Check a table of runs, and reduce it to one learning curve in a known metric."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from lib.curves.extrapolation import Curve
from lib.curves.metrics import METRICS, Metric, named, plain
from lib.curves.spreadsheets import numbers

Table: TypeAlias = pd.DataFrame | pd.Series | Mapping | Sequence

# Patterns for whole names. The planner page is given the same ones.
SIZE = r"(n_|num_|number_of_)?(train_|training_)?(set_)?(sizes?|samples|examples|images)|n(_train)?"
SCALED = r".*(_[km]|thousands?|millions?|1000s|per_?cent|pct)"
TEST = r"(mean_)?((test|val|valid|validation|eval|dev|holdout|cv)_)?"
RESULT = r"(?!train|.*(error|time)).*(score|acc|auc|roc|f1|r2|squared|mean|avg|average|value).*"
REPEAT = r"seed|random_state|fold|split|repeat|run|trial"
FINISHED = r"|ok|done|success(ful)?|succeeded|finished|completed?|converged"
FAILED = r"(.*_)?(oom|out_of_memory|diverged|failed|crashed|killed)(_.*)?"
NOT_SETTING = (
    r"status|hardware|run_id|best_epoch|epochs_run|test_size|train_rows|notes?|comments?|date"
    r"|(.*_)?(error|score|share|accuracy|seconds|time)"
)


class Reading(NamedTuple):
    """A table, understood."""

    curve: Curve
    metric: Metric  # "error" if none was named
    unit: int  # 100 if the table is in per cent without saying so in its cells, else 1
    signed: bool  # whether its cells have per cent signs
    scored: bool  # whether its scores are such that a positive target could be meant as one
    told: bool  # whether the errors' units are known
    perfect: bool  # whether no error was measured at the largest size


def read_curve(curve: Table, metric: str | None = None, decimal: str | None = None) -> Reading:
    """Average the runs at each size, or say why they are not one curve."""
    if isinstance(curve, Reading):
        return curve
    table = _finished(_as_frame(curve, metric))
    own = _own_metric(table) if "metric" in table and metric != "error" else None
    known = named(metric) if metric is not None else own or METRICS["error"]
    if own and known[1:] != own[1:]:
        raise ValueError(f"the table's metric is {own.name}, not {known.name}")
    told = metric is not None or own is not None or "constant_error" in table

    size, value = _columns(list(table), known, told)
    is_error = bool(re.fullmatch(f"{TEST}errors?", value))
    base = re.sub(f"^{TEST}", "", value)
    extras = [f"train_{base}", f"training_{base}", "test_size", *["constant_error"] * is_error]
    used = [size, value, *(name for name in extras if name in table and table[name].notna().all())]
    runs = numbers(table[used], decimal).rename(columns={size: "size", value: "error"})
    runs = runs.rename(columns=dict.fromkeys(extras[:2], "train_error"))
    per_cents = [plain(name) for name in getattr(curve, "columns", ()) if "%" in str(name)]
    if size in per_cents and runs["size"].max() <= 100 or re.fullmatch(SCALED, size):
        raise ValueError(f"the heading of {size} names a unit: write each size out in examples")
    _check_sizes(runs["size"], written=table[size])

    signed = "%" in str(table[value].iloc[0])
    headed = value in per_cents and not signed
    if headed and runs.error.abs().max() <= 1:
        raise ValueError(
            f"{value} is headed per cent but has no value above 1, so it can be read two ways. "
            "Put the per cent sign in each cell, or take it out of the heading."
        )
    unit = 100 if headed or known.is_share and runs.error.max() > 1 + 1e-9 else 1
    if unit == 100 and known.higher_is_better and not is_error and runs.error.median() < 1:
        raise ValueError(f"in {value}, only some values are above 1: write all in per cent or none")
    for name in runs.columns.intersection(["error", "train_error", "constant_error"]):
        runs[name] = runs[name] / unit if is_error else known.error(runs[name] / unit)
    for row in runs.index[~runs.error.between(-1e-9, known.error(known.worst) + 1e-9)]:
        raise ValueError(
            f"{value} is {table[value][row]} in row {row}, which no {known.label} can be. Check "
            "the metric's name: scikit-learn's negated losses have names that start with neg_."
        )
    once = runs.loc[_one_model(table.drop(columns=used), runs)]
    found, perfect = _averaged(once, known.is_share)
    sure = not known.higher_is_better if is_error else base in (*METRICS, "score")
    if not (told and sure) and _worsens(found):
        raise ValueError(
            "the model gets steadily worse with more data, as it would if a score and an error "
            "were confused. If the numbers are scores, call their column score and name the "
            "metric, such as metric='accuracy'. If not, call it error and pass metric='error'."
        )
    scored = known.best > max(known.worst, 0) or isinstance(curve, tuple) and not told
    return Reading(found, known, unit, signed, scored, told, perfect)


def _as_frame(curve: Table, metric: str | None) -> pd.DataFrame:
    """Return a table with plain column names, and without its empty rows."""
    if isinstance(curve, tuple) and len(curve) in (3, 5) and np.ndim(curve[2]) == 2:
        sizes, train, test = np.repeat(curve[0], np.shape(curve[2])[1]), *map(np.ravel, curve[1:3])
        if metric is not None:
            return pd.DataFrame({"train_size": sizes, "score": test, "train_score": train})
        if not (test > 0).any():
            raise ValueError(
                "scores that are never positive may be R² or a negated loss. Name the metric, "
                "such as metric='r2' or metric='neg_mean_squared_error'."
            )
        return pd.DataFrame({"train_size": sizes, "error": 1 - test, "train_error": 1 - train})
    if not isinstance(curve, pd.DataFrame | pd.Series | Mapping):
        raise TypeError(
            "curve must be a DataFrame with the columns train_size and error, or what "
            f"scikit-learn's learning_curve returns, not a {type(curve).__name__}"
        )
    table = pd.DataFrame(curve).dropna(how="all").rename(columns=plain)
    table = table.reset_index([name for name in table.index.names if name and name not in table])
    for name in table.columns[table.columns.duplicated()]:
        raise ValueError(f"the table has two columns called {name}: keep the one that you mean")
    return (table if table.index.is_unique else table.reset_index(drop=True)).rename(columns=plain)


def _finished(table: pd.DataFrame) -> pd.DataFrame:
    status = table.get("status", pd.Series("", table.index)).astype("string").fillna("")
    failed = ~status.str.strip().str.fullmatch(FINISHED, case=False)
    which = f"{failed.sum()} of {len(table)} runs, whose status is {sorted(set(status[failed]))}"
    if failed.all():
        raise ValueError(f"a forecast takes at least 3 training sizes, but left out {which}")
    if failed.any():
        warnings.warn(f"left out {which}: the forecast is for a run that finishes", stacklevel=4)
    return table[~failed]


def _own_metric(table: pd.DataFrame) -> Metric:
    """The metric that a table names. For an unknown scorer, score + error is the best value."""
    name = str(table.metric.iloc[0])
    if plain(name) in METRICS or not {"score", "error"} <= set(table):
        return named(name)
    best = (pd.to_numeric(table.score) + pd.to_numeric(table.error)).mean()
    return Metric(name, name, round(best, 9), -np.inf)


def _columns(names: list[str], metric: Metric, told: bool) -> tuple[str, str]:
    """Find the columns of the sizes and of the scores. A pattern counts if one name fits it."""

    def first(*patterns: str) -> str | None:
        fits = ([name for name in names if re.fullmatch(pattern, name)] for pattern in patterns)
        return next((found[0] for found in fits if len(found) == 1), None)

    spellings = f"{plain(metric.name)}|{plain(metric.label)}{'|acc' * (metric.name == 'accuracy')}"
    own = [f"({spellings})(_score|_test|_val)?", "scores?"]
    own = own if metric.name != "error" and "metric" not in names else []
    patterns = [part + name for name in own for part in ("test_", TEST)]
    # An error stands in for a score only if no other column may hold that score.
    if not (own and metric.higher_is_better and any(re.fullmatch(RESULT, x) for x in names)):
        patterns += ["error", "test_errors?", f"{TEST}errors?"]
    size, value = first("train_size", SIZE), first(*patterns, *["score"] * (metric.name != "error"))
    pair = len(names) == 2 and told and not any(re.fullmatch(REPEAT, name) for name in names)
    if pair and (value or re.sub(f"^{TEST}", "", names[1]) not in METRICS):
        size, value = size or names[0], value or names[1]
    if size is None or value is None or size == value:
        hint = " For a score, name the metric, such as metric='accuracy'."
        raise ValueError(
            f"the table needs one column called train_size and one called {metric.name}, but has "
            f"{names}.{hint * (metric.name == 'error')}"
        )
    return size, value


def _check_sizes(sizes: pd.Series, written: pd.Series) -> None:
    for size in sizes[(sizes < 1) | (sizes % 1 > 1e-6)]:
        raise ValueError(f"train_size must be a whole number of examples, not {size:g}")
    if written.dtype.kind == "f" and sizes.min() < 8 and sizes.max() < 1000:
        raise ValueError(
            f"the size {sizes.min()} can be read two ways, as it may have been written "
            f"{sizes.min():.3f}. Give read_csv thousands='.', or make the sizes integers."
        )
    if sizes.nunique() < 3 or sizes.max() < 2 * sizes.min():
        raise ValueError(
            "a forecast takes at least 3 training sizes, the largest at least twice the smallest, "
            f"but the table has {sorted(set(sizes.astype(int)))}"
        )


def _one_model(others: pd.DataFrame, runs: pd.DataFrame) -> pd.Index:
    """Refuse rows that differ in more than their size and seed. Return the rows, each run once."""
    repeats, sizes = [], runs["size"]
    seeded = any(re.fullmatch(REPEAT, name) for name in others)
    for name in others:
        labels = others[name].astype("string").fillna("")
        failed = labels.map(plain).str.fullmatch(FAILED)
        for row in labels.index[failed & (not failed.all())]:
            raise ValueError(
                f"{name} says {labels[row]!r} in row {row}: if that run did not finish, drop the "
                "row, and if it did, drop the word"
            )
        is_repeat = re.fullmatch(REPEAT, name)
        if is_repeat and labels.map(plain).str.fullmatch(rf"({REPEAT})?[\d_]*").all():
            repeats.append(labels)
        elif not re.fullmatch(NOT_SETTING, name):
            # A measurement changes from run to run. A setting stays the same along a curve, or,
            # like the number of epochs, follows from the size.
            spans = sizes.groupby(labels).nunique()
            side_by_side = spans.sum() > sizes.nunique()
            is_text = labels.str.contains("[a-df-zA-DF-Z]").any() and len(spans) > 1
            stems = sizes.groupby(labels.str.replace("[^a-df-zA-DF-Z]", "", regex=True)).nunique()
            # Names such as cnn-100, mlp-100, cnn-200 and mlp-200.
            named_alike = not seeded and len(stems) > 1 and stems.min() == sizes.nunique()
            parallel = side_by_side and (is_repeat or spans.min() > 1)
            if parallel or named_alike or is_text and spans.max() > 1:
                raise ValueError(
                    f"the table mixes several curves: {name} takes the values "
                    f"{spans.index[:4].tolist()}{' and more' * (len(spans) > 4)}. Keep the rows "
                    "of one, or drop that column if they are repeats of one experiment."
                )
    if not repeats:
        return runs.index
    keys = pd.concat([sizes, *repeats, runs.error], axis=1).drop_duplicates()
    for size in keys["size"][keys.drop(columns="error").duplicated()]:
        raise ValueError(
            f"the table mixes several curves: at train_size {size:.0f}, one {repeats[0].name} has "
            "different errors. Keep the rows of one model on one data set."
        )
    return keys.index


def _averaged(runs: pd.DataFrame, is_share: bool) -> tuple[Curve, bool]:
    """Return the curve, and whether the model is perfect at its largest size."""
    groups = runs.groupby("size")
    means, medians = groups.mean(), groups.error.median()
    if runs.error.max() > 10 * max(medians.iloc[0], medians.median()) > 0:
        raise ValueError(
            f"the error in row {runs.error.idxmax()} is over ten times that of the smallest size. "
            "If it diverged, repeat the run or drop the row."
        )
    if means.error.max() < 1e-12:
        raise ValueError("the model is perfect at every size, so there is nothing to forecast")
    positive = means.error > 1e-12
    errors = means.error.where(positive, means.error[positive].min() / 2).to_numpy()
    if perfect := not positive.iloc[-1]:
        warnings.warn(
            "the model is perfect at the largest size, so the test set is too small to measure "
            f"it: its error is taken to be {errors[-1]:.3g}, half of the least that was measured",
            stacklevel=4,
        )
    noise = 0.0
    if "test_size" in runs and runs.test_size.min() >= 1:
        # A count of mistakes is binomial. Another loss is taken to vary as a squared normal does.
        mistakes = runs.error * runs.test_size
        counted = errors[-1] < 1 and (is_share or (abs(mistakes - mistakes.round()) < 1e-4).all())
        noise = min(np.sqrt((1 / errors[-1] - 1 if counted else 2) / means.test_size.iloc[-1]), 1)
    curve = Curve(
        means.index.to_numpy(),
        errors,
        groups.error.sem().to_numpy() if groups.size().min() > 1 else None,
        means.train_error.to_numpy() if "train_error" in means else None,
        runs.constant_error.mean() if "constant_error" in runs else None,
        noise,
    )
    return curve, perfect


def _worsens(curve: Curve) -> bool:
    """Whether the error climbs too steadily for noise, with no training error to vouch for it."""
    first, last, count = curve.errors[0], curve.errors[-1], len(curve.errors)
    if last <= first or curve.train_errors is not None:
        return False
    full = 1 if last < 1 else 100 if last < 100 else np.inf  # an accuracy's error would shrink
    climb = max(last / first, (1 - first / full) / (1 - last / full))
    steady = np.corrcoef(curve.errors.argsort(kind="stable"), range(count))[0, 1] > 0.91
    return steady and climb > 1 + max(1.2 / (count - 1) ** 2, 0.04)
