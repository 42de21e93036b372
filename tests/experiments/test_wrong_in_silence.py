"""Studies and tables that once gave a wrong result, or lost something, without a word."""

import csv
import importlib
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from lib.experiments import Model, Problem, Study, book_model, load_model, merge, run

MODULE = """
from torch import nn

SHIFT = {}

class Shifted(nn.Linear):
    def __init__(self):
        super().__init__(324, 1)

    def forward(self, x):
        return 0 * super().forward(x) + SHIFT
"""


def quick(study, out, **options):
    return run(study, "quick", out, **{"jobs": 1, "progress": False} | options)


def line(Width=1):
    return nn.Linear(324, 1)


def weighted(n, seed):
    graph, rng = nx.cycle_graph(n), np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {edge: rng.uniform(0.5, 2) for edge in graph.edges}, "weight")
    return graph


def total_weight(graph):
    return graph.size("weight")


def test_workers_run_the_code_that_the_caller_has(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "edited", raising=False)

    def errors(folder, jobs):
        model = Model("m", sys.modules["edited"].Shifted, layout="rows")
        study = Study("s", ["sparse"], [model], [20], [0, 1])
        return list(quick(study, tmp_path / folder, jobs=jobs).test_mse)

    (tmp_path / "edited.py").write_text(MODULE.format(0))
    module = importlib.import_module("edited")
    before = errors("before", 2)
    (tmp_path / "edited.py").write_text(MODULE.format(10))
    importlib.reload(module)
    module.SHIFT += 1  # so that neither old workers nor the file have this code
    assert errors("after", 2) == errors("here", 1) != before


def test_a_run_that_raises_is_named_and_the_others_finish(tmp_path):
    class Fragile(nn.Linear):
        def forward(self, x):
            if len(x) == 33:
                raise KeyError("no batch of 33")
            return super().forward(x)

    model = Model("fragile", lambda: Fragile(324, 1), layout="rows")
    with pytest.raises(ValueError, match="(?s)1 of 4.*fragile on sparse, size 33, seed 0.*of 33"):
        quick(Study("s", ["sparse"], [model, "mean"], [33, 40], [0]), tmp_path)
    assert len(pd.read_csv(tmp_path / "s.csv")) == 3


def test_shared_weights_are_not_trained(tmp_path):
    layer = nn.Linear(324, 1)
    before = layer.weight.clone()
    quick(Study("s", ["sparse"], [Model("m", lambda: layer, layout="rows")], [64], [0]), tmp_path)
    assert torch.equal(layer.weight, before)


def test_any_name_stays_a_name(tmp_path):
    names = ["64,32", "nan", "=1+1", "007", "-x", "@home", "TRUE", "1,000", "'quoted"]
    models = [Model(name, line, {"Width": 2}, layout="rows", epochs=1) for name in names]
    study = Study("s", [Problem("=2", "sparse")], models, [20], [0])
    table = quick(study, tmp_path)
    assert list(table.model) == names and set(table.scenario) == {"=2"} and set(table.Width) == {2}
    pd.testing.assert_frame_equal(quick(study, tmp_path), table)
    for row in csv.DictReader((tmp_path / "s.csv").read_text().splitlines()):
        assert not (row["model"].startswith(tuple("=+-@")) or row["scenario"].startswith("="))


def test_a_readers_title_notes_and_files_are_kept(tmp_path):
    for name in "s.png", "s.lock", "s.partial":
        (tmp_path / name).write_text("mine")
    quick(Study("s", ["sparse"], ["mean"], [20, 30], [0]), tmp_path)
    header, first, second = (tmp_path / "s.csv").read_text().splitlines()
    lines = ["My run_id list, May", f"{header},Remark", f"{first},odd,why?", second, "Ask, first"]
    (tmp_path / "s.csv").write_text("\n".join(lines))
    table = quick(Study("s", ["sparse"], ["mean"], [20, 30, 40], [0]), tmp_path)
    title, *_, note = (text := (tmp_path / "s.csv").read_text()).splitlines()
    assert (title, note, table.Remark[0], len(table)) == (lines[0], lines[-1], "odd", 3)
    assert "why?" in text
    assert {(tmp_path / x).read_text() for x in ["s.png", "s.lock", "s.partial"]} == {"mine"}
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["s-2.png", "s.png"]


def test_two_results_for_one_run_are_not_merged(tmp_path):
    study = Study("s", ["sparse"], ["mean"], [20], [0])
    quick(study, tmp_path / "a").assign(test_mse=9.0).to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(ValueError, match=r"s.csv and .*b.csv hold two results for mean on sparse"):
        merge(study, "quick", tmp_path / "c", [tmp_path / "a/s.csv", tmp_path / "b.csv"])
    with pytest.raises(ValueError, match="two results"):
        merge(study, "quick", tmp_path / "a", [tmp_path / "b.csv"])
    assert not (tmp_path / "c").exists()


