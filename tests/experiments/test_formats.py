"""What a released version stored still opens, and does not pass for another model's."""

import runpy
import shutil
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from torch import nn

from lib.experiments import load_model, merge, run

STORED = Path(__file__).with_name("format_2")
OLD = pd.read_csv(STORED / "kept.csv", dtype={"run_id": str, "vertices": str})
QUICKLY = {"jobs": 1, "progress": False}


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(STORED, tmp_path / "out")


def study(activation=nn.ReLU):
    module = runpy.run_path(STORED / "kept.py")
    module["weighted"].__globals__["ACTIVATION"] = activation
    return module["study"]


def test_every_row_opens_and_says_whether_it_can_be_checked(tmp_path):
    table = merge(study(), "quick", tmp_path, [STORED / "kept.csv"]).set_index("run_id")
    table = table.loc[OLD.run_id].reset_index()[OLD.columns]
    assert list(table.status) == ["unchecked" if own else "ok" for own in OLD.code.notna()]
    pd.testing.assert_frame_equal(table.drop(columns="status"), OLD.drop(columns="status"))


@pytest.mark.parametrize("name", OLD.run_id[OLD.model == "rows"])
def test_kept_weights_load_into_their_own_code_only(name, out):
    assert load_model(study(), name, out).predict([nx.path_graph(6)]).shape == (1,)
    with pytest.raises(ValueError, match="before a change to its code"):
        load_model(study(nn.Tanh), name, out)


@pytest.mark.parametrize("activation", [nn.ReLU, nn.Tanh])
def test_unchecked_rows_are_done_again_and_kept(activation, out):
    first = {"scenario": "sparse", "model": "rows", "seed": 0}
    row = run(study(activation), "quick", out, only=first, **QUICKLY).iloc[0]
    assert row.status == "ok" and row.run_id == OLD.run_id[0]
    assert (row.test_mse == pytest.approx(OLD.test_mse[0], rel=1e-3)) == (activation is nn.ReLU)
    assert list(pd.read_csv(out / "kept.outdated.csv").test_mse) == [OLD.test_mse[0]]
    assert isinstance(load_model(study(activation), row, out).network.each[1], activation)


def test_a_seed_that_shared_its_graphs_stays_beside_the_run_that_replaces_it(out):
    table = run(study(), "quick", out, only={"scenario": "sparse", "model": "mean"}, **QUICKLY)
    rows = table.query("scenario == 'sparse' and model == 'mean' and seed == 1")
    assert list(rows.further_graphs.fillna(0)) == [300, 0]
    summary = study().experiment().chart.summary(table[table.status == "ok"])
    assert summary.loc["sparse", "mean"].item() == pytest.approx(
        (OLD.test_mse[2] + rows.test_mse.iloc[0]) / 2
    )
