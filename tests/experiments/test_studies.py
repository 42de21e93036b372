"""A reader's own model, family and target."""

import re
from types import ModuleType

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from lib.experiments import Model, Problem, Study, book_model, load_model, merge, plan, run
from lib.experiments.catalogue import EXPERIMENTS, experiment_of
from lib.graphs import eccn
from lib.results import committed_table
from lib.runs.models import Baseline
from lib.runs.records import Run

NOTEBOOK = """
from types import SimpleNamespace
import networkx as nx
import torch
from torch import nn
from lib.experiments import Model, Problem, Study

class Degrees(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.each = nn.Sequential(nn.Linear(1, width), nn.Dropout(0.2), nn.Linear(width, 1))
        nn.init.zeros_(self.each[2].weight)  # at first, this hides every change before it

    def forward(self, adjacency):
        degrees = CHOICES.act(SCALES[0] * adjacency.sum(2, keepdim=True))
        return self.each(degrees).mean(1) + SHIFT

def sparse(n, seed):
    return nx.gnp_random_graph(n, 0.3, seed=seed)

SHIFT = 0
SCALES = [1]
CHOICES = SimpleNamespace(act=torch.relu)
edges = Problem("edges", sparse, lambda graph: graph.number_of_edges(), vertices=[5, 7])
study = Study("mine", [edges], [Model("degrees", Degrees, {"width": 4}), "linear"], [64], [0, 1])
"""


def typed(source=NOTEBOOK):
    """The study of a notebook: its classes and functions are in no file."""
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return scope["study"]


def quick(study, out, **options):
    return run(study, "quick", out, **{"jobs": 1, "progress": False} | options)


def results(table):
    return table.drop(columns="seconds")


