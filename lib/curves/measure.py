"""Measure the learning curve of any model on any data."""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.base import clone
from sklearn.utils import get_tags
from torch import Tensor, nn
from torch.utils.data import Dataset

from lib.curves.learners import EstimatorLearner, Learner, NetworkLearner, keys_of
from lib.curves.metrics import METRICS
from lib.curves.scoring import Scorer
from lib.curves.splits import Split, keep_groups_whole
from lib.curves.targets import CLASSIFICATION, REGRESSION, coding_of, read_targets
from lib.networks.batches import Collate, Feed, count, indexable, one_a_row
from lib.networks.inputs import Loss
from lib.networks.seeding import seeded
from lib.runs import runner
from lib.runs.checks import listed
from lib.runs.figures import draw_lines, save_beside
from lib.runs.fingerprints import checkable
from lib.runs.models import TRAINING, Model, unshared
from lib.runs.records import Run
from lib.runs.table import RunTable
from lib.runs.workers import Resources
from lib.style import GREY

_NAME = "your model"
_TASKS = {"classifier": CLASSIFICATION, "regressor": REGRESSION}


def learning_curve(
    build: Callable[[], Any],
    x: Any,
    y: Any = None,
    sizes: Iterable[int] | None = None,
    seeds: int | Iterable[int] = 3,
    *,
    metric: Any = None,
    groups: Any = None,
    collate: Collate | None = None,
    task: str | None = None,
    loss: Loss | None = None,
    test: float = 0.2,
    validation: float = 0.1,
    shuffle: bool = True,
    out: str | Path | None = None,
    plot: bool | Axes = True,
    jobs: int = 1,
    device: str = "cpu",
    scheduler: str | None = None,
    set_aside: bool = False,
    progress: bool = True,
    **training: Any,
) -> pd.DataFrame:
    """Train a model on more and more of the data, and score it on the rest.

    The examples are split once, with each class in proportion, into a pool for training and a test
    part. A network also gets a validation part, which chooses its epoch. Each seed shuffles the
    pool, and trains a new model on longer and longer beginnings of it. Nothing is rescaled, so for
    a network standardise `x`, and for regression `y`, first.

    Args:
        build: A function or a class that returns a torch module, or anything with scikit-learn's
            `fit` and `predict`. An estimator or a pipeline itself will do too.
        x: One input a row. An estimator gets them in the form given, such as a table with text.
            A network takes what `lib.networks.predict` does, a batch at a time.
        y: The targets. They are numbers, or classes as names, whole numbers or one-hot rows, or
            rows of 0 and 1 for several labels at once. Or leave it out, if `x` is a `Dataset` or a
            list of (input, target) pairs.
        sizes: The numbers of training examples. The default halves the pool up to six times.
        seeds: How many runs to do at each size, or their seeds.
        metric: A scikit-learn scorer or its name, such as "roc_auc". Without one, the error is the
            share of wrong labels, or the mean squared error.
        groups: The group of each example, such as its patient. No group is ever split, so the score
            is for new groups. `train_rows` then tells how near a run came to its `train_size`.
            Turn an estimator's own early stopping off, and make its own `cv` a `GroupKFold`.
        collate: Turns a list of inputs, in their order and without their targets, into what the
            model takes. It can pad sequences, say, or turn graphs into matrices.
        task: "regression" or "classification". An estimator says so itself. For a network the
            default is classification if `y` holds names, or only 0 and 1, or only -1 and 1, or
            whole numbers for a network with several outputs.
        loss: What a network trains on. The default is cross-entropy if it has an output for each
            class. Otherwise it is the squared error, and an output above ½ means yes, or the second
            of two classes (above 0, if `loss` takes logits or margins).
        test: The examples to score on, as a share or as a number of them.
        validation: Likewise, those that choose a network's epoch. `train_size` does not count them.
        shuffle: Split at random. If False, the test part is the end of the data and the validation
            part comes before it, as a time series or a ready-made split needs.
        out: A CSV file, or a folder for `learning_curve.csv`. With it, the same call goes on after
            any interruption, more sizes or seeds cost only the new runs, and the plot is saved too.
            The model is recognised by a short trial, so after a change that only a longer
            training would show, name a new file.
        plot: Draw the curve in a new pyplot figure, or on these axes.
        jobs, device, scheduler, set_aside, progress: As in `lib.experiments.run`.
        **training: For a network, `learning_rate` (0.003), `batch_size` (32), `epochs` (2000 over
            the square root of the size, kept from 20 to 300), `weight_decay`, `optimiser`,
            `patience` or `decay`, as in `lib.networks.train`.

    Returns:
        A table with one row a run. It holds `train_size`, `seed`, the test `error`, the
        `train_error`, and the `constant_error` of always giving the mean or the commonest class.
        With a `metric` it also holds `score`, `train_score` and `constant_score`, and an error is
        the distance from the best score. `repeated_share` is the share of test inputs that are also
        training inputs. The settings follow. A run that diverges has no error.

    Raises:
        ValueError: If the data, the model or a setting cannot be used, if a run fails, or if `out`
            holds a curve of other data, settings or code.

    Example:
        >>> from sklearn.linear_model import LogisticRegression
        >>> x = np.random.default_rng(0).normal(size=(200, 2))
        >>> options = dict(metric="roc_auc", plot=False, progress=False)
        >>> curve = learning_curve(LogisticRegression, x, x[:, 0] > 0, [10, 100], 1, **options)
        >>> curve.train_size.tolist(), bool(curve.score.iloc[-1] > 0.99)
        ([10, 100], True)
    """
    if unknown := [key for key in training if key not in TRAINING]:
        raise ValueError(f"unknown setting {unknown[0]}; training takes {', '.join(TRAINING)}")
    if hasattr(build, "fit") and not isinstance(build, type | nn.Module):
        build = partial(clone, build, safe=False)
    model = Model(_NAME, build, learning_rate=3e-3).replace(**training)
    resources = Resources(jobs, device, scheduler)
    with seeded(0):  # so that the caller's random numbers stay as they are
        made = unshared(build)
        network = isinstance(made, nn.Module)
        x, y = _examples(x, y, tables=not network or collate is not None)
        if network:
            sample = _tried(made, x, collate)
            y, task = read_targets(y, task, tuple(sample.shape[1:]))
        else:
            y, task = read_targets(y, task or _task_of(made), None)
            if training or loss:
                raise ValueError(f"{next(iter(training), 'loss')} is a setting for torch modules")
        labels = y if task == CLASSIFICATION else None
        split = Split(len(y), labels, groups, test, validation if network else None, shuffle)
        scorer = Scorer(metric, None if labels is None else np.unique(labels))
        data = x, y, keys_of(x), collate, split, task, scorer
        if network:
            coding = coding_of(y, task, sample, loss)
            learner: Learner = NetworkLearner(*data, coding, loss or coding.default_loss)
        else:
            learner = EstimatorLearner(*data)
        learner.best  # noqa: B018 (it refuses a metric that cannot score the held-out examples)
    seeds = range(seeds) if isinstance(seeds, Integral) else dict.fromkeys(listed(seeds))
    runs = [Run(learner, model, size, seed) for size in split.sizes(sizes) for seed in seeds]
    if not runs:
        raise ValueError("a curve needs at least one size and one seed")
    if not network:  # refuse now, and not after the smaller runs
        largest = split.training(runs[-1].size, runs[-1].seed)
        keep_groups_whole(clone(made, safe=False), y[largest], split.group[largest])
    if out is None:
        curve = runner.results(runs, resources, progress).replace({None: np.nan}).infer_objects()
    else:
        table = _table(Path(out), runs, set_aside)
        runner.fill(table, runs, resources, progress=progress)
        saved = table.frame().set_index("run_id", drop=False)
        curve = saved.loc[[run.id for run in runs]].reset_index(drop=True)
    kinds = ["error"] if metric is None else ["score", "error"]
    results = [f"{part}{kind}" for kind in kinds for part in ("", "train_", "constant_")]
    first = ["train_size", "seed", *results, "repeated_share"]
    curve = curve.reindex(columns=list(dict.fromkeys([*first, *curve])))
    _warn(curve, kinds[0], network, groups is not None)
    if plot and curve.error.notna().any():
        ax = plot if isinstance(plot, Axes) else plt.figure(layout="constrained").add_subplot()
        _draw(ax, curve.dropna(subset="error"), kinds[0])
        if out is not None:
            save_beside(table.path, ax.figure.figure)
    return curve


