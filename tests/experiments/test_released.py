"""Every run that a release planned is still known, so that its rows open."""

from pathlib import Path

import pytest

from lib.experiments import merge, plan
from lib.experiments.catalogue import EXPERIMENTS
from lib.runs import sheets

# A line for each plan of the release 6c787e9, which holds those of 713ccc5: the experiment, the
# profile, and the first six digits of each run's id.
LINES = (Path(__file__).parent / "retired/run_ids.txt").read_text().splitlines()
RELEASED = {(name, profile): set(ids) for name, profile, *ids in map(str.split, LINES)}


@pytest.mark.parametrize(("name", "profile"), RELEASED)
def test_every_released_run_is_still_known(name, profile):
    runs = EXPERIMENTS[name].plan(profile) + EXPERIMENTS[name].retired(profile)
    assert RELEASED[name, profile] <= {run.id[:6] for run in runs}


def test_the_paper_profile_sums_and_keeps_its_old_rows_apart(tmp_path):
    assert set(plan("reasoning", "paper", only={"model": ["gnn1"]}).pooling) == {"true_sum"}
    experiment = EXPERIMENTS["reasoning"]
    old = experiment.retired("paper")[0]
    rows = [
        run.settings
        | dict.fromkeys(run.problem.measures(run), x)
        | dict(status="ok", run_id=run.id)
        for run, x in [(old, 0.25), (old.replace(pooling="true_sum"), 0.75)]
    ]
    sheets.write(tmp_path / "old.csv", sheets.Sheet(rows))
    table = merge("reasoning", "paper", tmp_path, [tmp_path / "old.csv"])
    assert list(experiment.chart.summary(table).iloc[:, 0]) == [0.75, 0.25]
