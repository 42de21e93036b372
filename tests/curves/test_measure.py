import shutil
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from scipy.special import softmax
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from torch import nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import TensorDataset

from lib.curves import forecast
from lib.curves.measure import learning_curve

RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 3))
Y = X @ [1.0, -2.0, 0.5] + 0.5 * RNG.normal(size=400)
CLASS = X.argmax(1)
YES = Y > 1
NAMES = np.array(["a", "b", "c"])[CLASS]


def curve_of(build, x=X, y=Y, sizes=(128,), seeds=1, **options):
    defaults = dict(epochs=15, learning_rate=0.2, plot=False, progress=False)
    return learning_curve(build, x, y, sizes, seeds, **defaults | options)


def fits_of(build, x=X, y=YES, sizes=(128,), seeds=1, **options):
    return learning_curve(build, x, y, sizes, seeds, **dict(plot=False, progress=False) | options)


def linear(outputs=1):
    return lambda: nn.Linear(3, outputs)


def test_a_linear_network_reaches_the_error_of_least_squares():
    curve = curve_of(linear(), sizes=[280], shuffle=False)
    design = np.column_stack([X, np.ones(400)])
    weights = np.linalg.lstsq(design[:280], Y[:280])[0]
    assert curve.error[0] == pytest.approx(np.mean((design @ weights - Y)[320:] ** 2), rel=0.1)
    assert curve.constant_error[0] == pytest.approx(np.mean((Y[320:] - Y[:280].mean()) ** 2), 1e-5)


def test_subsets_are_nested_and_test_targets_choose_nothing():
    seen = []

    class Spy(nn.Linear):
        def forward(self, x):
            if self.training:
                seen.append(set(x[:, 0].tolist()))
            return super().forward(x)

    options = dict(epochs=1, batch_size=99, shuffle=False)
    x = np.arange(400.0)[:, None] / 512
    with pytest.warns(UserWarning, match="no better than a constant"):
        curve_of(lambda: Spy(1, 1), x, Y - 30, [10, 40], 2, **options)
    small, other, large, _ = seen
    assert len(small) == 10 and small < large and small != other
    assert max(map(max, seen)) < 280 / 512
    spoilt = np.where(np.arange(400) < 320, Y, 1.2 * Y)
    a, b = (curve_of(linear(), y=y, shuffle=False) for y in (Y, spoilt))
    assert a.train_error[0] == b.train_error[0] and a.error[0] != b.error[0]


def test_classes_may_be_given_in_any_form():
    forms = [CLASS, CLASS + 1.0, NAMES, pd.Series(NAMES), np.eye(3)[CLASS], torch.tensor(CLASS)]
    errors = {curve_of(linear(3), pd.DataFrame(X), y).error[0] for y in forms}
    assert len(errors) == 1 and errors.pop() < 0.15


@pytest.mark.parametrize(
    "build, loss",
    [
        (linear(), None),
        (linear(), nn.BCEWithLogitsLoss()),
        (lambda: nn.Sequential(nn.LazyLinear(1), nn.Sigmoid(), nn.Flatten(0)), nn.BCELoss()),
    ],
)
def test_two_classes_from_one_output(build, loss):
    curve = curve_of(build, y=X[:, 0] > 0, loss=loss)
    assert curve.task[0] == "classification" and curve.error[0] < 0.1


def test_tokens():
    tokens = RNG.integers(5, size=(400, 1))
    with pytest.warns(UserWarning, match="100% of the test inputs repeat"):
        curve = curve_of(
            lambda: nn.Sequential(nn.Embedding(5, 2), nn.Flatten()), tokens, tokens % 2
        )
    assert curve.error[0] == 0


def test_a_stopped_curve_goes_on_to_the_same_result(tmp_path):
    steps, stop = [], []

    class Net(nn.Sequential):
        def __init__(self):
            super().__init__(nn.Linear(3, 8), nn.Dropout(0.1), nn.Linear(8, 1))

        def forward(self, x):
            steps.extend([1] * self.training)
            if len(steps) in stop:
                raise KeyboardInterrupt
            return super().forward(x)

    whole = curve_of(Net, seeds=2, learning_rate=0.05)
    needed = len(steps)
    stop.append(needed + 110)
    with pytest.raises(KeyboardInterrupt):
        curve_of(Net, seeds=2, learning_rate=0.05, out=tmp_path)
    stop.clear()
    steps.clear()
    again = curve_of(Net, seeds=2, learning_rate=0.05, out=tmp_path, plot=True)
    plt.close()
    pd.testing.assert_frame_equal(
        again.drop(columns=["seconds", "code"]), whole.drop(columns="seconds"), check_dtype=False
    )
    assert len(steps) < needed / 2  # less than one run
    assert (tmp_path / "learning_curve.png").exists()
    with pytest.raises(ValueError, match="other settings, such as data="):
        curve_of(Net, y=-Y, learning_rate=0.05, out=tmp_path)
    with pytest.raises(ValueError, match="change to its code"):
        curve_of(linear(), learning_rate=0.05, out=tmp_path)