class _Inputs(Dataset):
    """Examples without the target that each ends in."""

    def __init__(self, pairs: Any) -> None:
        self.pairs = pairs

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> Any:
        *inputs, _ = self.pairs[index]
        return inputs[0] if len(inputs) == 1 else tuple(inputs)


def _examples(x: Any, y: Any, tables: bool) -> tuple[Any, Any]:
    """Return the inputs and the targets apart."""
    if not (hasattr(x, "__len__") and hasattr(x, "__getitem__") or hasattr(x, "tocsr")):
        raise ValueError(f"a {type(x).__name__} cannot be counted and indexed, as x must")
    if y is None:
        if not isinstance(x, Dataset | list) or type(x[0]) is not tuple or len(x[0]) < 2:
            raise ValueError("give y, or as x a Dataset or a list of (input, target) pairs")
        x, y = _Inputs(x), [np.asarray(x[row][-1]).tolist() for row in range(count(x))]
    targets = y.shape[0] if hasattr(y, "shape") else len(y)
    x = indexable(one_a_row(x, targets), tables)
    if count(x) != targets or not targets:
        raise ValueError(f"x has {count(x)} examples and y has {targets}")
    return x, y


def _task_of(estimator: Any) -> str | None:
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise ValueError(f"build gave a {type(estimator).__name__}, not a module or an estimator")
    tagged = hasattr(estimator, "__sklearn_tags__")
    return _TASKS.get(get_tags(estimator).estimator_type) if tagged else None


