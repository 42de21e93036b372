"""`python -m lib forecast` reads tables as people save them. The planner's test shares them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from lib.curves import samples_needed
from lib.curves.report import report

SHEETS = json.loads(Path(__file__).with_name("sheets.json").read_text(encoding="utf-8"))
CURVE = {"train_size": [1000, 2000, 4000, 8000], "error": [0.295, 0.22, 0.17, 0.14]}


def answer(text, metric="accuracy", target="88%", decimal=None):
    return report(text, metric, target, None, 0.8, decimal)


@pytest.mark.filterwarnings("ignore:left out")
@pytest.mark.parametrize("name", SHEETS["same"])
def test_each_way_to_save_a_table_gives_one_answer(name):
    assert f"for 88%: {samples_needed(CURVE, 0.12)}\n" in answer(SHEETS["same"][name])


@pytest.mark.parametrize("message", SHEETS["refused"])
def test_a_doubtful_table_is_explained(message):
    with pytest.raises(ValueError, match=message):
        answer(SHEETS["refused"][message])


def test_the_decimal_mark_settles_only_what_the_table_leaves_open():
    text = "n\tloss\n100\t3,214\n200\t2,871\n400\t2,655\n"
    with pytest.raises(ValueError, match="two ways: 2655 or 2.655"):
        answer(text, "loss", None)
    assert "loss is 2.655\n" in answer(text, "loss", None, ",")
    assert "loss is 2655\n" in answer(text, "loss", None, ".")
    assert "loss is 2.655\n" in answer(text.replace(",", ".").replace("\t", ","), "loss", None)
    with pytest.raises(ValueError, match="target 2,500 can be read two ways"):
        answer(text.replace("2,655", "2,6"), "loss", "2,500")


def test_a_target_is_not_read_against_its_table():
    german = "n;rmse\n1.000;52.345,5\n2.000;41.123\n4.000;35.011\n"
    with pytest.raises(ValueError, match="target 41.123 can be read two ways"):
        answer(german, "rmse", "41.123")
    assert "for 41.123: 2,000 (" in answer(german, "rmse", "41.123", ",")
    headed = "n,error (%)\n1000,29.5\n2000,22\n4000,17\n8000,14\n"
    for target in "12", "12%":
        assert f": {samples_needed(CURVE, 0.12)}\n" in answer(headed, "error", target)
    with pytest.raises(ValueError, match="with a per cent sign"):
        answer(headed, "error", "0.12")


def test_commas_between_thousands_in_both_columns():
    text = "1,000\t4,701\n2,000\t3,800\n4,000\t3,100"
    assert "RMSE is 3100\n" in answer(text, "rmse", None)


def test_sizes_in_millions_are_whole():
    text = "n,loss\n1.024M,3.123\n4.1M,2.654\n8.2M,2.321\n"
    assert "from 1,024,000 to 8,200,000, where the loss is 2.321\n" in answer(text, "loss", None)


def test_the_command_answers_without_torch(tmp_path):
    (tmp_path / "runs.csv").write_text(SHEETS["same"]["a failed run"], encoding="utf-8-sig")
    command = [sys.executable, "-X", "importtime", "-m", "lib", "forecast", tmp_path / "runs.csv"]
    done = subprocess.run(
        [*command, "--metric", "accuracy", "--target", "0,88"], capture_output=True, text=True
    )
    assert f"for 0,88: {samples_needed(CURVE, 0.12)}\n" in done.stdout
    assert "warning: left out 1 of 5 runs" in done.stderr
    assert "pandas" in done.stderr and "torch" not in done.stderr