def test_a_run_that_diverges_has_no_error():
    with pytest.warns(UserWarning, match="1 of 1 runs diverged"):
        assert curve_of(linear(), learning_rate=1e30).error.isna().all()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"y": Y[1:]}, "400 examples and y has 399"),
        ({"x": X * np.nan}, "x holds.*NaN"),
        ({"y": Y * np.nan}, "y holds.*NaN"),
        ({"x": pd.DataFrame({"a": ["no"] * 400})}, "x must hold only numbers"),
        ({"sizes": [281]}, "only 280 examples"),
        ({"sizes": [0.5]}, "whole number"),
        ({"test": 360}, "take 400 of the 400"),
        ({"lr": 0.1}, "unknown setting lr"),
        ({"build": nn.Linear(3, 1)}, "new network"),
        ({"build": lambda: nn.Linear(4, 1)}, r"batch of shape \(2, 3\)"),
        ({"build": linear(2), "y": CLASS}, "3 classes, but the network has 2"),
        ({"build": linear(2)}, r"shape \(400, 2\)"),
        ({"y": YES + 1}, "pass task="),
        ({"build": linear(4), "y": np.where(YES, -100, CLASS)}, "missing labels"),
        ({"y": np.where(CLASS == 0, -100, YES)}, "missing labels"),
        ({"build": linear(4), "y": [*NAMES[1:], None]}, "1 missing labels.*row 399"),
        ({"build": linear(4), "y": [*NAMES[1:].tolist(), np.nan]}, "1 missing labels"),
        ({"y": np.ma.masked_array(Y, YES)}, "missing labels"),
        ({"x": [[0.0] * (3 + row // 399) for row in range(400)]}, "give collate"),
        ({"x": iter(X)}, "counted and indexed"),
        ({"y": None}, "give y"),
        ({"y": YES, "loss": lambda o, y: F.binary_cross_entropy(o, y)}, "between 0 and 1"),
        ({"groups": [1, 2]}, "each of the 400"),
        ({"groups": [None] + [1] * 399}, "row 0 is missing"),
        ({"groups": YES}, "2 groups are too few"),
        ({"metric": "auk"}, "auk"),
        ({"metric": "accuracy"}, "accuracy cannot score.*regression"),
        ({"metric": metrics.mean_squared_error}, "make_scorer"),
        ({"metric": metrics.make_scorer(metrics.mean_squared_error)}, "greater_is_better"),
        ({"build": LinearRegression}, "epochs is a setting for torch"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        curve_of(**{"build": linear()} | options)


def test_a_curve_of_the_last_release_is_forecast_and_measured_again(tmp_path):
    file = Path(shutil.copy(Path(__file__).with_name("released_curve.csv"), tmp_path))
    old = pd.read_csv(file)
    assert forecast(old, 128).value <= old.error.iloc[-1]
    new = curve_of(linear(), sizes=old.train_size, out=file)
    assert new.error.tolist() == pytest.approx(old.error.tolist(), rel=1e-3)
    assert not set(new.code) & set(old.code)
    pd.testing.assert_frame_equal(pd.read_csv(file.with_suffix(".outdated.csv")), old)


def test_no_stored_row_passes_for_another_loss_scorer_or_estimator(tmp_path):
    def weighted(weight):
        return {"loss": partial(F.cross_entropy, weight=torch.tensor([1.0, weight]))}

    def beta(value):
        return {"metric": lambda model, x, y: metrics.fbeta_score(y, model.predict(x), beta=value)}

    for number, (call, first, second) in enumerate(
        [
            (partial(curve_of, linear(2), y=YES, epochs=1), weighted(1), weighted(30)),
            (partial(fits_of, LogisticRegression), beta(1), beta(2)),
            (fits_of, {"build": LogisticRegression(C=1)}, {"build": LogisticRegression(C=2)}),
        ]
    ):
        call = partial(call, out=tmp_path / str(number))
        pd.testing.assert_frame_equal(call(**first), call(**first))
        with pytest.raises(ValueError, match="change to its code"):
            call(**second)


def fixed(weight, *after):
    """A network whose weights training leaves as they are."""
    weight = torch.tensor(weight)
    layer = nn.Linear(3, len(weight), bias=False)
    layer.weight.data = weight
    return {
        "build": lambda: nn.Sequential(layer, *after),
        "learning_rate": 1e-12,
        "epochs": 1,
        "shuffle": False,
    }


SLOPE = [[0.2, -0.3, 0.0]]
LOGIT = (X @ SLOPE[0])[320:]


@pytest.mark.parametrize(
    "y, loss, after, cut",
    [
        (YES, None, [], 0.5),
        (YES, partial(F.binary_cross_entropy_with_logits), [], 0),
        (YES, lambda o, y: F.binary_cross_entropy_with_logits(o, y), [], 0),
        (YES, nn.BCEWithLogitsLoss(pos_weight=torch.tensor(2.0)), [], 0),
        (YES, lambda o, y: F.binary_cross_entropy(o, y), [nn.Sigmoid()], 0),
        (YES, nn.SoftMarginLoss(), [], 0),
        (2 * YES - 1, None, [], 0.5),
        (2 * YES - 1, nn.MSELoss(), [], 0),
        (2 * YES - 1, nn.BCEWithLogitsLoss(), [], 0),
        (2 * YES - 1, lambda o, y: (1 - o * y).relu().mean(), [], 0),
    ],
)
@pytest.mark.filterwarnings("ignore:at the largest size")
def test_one_output_is_cut_where_its_loss_means(y, loss, after, cut):
    curve = curve_of(y=y, loss=loss, **fixed(SLOPE, *after))
    assert curve.error[0] == pytest.approx(np.mean((cut < LOGIT) != YES[320:]))
    assert (
        curve_of(y=y, loss=loss, build=lambda: nn.Sequential(nn.Linear(3, 1), *after)).error[0]
        < 0.2
    )


@pytest.mark.parametrize(
    "y, weight, metric, oracle",
    [
        (YES, SLOPE, "roc_auc", lambda y, o: metrics.roc_auc_score(y, o[:, 0])),
        (
            YES,
            [[0.0] * 3, *SLOPE],
            "average_precision",
            lambda y, o: metrics.average_precision_score(y, o[:, 1]),
        ),
        (
            NAMES,
            np.eye(3).tolist(),
            "neg_log_loss",
            lambda y, o: -metrics.log_loss(y, softmax(o, 1)),
        ),
        (
            X > 0.3,
            np.eye(3).tolist(),
            "f1_macro",
            lambda y, o: metrics.f1_score(y, o > 0.5, average="macro"),
        ),
        (X[:, ::2] + Y[:, None] > 0, np.eye(3)[:2].tolist(), "roc_auc", metrics.roc_auc_score),
        (Y, SLOPE, metrics.get_scorer("r2"), metrics.r2_score),
        (
            YES,
            SLOPE,
            metrics.make_scorer(metrics.fbeta_score, beta=2),
            lambda y, o: metrics.fbeta_score(y, o > 0.5, beta=2),
        ),
        (
            Y,
            SLOPE,
            lambda m, x, y: 1 - np.mean(x[:, 0] ** 2 * (m.predict(x) - y) ** 2),
            lambda y, o: 1 - np.mean(X[320:, 0] ** 2 * (o[:, 0] - y) ** 2),
        ),
    ],
)
def test_a_network_is_scored_as_scikit_learn_would(y, weight, metric, oracle):
    curve = curve_of(y=y, metric=metric, **fixed(weight))
    assert curve.score[0] == pytest.approx(oracle(y[320:], X[320:] @ np.transpose(weight)), 1e-4)
    best = 0 if metric == "neg_log_loss" else 1
    assert curve.score[0] + curve.error[0] == pytest.approx(best, abs=1e-4)


def test_several_labels_are_scored_by_the_share_that_is_wrong():
    curve = curve_of(y=X > 0, **fixed(np.eye(3).tolist()))
    assert curve.error[0] == pytest.approx(metrics.hamming_loss(X[320:] > 0, X[320:] > 0.5), 1e-5)


def test_a_pipeline_on_a_table_with_text_scores_as_it_does_by_hand():
    table = pd.DataFrame(
        {"kind": NAMES, "amount": np.where(CLASS, X[:, 1], 0) + X[:, 2]}, index=np.arange(400)[::-1]
    )
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, LogisticRegression())
    curve = fits_of(pipeline, table, sizes=[320], shuffle=False, metric="roc_auc", plot=True)
    assert plt.gca().get_ylabel() == "test AUC" and not hasattr(pipeline[-1], "coef_")
    plt.close()
    answers = pipeline.fit(table[:320], YES[:320]).predict_proba(table[320:])[:, 1]
    assert curve.score[0] == pytest.approx(metrics.roc_auc_score(YES[320:], answers), 1e-4)
    assert curve.metric[0] == "roc_auc" and curve.constant_score[0] == 0.5


def test_an_estimator_is_seeded_by_its_run_and_not_by_the_caller():
    before = np.random.get_state()[1].copy()
    a, b = (fits_of(lambda: RandomForestClassifier(3), sizes=[320], seeds=3) for _ in range(2))
    assert a.error.equals(b.error) and a.error.nunique() > 1
    assert np.array_equal(np.random.get_state()[1], before)


def recorder():
    """Return a model with only fit and predict, and the rows that it is fitted and scored on."""
    fitted, scored = [], []

    class Recorder:
        def fit(self, x, y):
            fitted.append(x[:, 0])

        def predict(self, x):
            scored.append(x[:, 0])
            return x[:, 1]

    return Recorder, fitted, scored


def test_a_rare_class_is_in_every_part_in_proportion():
    rare = np.arange(400) % 20 == 0
    build, fitted, scored = recorder()
    fits_of(build, np.column_stack([np.arange(400), rare]), rare, [20, 100], 5, metric="f1")
    assert [rare[rows].sum() for rows in fitted] == [1] * 5 + [5] * 5 and rare[scored[0]].sum() == 4


@pytest.mark.parametrize("seed", range(4))
def test_groups_stay_whole_and_subsets_grow(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(60, size=400)
    build, fitted, scored = recorder()
    x = np.column_stack([np.arange(400), YES])
    curve = fits_of(build, x, sizes=[40, 200], seeds=2, groups=groups.astype(str), shuffle=seed > 0)
    for rows in [*fitted, scored[0]]:
        assert np.isin(groups, groups[rows]).sum() == len(rows)
    small, other, large, _ = map(set, fitted)
    assert small < large and small != other and not large & set(scored[0])
    assert curve.train_rows.tolist() == list(map(len, fitted))
    assert (curve.train_rows - curve.train_size).abs().max() <= np.bincount(groups).max() / 2


def test_early_stopping_sees_only_new_groups():
    seen = {True: set(), False: []}

    class Spy(nn.Linear):
        def forward(self, x):
            groups = set(x[:, 0].tolist())
            seen[True].update(groups) if self.training else seen[False].append(groups)
            return super().forward(x)

    groups = np.arange(400) // 10
    curve_of(
        lambda: Spy(2, 1), np.column_stack([groups, Y * 30]), Y * 30, [280], groups=groups, epochs=3
    )
    *_, validation, _, test, _, _, _ = seen[False]
    assert (
        len(seen[True] | validation | test) == len(seen[True]) + len(validation) + len(test) == 40
    )


@pytest.mark.parametrize(
    "model, rows, cure",
    [
        (MLPClassifier(early_stopping=True), 400, "early_stopping=False"),
        (make_pipeline(GradientBoostingClassifier(n_iter_no_change=2)), 400, "r__n_iter_no_change"),
        (HistGradientBoostingClassifier(), 13_000, "early_stopping=False"),
        (GridSearchCV(LogisticRegression(), {"C": [1]}), 400, "cv=GroupKFold"),
    ],
)
def test_an_estimator_may_not_split_groups_itself(model, rows, cure):
    x, y = np.resize(X, (rows, 3)), np.resize(YES, rows)
    with pytest.raises(ValueError, match=f"^the model's own .* would split groups: set .*{cure}"):
        fits_of(model, x, y, None, groups=np.arange(rows) // 4)


def test_early_stopping_is_left_alone_if_it_is_off_or_splits_no_group():
    for stops, groups in [("auto", np.arange(400) // 4), (True, np.arange(400)), (True, None)]:
        model = HistGradientBoostingClassifier(max_iter=9, early_stopping=stops)
        assert fits_of(model, groups=groups).error[0] < 0.3


@pytest.mark.parametrize("wrap", [lambda search: search, make_pipeline])
def test_a_search_holds_out_whole_groups(wrap):
    groups, held = np.arange(400) // 4, []

    def scorer(model, x, y):
        held.append(x[:, 3].astype(int))
        return 0

    search = GridSearchCV(KNeighborsClassifier(), {"p": [2]}, cv=GroupKFold(3), scoring=scorer)
    with warnings.catch_warnings(action="ignore"):
        fits_of(wrap(search), np.column_stack([X, groups]), groups=groups)
    assert len(held) == 3 and all(set(np.bincount(part)) == {0, 4} for part in held)


def test_repeated_rows_flatter_a_model_unless_they_are_grouped():
    groups = np.arange(40).repeat(15)
    data = (
        KNeighborsClassifier(1),
        X[groups],
        np.random.default_rng(1).integers(2, size=40)[groups],
        [400],
    )
    with pytest.warns(UserWarning, match="pass groups"):
        leaky = fits_of(*data)
    search = GridSearchCV(data[0], {"p": [2]}, cv=GroupKFold(2))
    with warnings.catch_warnings(action="ignore"):
        honest = fits_of(search, *data[1:], groups=groups)
    assert (leaky.error[0], leaky.repeated_share[0]) == (0, 1)
    assert honest.error[0] >= 0.25 and honest.repeated_share[0] == 0 and honest.train_size[0] == 405


def test_pretrained_weights_are_never_trained():
    pretrained = nn.Linear(3, 1).state_dict()
    before = {name: value.clone() for name, value in pretrained.items()}

    def build(assign):
        network = nn.Linear(3, 1)
        network.load_state_dict(pretrained, assign=assign)
        return network

    shared, copied = (curve_of(partial(build, x), seeds=2, epochs=2) for x in (True, False))
    assert shared.error.equals(copied.error)
    torch.testing.assert_close(pretrained, before, rtol=0, atol=0)


class Joined(nn.Linear):
    def forward(self, left, right):
        return super().forward(torch.cat([left, right], 1))


def as_path(row):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, dict(enumerate(row)), "value")
    return graph


def test_every_form_of_data_gives_one_curve(tmp_path):
    x, y = torch.tensor(X), torch.tensor(Y)
    padded = [torch.cat([row, row.new_zeros(extra)]) for row, extra in zip(x, CLASS)]
    forms = [
        {"x": scipy.sparse.coo_array(X)},
        {"x": TensorDataset(x, y), "y": None},
        {"x": TensorDataset(x[:, :1], x[:, 1:], y), "y": None, "build": lambda: Joined(3, 1)},
        {"x": {"left": X[:, :1], "right": pd.DataFrame(X[:, 1:])}, "build": lambda: Joined(3, 1)},
        {"x": tuple(padded), "collate": lambda rows: pad_sequence(rows, batch_first=True)[:, :3]},
        {
            "x": list(map(as_path, X)),
            "collate": lambda graphs: np.array([[v for _, v in g.nodes("value")] for g in graphs]),
        },
    ]
    wanted = curve_of(linear(), epochs=2).error[0]
    for form in forms:
        assert curve_of(**{"build": linear(), "epochs": 2} | form).error[0] == wanted
    for _ in range(2):  # reading a graph fills its caches, but it stays the same graph
        assert curve_of(linear(), epochs=2, out=tmp_path, **forms[-1]).error[0] == wanted


@pytest.mark.filterwarnings("ignore:at the largest size")
def test_images_are_converted_a_batch_at_a_time():
    images, largest = RNG.integers(256, size=(4000, 32, 32), dtype=np.uint8), []

    class Net(nn.Linear):
        def forward(self, x):
            largest.append(x.nbytes)
            x /= 255
            return super().forward(x.flatten(1))

    before = images.copy()
    tracemalloc.start()
    curve_of(lambda: Net(1024, 1), images, images[:, 0, 0] > 99, [2800], epochs=1, batch_size=128)
    peak = tracemalloc.get_traced_memory()[1]  # of NumPy's memory; torch's is in the batches
    tracemalloc.stop()
    assert peak + max(largest) < images.nbytes * 0.75 and np.array_equal(images, before)


def test_a_saved_curve_gives_the_runs_that_are_asked_for(tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 2))
    measure = partial(learning_curve, Ridge, x, x[:, 0] ** 2, plot=False, progress=False)
    measure([20, 40, 80], 2, out=tmp_path)
    for sizes, seeds in ([80], 2), ([20, 40, 80], 1), ([40], [1, 0]):
        saved, fresh = measure(sizes, seeds, out=tmp_path), measure(sizes, seeds)
        columns = ["train_size", "seed", "error"]
        pd.testing.assert_frame_equal(saved[columns], fresh[columns])