def data(problem, size=60, seed=0):
    return problem.data(Run(problem, Baseline("mean"), size, seed, "quick"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mine")
    quick(typed(), folder, keep_weights=True)
    return folder


def test_a_notebooks_code_gives_the_same_rows_on_workers(folder, tmp_path):
    table = quick(typed(), tmp_path, jobs=2, keep_weights=True)
    pd.testing.assert_frame_equal(results(table), results(quick(typed(), folder)))
    assert table.test_mse[table.model == "linear"].max() < 1e-9  # edges are among its counts
    assert len(list((tmp_path / "mine.weights").iterdir())) == 2
    assert not list(tmp_path.glob(".run*"))


def test_a_notebooks_code_gives_the_same_rows_on_dask(folder, tmp_path):
    from distributed import LocalCluster

    options = dict(host="127.0.0.1", dashboard_address="127.0.0.1:0", protocol="tcp")
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as cluster:
        table = quick(typed(), tmp_path, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(results(table), results(quick(typed(), folder)))


def test_the_loaded_network_has_its_rows_error(folder):
    study = typed()
    table = quick(study, folder)
    test = data(study.problems[0]).test
    graphs = [nx.from_numpy_array(a[:n, :n]) for a, n in zip(test.adjacency, test.sizes)]
    answers = load_model(study, table.iloc[1], folder).predict(graphs)
    error = np.mean((answers - [graph.number_of_edges() for graph in graphs]) ** 2)
    assert error == pytest.approx(table.test_mse[1], rel=1e-5)
    with pytest.raises(ValueError, match="linear is not a network"):
        load_model(study, table.iloc[2], folder)


def test_weights_can_be_asked_for_afterwards(tmp_path):
    only = {"task": "subset_sum", "model": "mlp"}
    before = quick("reasoning", tmp_path, only=only)
    with pytest.raises(ValueError, match="keep_weights"):
        load_model("reasoning", before, tmp_path)
    after = quick("reasoning", tmp_path, only=only, keep_weights=True)
    pd.testing.assert_frame_equal(results(before), results(after))
    assert load_model("reasoning", after, tmp_path)(torch.zeros(3, 6, 1)).shape == (3, 2)


@pytest.mark.parametrize(
    "old, new",
    [
        (".mean(1)", ".sum(1)"),
        ("+ SHIFT", "* SHIFT"),
        ("SHIFT = 0", "SHIFT = 1"),
        ("Dropout(0.2)", "Dropout(0.3)"),
        ("SCALES = [1]", "SCALES = [2]"),
        ("act=torch.relu", "act=torch.tanh"),
        ("0.3, seed", "0.31, seed"),
        ("graph.number_of_edges()", "len(graph)"),
    ],
)
def test_rows_of_changed_code_are_refused(old, new, folder):
    study = typed(NOTEBOOK.replace(old, new))
    with pytest.raises(ValueError, match="before a change to its code"):
        quick(study, folder)
    with pytest.raises(ValueError, match="before a change to its code"):
        load_model(study, quick(typed(), folder).iloc[0], folder)


def test_a_comment_is_no_change_and_more_sizes_keep_the_rows(folder, tmp_path):
    old = merge(typed(), "quick", tmp_path, [folder / "mine.csv"])
    source = NOTEBOOK.replace("[64]", "[32]").replace("adjacency):", 'adjacency):\n        "Why."')
    table = quick(typed(f"# A comment\n{source}"), tmp_path)
    assert len(table) == 8
    pd.testing.assert_frame_equal(table[table.train_size == 64].reset_index(drop=True), old)


def test_own_graphs_are_nested_labelled_and_kept_apart():
    problem = Problem("p", lambda n, seed: nx.gnp_random_graph(n, 0.5, seed=seed))
    small, large, other = data(problem, 30), data(problem, 120), data(problem, 120, seed=1)
    assert np.array_equal(small.train.adjacency, large.train.adjacency[:30])
    assert np.array_equal(large.test.adjacency, other.test.adjacency)
    parts = [*large, other.train]
    assert len({a.tobytes() for part in parts for a in part.adjacency}) == sum(map(len, parts))
    assert list(small.train.labels) == [eccn(nx.from_numpy_array(a)) for a in small.train.adjacency]


@pytest.mark.parametrize("seed", [0, 5])  # the second wraps round the end of the pool
def test_a_target_relabels_the_papers_graphs(seed):
    own = data(Problem("size", "dense", nx.number_of_edges), 130, seed)
    for part, original in zip(own, data(Problem("dense"), 130, seed)):
        assert np.array_equal(part.adjacency, original.adjacency)
        assert np.array_equal(part.labels, part.adjacency.sum((1, 2)) / 2)


def test_the_pair_network_can_learn_a_negative_target(tmp_path):
    problem = Problem("minus", "sparse", lambda graph: -graph.number_of_edges())
    pair = book_model("pair", width=4, depth=0, epochs=12, learning_rate=0.05)
    pair, mean = quick(Study("s", [problem], [pair, "mean"], [256], [0]), tmp_path).test_mse
    assert pair < mean / 4


def test_a_study_of_the_books_models_has_the_books_runs():
    study = Study("s", ["medium"], ["rnn", "linear"], [250]).experiment()
    assert {run.id for run in study.plan("book")} < set(committed_table("learning_curves").run_id)


@pytest.mark.parametrize("profile", ["quick", "book", "paper"])
def test_every_setting_that_is_given_is_used(profile):
    given = dict(epochs=5, patience=None, decay=False, batch_size=500, width=7, optimiser="muon")
    given |= dict(learning_rate=1, weight_decay=np.float32(0.5), depth=np.int64(3))
    problem = Problem("dense", validation_size=17, test_size=19, graphs=300, sigma=2)
    (row,) = plan(Study("s", [problem], [book_model("rnn", **given)], [100], [0]), profile).iloc
    wanted = given | dict(validation_size=17, test_size=19, graphs=300, sigma=2)
    assert row[list(wanted)].to_dict() == wanted


def unseeded():
    layer = nn.Linear(324, 1)
    nn.init.constant_(layer.bias, np.random.default_rng().normal())
    return layer


def study_of(problem="dense", model="mean"):
    return Study("s", [problem], [model], [20], [0])


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: book_model("rnn", widht=64), "widht.*takes width, depth"),
        (lambda: book_model("lstm", depth=2), "depth of lstm is 1"),
        (lambda: book_model("rnn", epochs=0), "epochs must be positive"),
        (lambda: Model("m", nn.Linear(1, 1)), "new network"),
        (lambda: Model("m", nn.Linear, {"dtype": torch.float64}), "partial"),
        (lambda: Problem("p", nx.random_geometric_graph), "family.n, seed=seed.*radius"),
        (lambda: Problem("medium", vertices=[30]), "10 to 18"),
        (lambda: Study("s", ["dense"], ["rnn", book_model("rnn", width=8)], [9]), "'rnn' twice"),
        (lambda: Study("s", ["dense"], ["rnn"], [9], seeds=3), r"range\(3\)"),
        (lambda: Study("s", ["dense"], [nn.Linear], [9]), r"Model\(name, build\)"),
        (lambda: study_of(Problem("p", lambda n, seed: nx.gnp_random_graph(n, 0.5))), "one seed"),
        (lambda: study_of(Problem("p", lambda n, seed: nx.star_graph(n))), "19 vertices"),
        (lambda: study_of(Problem("p", lambda n, seed: nx.gn_graph(n, seed=seed))), "directed"),
        (lambda: study_of(Problem("p", "dense", nx.triangles)), "finite number"),
        (lambda: study_of(Problem("p", "dense", nx.density), "kellerman"), "estimates the ECCN"),
        (lambda: study_of(model=Model("m", lambda: nn.Linear(324, 1))), "layout 'matrix'"),
        (lambda: study_of(model=Model("m", lambda: nn.Linear(18, 1))), "graphs need .* numbers"),
        (lambda: study_of(model=Model("m", unseeded, layout="rows")), "two ways with one seed"),
        (lambda: study_of(model=Model("m", nn.Linear)), "in_features"),
        (lambda: "no_such_module:study", "cannot import no_such_module"),
    ],
)
def test_a_mix_up_is_named_before_any_run(make, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        quick(make(), tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_example_in_the_guide_for_contributors_runs(root, tmp_path, monkeypatch):
    text = (root / "book/contributing.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)
    module = ModuleType("depth")
    exec(example, vars(module))
    monkeypatch.setitem(EXPERIMENTS, "depth", experiment_of("depth", module))
    table = quick("depth", tmp_path)
    assert list(table.depth) == [1, 2] and table.parameters.is_monotonic_increasing
    assert table.test_mse.notna().all()