@pytest.mark.parametrize("size", [500, 700])
def test_no_two_seeds_share_a_training_graph(size):
    runs = Study("s", ["medium"], ["mean"], [size]).experiment().plan("quick")
    graphs = [a.tobytes() for each in runs for a in each.problem.data(each).train.adjacency]
    assert len(set(graphs)) == 3 * size


@pytest.mark.parametrize("layout", ["rows", "sequence"])
def test_a_target_can_be_learned_from_the_edges_weights(layout, tmp_path):
    problem = Problem("total", weighted, total_weight, vertices=[5])
    model = Model("m", lambda: nn.Linear(25, 1), layout=layout, epochs=40, learning_rate=0.1)
    study = Study("s", [problem], [model, "linear", "mean"], [256], [0])
    table = quick(study, tmp_path, keep_weights=True)
    network, linear, mean = table.test_mse
    assert network < mean / 4 and linear < 1e-9
    graphs = [weighted(5, seed) for seed in range(50)]
    answers = load_model(study, table.iloc[0], tmp_path).predict(graphs)
    assert np.mean((answers - [total_weight(graph) for graph in graphs]) ** 2) < mean / 4


def test_a_model_that_reads_no_weights_is_refused_only_where_they_matter(tmp_path):
    pair = book_model("pair", width=2, depth=0, epochs=1)
    with pytest.raises(ValueError, match="weights, which pair does not read"):
        quick(Study("s", [Problem("p", weighted, total_weight)], [pair], [20], [0]), tmp_path)
    table = quick(Study("s", [Problem("p", weighted, len)], [pair], [20], [0]), tmp_path)
    assert list(table.status) == ["ok"]


@pytest.mark.parametrize("scale, shift", [(1e-6, 0), (1, 1e9), (1e6, 0)])
def test_the_units_of_a_target_do_not_matter(scale, shift, tmp_path):
    plain = Problem("plain", "sparse", nx.number_of_edges)
    other = Problem("other", "sparse", lambda graph: graph.number_of_edges() * scale + shift)
    models = [Model("m", line, layout="rows", epochs=10, learning_rate=0.01), "mean"]
    errors = quick(Study("s", [plain, other], models, [256], [0]), tmp_path).test_mse.to_numpy()
    assert errors[2:] / scale**2 == pytest.approx(errors[:2], rel=1e-3)
    assert errors[0] < errors[1]


def test_the_units_of_weights_do_not_matter_to_the_books_networks(tmp_path):
    def in_units(unit):
        def family(n, seed):
            return nx.from_numpy_array(unit * nx.to_numpy_array(weighted(n, seed)))

        return Problem(f"in {unit}", family, lambda graph: total_weight(graph) / unit, vertices=[5])

    problems = [in_units(unit) for unit in (1, 1e4, 1e-6)]
    table = quick(Study("s", problems, [book_model("gnn", epochs=10)], [200], [0]), tmp_path)
    assert list(table.test_mse) == pytest.approx([table.test_mse[0]] * 3, rel=0.02)
    assert table.test_mse[0] < 5 * 1.5**2 / 12 / 4  # a quarter of the target's variance


def test_a_family_may_change_one_graph_again_and_again(tmp_path):
    graph = nx.Graph()

    def reused(n, seed):
        graph.update(weighted(n, seed))
        return graph

    problems = [Problem(f.__name__, f, total_weight, vertices=[5]) for f in (weighted, reused)]
    table = quick(Study("s", problems, ["mean"], [50], [0]), tmp_path)
    assert table.train_mse[0] == table.train_mse[1] > 0.1


def test_a_size_that_would_meet_only_the_smallest_graphs_is_refused(tmp_path):
    problem = Problem("p", weighted, len, vertices=range(10, 110))
    with pytest.raises(ValueError, match="25 training graphs would miss some of the 100"):
        quick(Study("s", [problem], ["mean"], [25, 100], [0]), tmp_path)


def test_the_majority_is_a_value_of_the_target(tmp_path):
    problem = Problem("p", weighted, lambda graph: len(graph) / 10, vertices=[4])
    assert quick(Study("s", [problem], ["majority"], [20], [0]), tmp_path).test_mse[0] == 0


def test_the_figure_shows_any_name_a_lone_baseline_and_an_error_of_zero(tmp_path):
    problem = Problem("from $5 to 10% of $20", weighted, len)
    study = Study("s", [problem], [Model("_base", line, layout="rows"), "linear"], [20], [0])
    figure = study.experiment().chart.plot(table := quick(study, tmp_path))
    (ax,), (legend,) = figure.axes, figure.legends
    assert [text.get_text() for text in legend.texts] == ["_base", "linear fit on counts"]
    assert ax.get_ylim()[0] < table.test_mse[1] < 1e-12 and ax.lines[1].get_marker() == "_"