def _tried(network: nn.Module, x: Any, collate: Collate | None) -> Tensor:
    """Return two examples' outputs, once the network has shown that it can read them all."""
    try:
        feed = Feed(network, x, collate)
        finite = feed.predictions(32).isfinite().all()
    except (RuntimeError, TypeError, IndexError, AttributeError, KeyError) as error:
        batch = "a batch" if collate is None else "what collate makes of a list of inputs"
        if collate is None and hasattr(x, "shape"):
            batch += f" of shape {(2, *x.shape[1:])}"
        hint = " (If a Dataset holds the targets too, leave y out.)" * isinstance(x, Dataset)
        raise ValueError(f"the network must turn {batch} into one tensor: {error}{hint}") from error
    if not finite:
        feed.check_finite("x")
    return feed.sample


def _table(path: Path, runs: list[Run], set_aside: bool) -> RunTable:
    """Return the curve's table, cleared of any rows too old for their model to be checked."""
    table = RunTable(path if path.suffix.lower() == ".csv" else path / "learning_curve.csv", runs)
    others = [each.row for each in table.sort_out(table.path)[1]]
    old = all(row.get("model") == _NAME and not checkable(row.get("code", "")) for row in others)
    if set_aside or old:
        table.set_aside()
    return table


def _label(curve: pd.DataFrame) -> str:
    if "metric" not in curve:
        return "error rate" if curve.task.iloc[0] == CLASSIFICATION else "mean squared error"
    name = curve.metric.iloc[0]
    return METRICS[name].label if name in METRICS else name


def _warn(curve: pd.DataFrame, column: str, network: bool, grouped: bool) -> None:
    warn = partial(warnings.warn, stacklevel=3)
    smaller = "; try a smaller learning_rate" if network else ""
    if diverged := (curve.status != "ok").sum():
        warn(f"{diverged} of {len(curve)} runs diverged{smaller}")
    last = curve[curve.train_size == curve.train_size.max()].mean(numeric_only=True)
    if last.error >= last.constant_error > 0:
        warn(
            f"at the largest size the {_label(curve)} is {last[column]:.3g}, no better than a "
            f"constant answer's {last['constant_' + column]:.3g}; if the model should do better, "
            "standardise the data, or give it other settings or a longer training"
        )
    if last.repeated_share > 0.1 and not grouped:
        warn(
            f"{last.repeated_share:.0%} of the test inputs repeat a training input; unless new "
            "data will do so too, pass groups: one for each patient, text or other source"
        )


def _draw(ax: Axes, curve: pd.DataFrame, column: str) -> None:
    draw_lines(ax, curve, "train_size", column)
    constant = curve[f"constant_{column}"].iloc[-1]
    ax.axhline(constant, color=GREY, linestyle="--", label="a constant answer")
    ax.set(xscale="log", xlabel="training examples", ylabel=f"test {_label(curve)}")
    ax.set_yscale("log" if column == "error" and curve.error.min() > 0 else "linear")
    ax.legend()
