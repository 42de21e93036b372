"""Forecasts against known laws and measured curves, and on the tables that people have."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import dummy, metrics

from lib.curves import chance_better, forecast, samples_needed
from lib.curves.metrics import METRICS
from lib.results import committed_table

SIZES = 2 ** np.arange(6, 12)


def law(size):
    return 0.05 + 2 * size**-0.5


def runs(errors=None, noise=0.03, seed=0):
    errors = np.repeat(law(SIZES) if errors is None else errors, 3)
    errors = errors * np.exp(np.random.default_rng(seed).normal(0, noise, len(errors)))
    return pd.DataFrame({"train_size": SIZES.repeat(3), "seed": [0, 1, 2] * 6, "error": errors})


def with_error(row, value):
    table = runs().astype({"error": type(value)} if not isinstance(value, str) else object)
    table.loc[row, "error"] = value
    return table


def table(sizes=(100, 200, 400, 800), **columns):
    return {"train_size": list(sizes), **columns}


def from_sklearn(*scores):
    folds = np.column_stack([scores, scores])
    return np.array([100, 200, 400, 800]), np.ones_like(folds), folds


@pytest.mark.parametrize(
    ("floor", "scale", "exponent"), [(0, 2, 0.5), (0.05, 2, 0.5), (0.1, 1, 0.3), (0, 900, 1)]
)
def test_a_clean_power_law_is_continued(floor, scale, exponent):
    curve = {"train_size": SIZES, "error": floor + scale * SIZES ** -float(exponent)}
    truth = floor + scale * 16_000**-exponent
    value, low, high = forecast(curve, 16_000)
    assert value == pytest.approx(truth, rel=0.07) and low < truth < high
    assert samples_needed(curve, truth).value == pytest.approx(16_000, rel=0.5)


@pytest.mark.parametrize("seeds", [[0], [0, 1, 2]])
def test_the_interval_holds_on_a_few_runs_of_lcdb_1(seeds):
    rows = []
    for _, curve in list(committed_table("lcdb_sample").groupby(["data_set", "learner"]))[::2]:
        largest = curve.train_size.max()
        seen = curve[curve.seed.isin(seeds) & (curve.train_size <= largest / 8)]
        truth = curve.error[curve.train_size == largest].mean()
        found = forecast(seen[["train_size", "error"]], largest, metric="error_rate")
        last = seen.groupby("train_size").error.mean().iloc[-1]
        rows.append(np.log([*found, last]) - np.log(truth))
    value, low, high, last = np.transpose(rows)
    assert abs(value).mean() < 0.65 * abs(last).mean()
    least = 0.75 if len(seeds) > 1 else 0.7  # from one run it is too narrow, as the chapter says
    assert least <= np.mean((low <= 0) & (high >= 0)) <= 0.92


@pytest.mark.parametrize("seed", range(12))
def test_the_calls_are_one_distribution_read_three_ways(seed):
    rng = np.random.default_rng(seed)
    sizes = np.cumprod(rng.integers(2, 6, rng.integers(3, 9))) * 10 ** rng.integers(0, 6)
    errors = np.exp(rng.normal(-0.2, rng.choice([0.01, 0.1, 0.5]), len(sizes)).cumsum())
    curve = table(sizes, error=errors, train_error=errors * rng.random(), test_size=10**seed)
    confidence, options = rng.choice([0.01, 0.8, 0.999]), {"metric": "error"}
    grid = np.geomspace(sizes[0], 1e7 * sizes[-1], 12)
    found = np.array([forecast(curve, size, confidence, **options) for size in grid])
    assert (np.diff(found, axis=0) <= 1e-12).all()
    assert (found[:, 1] < found[:, 0]).all() and (found[:, 0] < found[:, 2]).all()

    target = 1.001 * forecast(curve, 5 * sizes[-1], **options).value
    needed = samples_needed(curve, target, confidence, **options)
    assert needed.chance(needed.value) >= 0.5 - 1e-9
    for end, size in enumerate(needed):
        if size == math.inf:
            assert found[-1, end] > target
        else:
            assert forecast(curve, size, confidence, **options)[end] <= target * (1 + 1e-9)
            before = forecast(curve, max(size - 1, sizes[0]), confidence, **options)
            assert size == sizes[0] or before[end] > target
    high = forecast(curve, 8 * sizes[-1], 0.5, **options).high
    assert samples_needed(curve, high, **options).chance(8 * sizes[-1]) == pytest.approx(0.75)


def test_inside_the_range_the_forecast_follows_the_measurements():
    curve = runs()
    for size, mean in curve.groupby("train_size").error.mean().items():
        assert forecast(curve, size).value == pytest.approx(mean)


def test_a_target_that_is_already_met_is_told_where():
    needed = samples_needed(runs(), forecast(runs(), 300).value)
    assert needed.low < needed.value == 300 < needed.high and needed.next_size == 2048
    assert str(samples_needed(runs(), 5)) == "64 or fewer"
    with pytest.warns(UserWarning, match="perfect at the largest size"):
        assert 128 < samples_needed(runs([0.2, 0.1, 0.02, 0.01, 0, 0]), 0.05).value < 256


def test_more_confidence_or_more_noise_widens_the_interval():
    def width(noise, confidence):
        _, low, high = forecast(runs(noise=noise), 4000, confidence)
        return high / low

    assert width(0.03, 0.5) < width(0.03, 0.8) < width(0.03, 0.95)
    assert width(0.03, 0.8) < width(0.3, 0.8)


def test_a_small_test_set_widens_the_interval_by_its_binomial_noise():
    curve = table(error=[0.4, 0.25, 0.15, 0.1])
    exact, few = (forecast({**curve, "test_size": size}, 800) for size in (10**9, 100))
    widths = [np.log(found.high / found.value) for found in (exact, few)]
    draws = np.random.default_rng(0).binomial(100, 0.1, 10_000) / 10
    assert few.value == exact.value
    assert np.sqrt(widths[1] ** 2 - widths[0] ** 2) == pytest.approx(1.28 * draws.std(), rel=0.05)


def test_a_gap_to_the_training_error_promises_a_further_fall():
    curve = runs(noise=0)
    closed, wide = (curve.assign(train_error=share * curve.error) for share in (0.98, 0.3))
    assert forecast(wide, 30_000).value < forecast(closed, 30_000).value


def test_a_training_error_on_noisy_labels_does_not_flatten_the_forecast():
    curve = table(accuracy=[0.734, 0.778, 0.845, 0.908])  # an SVC, which reached 0.964 at 6,400
    noisy = curve | {"train_accuracy": [0.873, 0.838, 0.815, 0.81]}
    found = forecast(noisy, 6400, metric="accuracy")
    assert found == forecast(curve, 6400, metric="accuracy") and found.low < 0.964 < found.high


def test_a_bad_last_point_is_not_moved():
    curve = table(accuracy=[0.7, 0.8, 0.85, 0.7])
    assert forecast(curve, 800, metric="accuracy").value == pytest.approx(0.7)
    assert samples_needed(curve, score=0.73, metric="accuracy").value > 800


def test_a_perfect_score_meets_any_target():
    with pytest.warns(UserWarning, match="perfect at the largest size"):
        needed = samples_needed(table(accuracy=[0.9, 1, 1, 1]), score=0.99, metric="accuracy")
    assert needed.value == 200


def test_the_errors_units_do_not_matter():
    scaled = forecast(runs().assign(error=1e4 * runs().error), 10**4)
    assert list(scaled) == pytest.approx(1e4 * np.array(forecast(runs(), 10**4)))


@pytest.mark.parametrize("noise", [0, 0.05, 0.2])
def test_a_flat_curve_gets_an_interval_and_chances(noise):
    curves = [runs([0.3] * 6, noise, seed) for seed in range(10)]
    _, low, high = np.transpose([forecast(curve, 20_000) for curve in curves])
    assert (high > 1.1 * low).all() and np.mean((low < 0.3) & (high > 0.297)) >= 0.7
    curve = curves[0]
    needed = samples_needed(curve, 0.03)
    assert needed.value == math.inf and needed.next_size == 4 * 2048
    assert 0 < needed.chance(4096) <= needed.chance(65_536) < 0.2
    assert str(needed).startswith("unlikely (the chance is ") and "at 65,536)" in str(needed)
    assert str(pickle.loads(pickle.dumps(needed))) == str(needed)


def test_noise_about_a_level_is_seldom_refused_as_an_accuracy():
    rng, refused = np.random.default_rng(0), 0
    for count in [3, 4, 5, 6] * 25:
        try:
            forecast(table(SIZES[:count], error=0.3 * np.exp(rng.normal(0, 0.04, count))), 10**4)
        except ValueError:
            refused += 1
    assert refused <= 2


def test_an_error_that_is_known_to_rise_is_forecast():
    curve = runs(np.linspace(0.2, 0.4, 6), noise=0)
    for found in (
        forecast(curve, 10**4, metric="error"),
        forecast(curve.assign(train_error=0), 10**4),
    ):
        assert 0.2 < found.value <= 0.4 < found.high


def test_the_model_that_falls_faster_is_behind_now_and_ahead_later():
    steep, flat = table(error=[0.5, 0.38, 0.28, 0.21]), table(error=[0.24, 0.21, 0.195, 0.19])
    assert chance_better(steep, flat, 400) < 0.1 < 0.8 < chance_better(steep, flat, 6400)
    assert chance_better(flat, flat, 6400) == pytest.approx(0.5)
    ours, theirs = (  # 20 equally likely outcomes of each, from the ends of its intervals
        np.ravel([forecast(curve, 1000, confidence)[1:] for confidence in np.arange(0.05, 1, 0.1)])
        for curve in (steep, flat)
    )
    counted = (ours[:, None] < theirs).mean()
    assert chance_better(steep, flat, 1000) == pytest.approx(counted, abs=0.03)
    with pytest.raises(ValueError, match="curve measures accuracy, but rival error"):
        chance_better({**steep, "metric": "accuracy"}, flat, 6400)


@pytest.mark.parametrize("name", sorted(set(METRICS) & set(metrics.get_scorer_names())))
def test_a_metric_has_scikit_learns_best_value(name):
    class Oracle(dummy.DummyClassifier):
        def predict(self, x):
            return x

        def predict_proba(self, x):
            return np.eye(len(self.classes_))[x - 1]

    labels = np.array([1, 2, 3, 1] if "ov" in name or "top_k" in name else [1, 2, 2, 1])
    if name.endswith("_samples"):
        labels = np.eye(3, dtype=int)
    score = metrics.get_scorer(name)(Oracle().fit(labels, labels), labels, labels)
    assert METRICS[name].error(score) == pytest.approx(0, abs=1e-9)
    assert METRICS[name].higher_is_better


def test_the_answer_is_in_the_metrics_units():
    errors = np.array([0.3, 0.22, 0.17, 0.14])
    value, low, high = forecast(table(error=errors), 5000)
    for curve, metric, expected in [
        (table(AUC=1 - errors), "roc_auc", (1 - value, 1 - high, 1 - low)),
        (table(score=100 - 100 * errors), "f1", 100 - 100 * np.array([value, high, low])),
        (table(score=-errors), "neg_log_loss", (-value, -high, -low)),
        (table(val_perplexity=1 + errors), "perplexity", (1 + value, 1 + low, 1 + high)),
        (table(error=errors, score=1 - errors, metric="r2"), None, (1 - value, 1 - high, 1 - low)),
        (
            table(error=errors, score=5 - errors, metric="ours"),
            None,
            (5 - value, 5 - high, 5 - low),
        ),
        (table(error=errors, score=1 - errors, metric="r2"), "error", (value, low, high)),
    ]:
        assert list(forecast(curve, 5000, metric=metric)) == pytest.approx(expected)
        needed = samples_needed(curve, score=expected[0], metric=metric)
        assert needed.value == pytest.approx(5000, abs=1)


def test_a_positive_target_for_a_negated_loss_can_only_be_an_error():
    curve = from_sklearn(-2, -1, -0.5, -0.2)
    assert str(samples_needed(curve, 9, metric="neg_log_loss")) == "100 or fewer"


def test_negative_r2_is_not_a_negated_loss():
    curve = from_sklearn(-2, -1, -0.5, -0.2)
    assert -0.2 < forecast(curve, 3200, metric="r2").value < 0.5
    with pytest.raises(ValueError, match="may be R² or a negated loss"):
        forecast(curve, 3200)


def test_a_target_that_can_be_read_two_ways_is_refused():
    auc, per_cent = from_sklearn(0.7, 0.78, 0.83, 0.86), table(error=[30, 23, 18, 14.5])
    assert 1600 < samples_needed(auc, score=0.9, metric="roc_auc").value < 50_000
    for curve, options, message in [
        (auc, {"error": 0.9}, "pass score=0.9"),
        (auc, {"error": 0.9, "metric": "roc_auc"}, "pass score=0.9"),
        (from_sklearn(-0.2, 0.4, 0.6, 0.7), {"error": 0.9, "metric": "r2"}, "pass score=0.9"),
        (auc, {"score": 0.9}, "needs the metric's name"),
        (auc, {"score": 1, "metric": "roc_auc"}, "not perfect"),
        (auc, {"error": 0.1, "score": 0.9}, "not both"),
        (per_cent, {"error": 0.1}, "may be in per cent"),
        (per_cent, {"error": "10%", "metric": "loss"}, "as the table would"),
        (per_cent, {"error": 0.1, "metric": "error_rate"}, "with a per cent sign"),
        (table(error=["3%", "2%", "1.4%", "1%"]), {"error": 0.5}, "with a per cent sign"),
        ({**per_cent, "metric": "f1"}, {"error": 10, "metric": "r2"}, "is f1, not r2"),
        (per_cent, {"error": 10, "metric": "acuracy"}, "Did you mean accuracy"),
    ]:
        with pytest.raises(ValueError, match=message):
            samples_needed(curve, **options)
    right = samples_needed(table(error=[0.3, 0.23, 0.18, 0.145]), 0.1)
    for target in 10, "10%":
        assert samples_needed(per_cent, target, metric="error_rate") == right


def test_other_forms_of_the_table_give_the_same_forecast():
    clean = runs()
    wide = clean.error.to_numpy().reshape(6, 3)
    forms = [
        clean.rename(columns={"train_size": " Train Size", "seed": "Fold", "error": "ERROR"}),
        clean.sample(frac=1, random_state=0),
        clean.reindex(range(-2, 20)),
        clean.astype(str),
        clean.drop(columns="seed"),
        clean.set_index(["train_size", "seed"]).error,
        clean.to_dict("list"),
        pd.concat([clean, clean]),
        clean.assign(model="mlp", status="ok", hardware=[*"ab"] * 9),
        clean.assign(epochs=[300] * 9 + [20] * 9, lr=0.001),
        clean.assign(seed=["run 1", "run 2", "run 3"] * 6),
        clean.assign(train_size=[f"{size:_}".replace("_", ".") for size in clean.train_size]),
    ]
    for form in forms:
        assert list(forecast(form, 9000)) == pytest.approx(list(forecast(clean, 9000)))
    value = forecast(clean.assign(train_error=0), 9000).value
    assert forecast((SIZES, np.ones((6, 3)), 1 - wide), 9000).value == pytest.approx(value)
    timed = SIZES, np.zeros((6, 3)), -wide, wide, wide
    assert forecast(timed, 9000, metric="neg_log_loss").value == pytest.approx(-value)


@pytest.mark.parametrize(("status", "error"), [("diverged", math.nan), ("OOM", 0.9), ("✗", 0.9)])
def test_runs_that_did_not_finish_are_left_out_aloud(status, error):
    curve = with_error(16, error).assign(status="ok")
    curve.loc[16, "status"] = status
    with pytest.warns(UserWarning, match="left out 1 of 18 runs"):
        assert forecast(curve, 9000) == forecast(runs().drop(16), 9000)


OTHER = runs(seed=1)
BAD_TABLES = [
    ("at least 3 training sizes", runs()[:6]),
    ("at least 3 training sizes", runs()[:0]),
    ("at least twice", {"train_size": [100, 101, 102], "error": [0.3, 0.2, 0.1]}),
    ("error is missing in row 4", with_error(4, math.nan)),
    ("error is inf in row 4", with_error(4, math.inf)),
    ("'bad' in row 4", with_error(4, "bad")),
    ("If it diverged", with_error(16, 1e6)),
    ("start with neg_", runs(-law(SIZES))),
    ("steadily worse", runs(1 - law(SIZES), noise=0.005)),
    ("steadily worse", runs(1 - law(SIZES) / 10, noise=0)),
    ("steadily worse", runs(100 - 100 * law(SIZES), noise=0.005)),
    ("name the metric", runs().rename(columns={"error": "Accuracy"})),
    ("one column called train_size", runs().rename(columns={"train_size": "step"})),
    ("steadily worse", table(SIZES[:5], error=[0.6, 0.62, 0.63, 0.64, 0.65])),
    ("two ways", table([1.0, 2.0, 4.0, 8.0], error=[0.3, 0.2, 0.15, 0.13])),
    ("two ways", table(["1.000", "2.000", "4.000"], error=["0.3", "0.2", "0.15"])),
    ("run takes the values", runs().drop(columns="seed").assign(run=["cnn", "mlp", "mlp"] * 6)),
    ("whole number of examples", runs().assign(train_size=SIZES.repeat(3) / 2048)),
    ("perfect at every size", runs([0] * 6)),
    ("one seed has different errors", pd.concat([runs(), OTHER])),
    ("model takes the values", pd.concat([runs().assign(model="a"), OTHER.assign(model="b")])),
    ("model takes the values", runs().assign(model=["a"] * 9 + ["b"] * 9)),
    ("model takes the values", runs().assign(model=["a", None] * 9)),
    ("width takes the values", runs().rename(columns={"seed": "width"})),
    ("split takes the values", runs().assign(split=["train", "test", "test"] * 6)),
    ("scenario takes", committed_table("learning_curves").rename(columns={"test_mse": "error"})),
]


@pytest.mark.parametrize(("message", "table"), BAD_TABLES, ids=[row[0] for row in BAD_TABLES])
def test_a_bad_table_is_explained(message, table):
    for call, argument in [(forecast, 10**4), (samples_needed, 0.01)]:
        with pytest.raises(ValueError, match=message):
            call(table, argument)


@pytest.mark.parametrize("bad", [0, -1, math.nan, math.inf, None, "5", True])
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match="train_size must"):
        forecast(runs(), bad)
    with pytest.raises(ValueError, match="error must"):
        samples_needed(runs(), bad)
    with pytest.raises(ValueError, match="confidence must"):
        forecast(runs(), 5000, bad)


def test_a_file_name_is_not_a_table():
    with pytest.raises(TypeError, match="must be a DataFrame"):
        forecast("curve.csv", 5000)
