import networkx as nx
import numpy as np
import pandas as pd
import pytest

from lib.experiments import Problem, larger_graphs
from lib.experiments.baselines import SOLVERS, cheapest_cover, fit_baseline
from lib.experiments.unseen import Unseen, invariants
from lib.graphs import Graphs, kellerman_cover, paper_data
from lib.runs.models import Baseline
from lib.runs.records import Run, Workspace


@pytest.fixture(scope="module")
def splits():
    return paper_data("medium", 300, progress=False)


def test_constant_baselines(splits):
    three = Graphs(splits.train.adjacency[:3], splits.train.sizes[:3], np.array([2.2, 1.9, 7.9]))
    assert fit_baseline("majority", three, noisy=True)(three).tolist() == [2, 2, 2]
    assert fit_baseline("mean", three)(three) == pytest.approx([4, 4, 4])


def test_calibration_is_a_straight_line_through_kellerman(splits):
    sizes = [len(kellerman_cover(nx.from_numpy_array(a))) for a in splits.train.adjacency]
    line = np.polyval(np.polyfit(sizes, splits.train.labels, 1), sizes)
    assert fit_baseline("kellerman_calibrated", splits.train)(splits.train) == pytest.approx(line)


def test_the_linear_fit_recovers_a_formula_in_the_counts(splits):
    def relabelled(graphs):
        made = [nx.from_numpy_array(a) for a in graphs.adjacency]
        triangles = np.array([sum(nx.triangles(graph).values()) // 3 for graph in made])
        edges = np.array([graph.number_of_edges() for graph in made])
        return Graphs(graphs.adjacency, graphs.sizes, 3 + edges * graphs.sizes - 2 * triangles)

    test = relabelled(splits.test)
    assert fit_baseline("linear", relabelled(splits.train))(test) == pytest.approx(test.labels)


def test_the_relaxation_is_a_lower_bound(splits):
    assert (SOLVERS["lp"](splits.test) <= splits.test.labels).all()
    assert cheapest_cover(np.zeros((3, 3)), whole=False) == 0
    assert cheapest_cover(nx.to_numpy_array(nx.petersen_graph()), whole=False) == pytest.approx(15)
    die = nx.complete_multipartite_graph(2, 2, 2, 2)  # 24 edges, 6 to a clique; its ECCN is 5
    assert cheapest_cover(nx.to_numpy_array(die), whole=False) == pytest.approx(4)


def test_noise_reaches_training_and_validation_labels_only():
    runs = [Run(Problem("dense", sigma=s), Baseline("mean"), 700, 0, "quick") for s in (0, 3)]
    clean, noisy = (run.problem.data(run) for run in runs)
    assert np.std(noisy.train.labels - clean.train.labels) == pytest.approx(3, rel=0.1)
    assert np.std(noisy.validation.labels - clean.validation.labels) == pytest.approx(3, rel=0.25)
    assert np.array_equal(noisy.test.labels, clean.test.labels)


def test_scores_are_in_cliques():
    run = Run(Problem("medium"), Baseline("mean"), 700, 0, "quick")
    row, (training, _, test) = run.problem.results(run, Workspace()).row, run.problem.data(run)
    errors = pd.Series(training.labels.mean() - test.labels)
    assert row["test_mse"] == pytest.approx((errors**2).mean())
    assert row["test_exact"] == np.mean(round(training.labels.mean()) == test.labels)
    assert row["test_mse_n12"] == pytest.approx((errors**2).groupby(test.sizes).mean()[12])


def test_larger_graphs_are_scored_against_their_own_scenario():
    table = pd.DataFrame(
        [
            ("medium", "exact", 0, "4 6", "a"),
            ("dense", "exact", 0, "1 1", "b"),
            ("medium", "rnn", 0, "5 9", "c"),
        ],
        columns=["scenario", "model", "seed", "answers_n10", "run_id"],
    )
    rnn = larger_graphs.errors(table).query("model == 'rnn'")
    assert rnn[["vertices", "mse", "bias"]].to_numpy().tolist() == [[10, 5, 2]]


def test_renumbering_a_graph_keeps_its_invariant(splits):
    graphs, order = splits.train, np.random.default_rng(0).permutation(18)
    renumbered = Graphs(graphs.adjacency[:, order][:, :, order], graphs.sizes, graphs.labels)
    assert (invariants(renumbered) == invariants(graphs)).all()
    assert len(set(invariants(graphs))) == len(graphs)


@pytest.mark.parametrize("scenario", ["sparse", "dense"])
def test_the_unseen_graphs_are_those_that_networkx_cannot_match(scenario):
    run = Run(Unseen(scenario), Baseline("mean"), 300, 0, "quick")
    data = run.problem.data(run)

    def made(graphs):  # the gaps of a dense graph are quicker to match than its edges
        each = (nx.from_numpy_array(a[:n, :n]) for a, n in zip(graphs.adjacency, graphs.sizes))
        each = map(nx.complement, each) if scenario == "dense" else each
        return [(sorted(degree for _, degree in graph.degree), graph) for graph in each]

    known = made(data.train)
    new = [
        not any(degrees == others and nx.vf2pp_is_isomorphic(graph, old) for others, old in known)
        for degrees, graph in made(data.test)
    ]
    row = run.problem.results(run, Workspace()).row
    assert 0.5 < row["test_unseen"] == np.mean(new) < 1
    errors = data.test.labels[new] - data.train.labels.mean()
    assert row["test_mse_unseen"] == pytest.approx(np.mean(errors**2))
