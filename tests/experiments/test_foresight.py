"""The blind test: its tasks against networkx and brute force, its predictions, and its GNN."""

import math
import statistics
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import torch

from lib.experiments import foresight
from lib.experiments.blind_tasks import TASKS
from lib.networks.sets import GNN
from lib.networks.weighted import WeightedGNN
from lib.results import committed_table


def numbers(rows):
    return [row[0] for row in rows]


def subsets(items):
    return [part for size in range(8) for part in combinations(items, size)]


def weighted(rows):
    return nx.Graph([(u, v, {"weight": rows[u][v]}) for u, v in combinations(range(7), 2)])


def unweighted(rows):
    return nx.from_numpy_array(np.array(rows))


def bottleneck(rows):
    path = nx.shortest_path(nx.minimum_spanning_tree(weighted(rows)), 0, 6)
    return max(rows[u][v] for u, v in nx.utils.pairwise(path))


ORACLES = {
    "alternating_sum": lambda x: sum(numbers(x)[::2]) - sum(numbers(x)[1::2]) >= 50,
    "between": lambda x: min(x[0], x[6]) < x[3] < max(x[0], x[6]),
    "variance": lambda x: statistics.pvariance(numbers(x)) > 26**2,
    "points_in_disc": lambda x: sum(math.dist(point, (50, 50)) <= 40 for point in x) >= 4,
    "median": lambda x: statistics.median(numbers(x)) > statistics.mean(numbers(x)),
    "closest_pair": lambda x: any(
        abs(a - c) + abs(b - d) <= 13 for (a, b), (c, d) in combinations(x, 2)
    ),
    "weighted_path": lambda x: nx.dijkstra_path_length(weighted(x), 0, 6) <= 32,
    "bottleneck": lambda x: bottleneck(x) <= 24,
    "connected": lambda x: nx.has_path(unweighted(x), 0, 6),
    "triangles": lambda x: sum(nx.triangles(unweighted(x)).values()) / 3 >= 4,
    "knapsack": lambda x: any(
        sum(numbers(part)) <= 150 and sum(value for _, value in part) > 240 for part in subsets(x)
    ),
    "partition": lambda x: any(
        abs(2 * sum(part) - sum(numbers(x))) <= 2 for part in subsets(numbers(x))
    ),
}


@pytest.mark.parametrize("name", TASKS)
def test_labels_are_right_and_balanced(name):
    task = TASKS[name]
    instances, labels = task.generate(120, seed=0)
    assert instances.shape == (120, *task.shape) and labels.sum() == 60
    assert labels.tolist() == [ORACLES[name](rows) for rows in instances.tolist()]
    assert task.encode(instances).dtype == np.float32


@pytest.mark.parametrize(
    "tasks, order",
    [
        ("alternating_sum between", "mlp deep_sets gnn1 gnn3"),
        ("variance points_in_disc", "deep_sets gnn1 gnn3 mlp"),
        ("median closest_pair", "gnn1 gnn3 deep_sets mlp"),
        ("weighted_path bottleneck connected triangles", "gnn3 gnn1 deep_sets mlp"),
        ("knapsack partition", "nes gnn3 gnn1 deep_sets mlp"),
    ],
)
def test_the_predictions_are_those_written_down_before_any_run(tasks, order):
    for task in tasks.split():
        assert foresight.predicted(task) == order.split()


def test_each_network_keeps_the_setting_that_is_best_on_validation_data():
    table = committed_table("foresight").set_index("run_id")
    tuning = table.loc[[run.id for run in foresight.plan("book") if not run.problem.test_size]]
    best = {
        task: tuple(runs.validation_accuracy.to_numpy().reshape(-1, 4).argmax(axis=1))
        for task, runs in tuning.groupby("task")
    }
    assert best == foresight.CHOSEN and set(best) == set(TASKS)


@pytest.mark.parametrize("pooling", ["max", "mean"])
def test_the_weighted_gnn_is_a_gnn_that_also_sees_weights(pooling):
    task = TASKS["weighted_path"]
    graphs, _ = task.generate(4, seed=0)
    torch.manual_seed(0)
    network = WeightedGNN(7, 16, 2, 8, 3, pooling).double()

    def answer(graphs):
        return network(torch.tensor(task.encode(graphs)).double())

    order = [0, 3, 1, 5, 2, 4, 6]  # the two ends stay
    assert torch.allclose(answer(graphs), answer(graphs[:, order][:, :, order]))
    assert not torch.allclose(answer(graphs)[0], answer(graphs)[1])

    plain = GNN(2, 2, 8, 3, pooling).double()
    plain.load_state_dict(network.state_dict(), strict=False)
    torch.nn.init.zeros_(network.edges)
    flags = torch.tensor(task.encode(graphs)[..., :2]).double()
    assert torch.allclose(answer(graphs), plain(flags))
