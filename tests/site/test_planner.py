"""The planner page gives the answers of `lib.curves`, and explains bad entries."""

import json
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

from lib.curves import forecast, samples_needed
from lib.curves.metrics import named

SHEETS = json.loads((Path(__file__).parents[1] / "curves/sheets.json").read_text(encoding="utf-8"))
CURVE = {"train_size": [1000, 2000, 4000, 8000], "error": [0.295, 0.22, 0.17, 0.14]}
GOOD = {"metric": "accuracy", "target": "88%", "confidence": "0.8", "decimal": ""}
ENTER = """entries => {
    const element = (name) => document.getElementById("planner-" + name);
    for (const [name, value] of Object.entries(entries)) element(name).value = value;
    element("form").dispatchEvent(new Event("input"));
    const shown = [...element("answer").querySelectorAll("[data-value]")];
    const values = shown.map((one) => one.dataset.value);
    return [element("error").textContent, element("answer").hidden, values];
}"""


@pytest.fixture(scope="module")
def page(visit):
    with visit("book/planner.html", width=390) as page:
        yield page
        assert not page.errors and not page.outside


def enter(page, table, **entries):
    """Fill in the form. Return the page's complaint, and its unrounded numbers if it shows any."""
    problem, hidden, values = page.evaluate(ENTER, GOOD | {"table": table} | entries)
    return problem, None if hidden else [float(x) for x in ",".join(values).split(",")]


def library(curve, target, metric, confidence=0.8):
    needed = samples_needed(curve, None, confidence, score=target, metric=metric)
    sizes = max(curve["train_size"]) * np.array([2, 8, 32])
    rows = [(n, forecast(curve, n, metric=metric).value, needed.chance(n)) for n in sizes]
    return [*needed, needed.next_size, *np.ravel(rows)]


@pytest.mark.parametrize("seed", range(18))
def test_the_page_agrees_with_the_library(page, seed):
    rng = np.random.default_rng(seed)
    metric = named(["accuracy", "r2", "loss", "error_rate", "perplexity", "neg_log_loss"][seed % 6])
    sizes = np.cumprod(rng.uniform(1.5, 3, rng.integers(3, 10))) * 10 ** rng.uniform(1, 6)
    runs = rng.choice([1, 3])
    means = 0.5 * np.exp(-np.cumsum(rng.uniform(-0.03, 0.3, len(sizes))))
    errors = means.repeat(runs) * rng.uniform(0.95, 1.05, runs * len(sizes))
    curve = pd.DataFrame({"train_size": sizes.astype(int).repeat(runs), "error": errors})
    extras = {"train_error": errors * rng.random(), "constant_error": 0.6, "test_size": 500}
    curve = curve.assign(**{name: extras[name] for name in extras if rng.random() < 0.5})
    if seed >= 12:
        curve = curve.rename(columns=lambda name: name.replace("error", "score"))
        scores = curve.columns[curve.columns.str.endswith("score")]
        curve[scores] = metric.score(curve[scores])
    target = float(metric.score(means[-1] * rng.choice([0.2, 0.7, 0.9, 1.3])))
    confidence = rng.choice([0.5, 0.8, 0.95])
    entries = {"metric": metric.name, "target": str(target), "confidence": str(confidence)}
    problem, shown = enter(page, curve.to_csv(), **entries)
    assert not problem
    assert shown == pytest.approx(library(curve, target, metric.name, confidence), rel=1e-6)


@pytest.mark.parametrize("name", SHEETS["same"])
def test_each_way_to_save_a_table_gives_one_answer(page, name):
    _, shown = enter(page, SHEETS["same"][name])
    assert shown[:3] == list(samples_needed(CURVE, 0.12))


@pytest.mark.parametrize("message", SHEETS["refused"])
def test_a_doubtful_table_is_explained(page, message):
    problem, shown = enter(page, SHEETS["refused"][message])
    assert message in problem.lower() and shown is None


@pytest.mark.parametrize(
    ("target", "metric", "message"),
    [
        ("", "error_rate", "a number"),
        ("0", "error_rate", "not perfect"),
        ("0.1", "error_rate", "with a per cent sign"),
        ("10%", "loss", "as the table would"),
    ],
)
def test_a_bad_target_is_marked(page, target, metric, message):
    problem, _ = enter(page, "100 30\n200 20\n400 15", target=target, metric=metric)
    assert message in problem and page.get_attribute("#planner-target", "aria-invalid")


def test_a_perfect_score_is_not_changed_in_silence(page):
    enter(page, "100 0.8\n200 0.99\n400 1")
    assert "A perfect score shows only" in page.inner_text("#planner-read")
    assert enter(page, "100 0.9\n200 1\n400 1", target="0.99")[1][0] == 200


def test_a_target_is_not_read_against_its_table(page):
    german = "n;rmse\n1.000;52.345,5\n2.000;41.123\n4.000;35.011\n"
    assert "two ways" in enter(page, german, metric="rmse", target="41.123")[0]
    assert enter(page, german, metric="rmse", target="41.123", decimal=",")[1][0] == 2000
    headed = "n,error (%)\n1000,29.5\n2000,22\n4000,17\n8000,14\n"
    _, shown = enter(page, headed, metric="error", target="12%")
    assert shown[:3] == list(samples_needed(CURVE, 0.12))
    assert "with a per cent sign" in enter(page, headed, metric="error", target="0.12")[0]


def test_a_link_carries_the_entries_and_pasted_text_stays_text(page):
    _, shown = enter(page, SHEETS["same"]["tabs and no header"], confidence="0.5")
    link = page.get_attribute("#planner-link", "href")
    markup = "n,accuracy\n100,0.7\n200,0.8\n400,0.85\n800,<img src=x id=pasted>"
    page.goto("book/planner.html#" + urlencode(GOOD | {"table": markup}))
    page.wait_for_selector("#planner-error:has-text('<img src=x id=pasted>')")
    assert page.locator("#pasted").count() == 0
    page.goto("book/planner.html" + link)
    page.reload()
    assert page.get_attribute("#planner-interval", "data-value") == "{:.0f},{:.0f}".format(
        *shown[1:]
    )


def test_the_plot_is_drawn_again_when_its_width_changes(page):
    enter(page, SHEETS["same"]["commas"])
    for width in "260px", "":
        page.evaluate("width => document.getElementById('planner-form').style.width = width", width)
        page.wait_for_function("""() => {
            const plot = document.getElementById("planner-plot");
            return plot.viewBox.baseVal.width === Math.max(plot.clientWidth, 240);
        }""")


def test_the_keyboard_reaches_every_entry_and_a_phone_shows_the_plot(page):
    enter(page, SHEETS["same"]["commas"])
    page.focus("#planner-table")
    for name in "metric", "target", "confidence", "decimal", "link":
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.id") == f"planner-{name}"
    page.press("#planner-target", "Enter")
    assert page.locator("#planner-plot circle").count() == 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
