"""The reasoning tasks, each against a brute force in plain Python."""

from collections import Counter
from itertools import combinations, combinations_with_replacement, pairwise

import numpy as np
import pytest

from lib.experiments.tasks import TASKS, sort_by_value

SHAPES = {
    "max_difference": (25, 10, 15),
    "furthest_pair": (25, 10, 15),
    "shortest_path": (11, 4, 4),
    "subset_sum": (6, 1, 1),
}


def l1(a, b):
    return sum(abs(p - q) for p, q in zip(a, b))


def cheapest_route(rows):
    """Return (cost, hops), the least over every rising sequence of levels."""
    place, target = {level: (x, y) for x, y, level, _ in rows}, rows[0][3]
    routes = [
        (0, *stops, target) for k in range(target) for stops in combinations(range(1, target), k)
    ]
    return min(
        (sum((j - i) * l1(place[i], place[j]) for i, j in pairwise(route)), len(route) - 1)
        for route in routes
    )


def solution_sizes(numbers):
    return {k for k in range(1, 7) for subset in combinations(numbers, k) if sum(subset) == 0}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("count", [1, 37])
def test_shapes_types_and_seeds(task, count):
    objects, labels = TASKS[task].generate(count, seed=1)
    size, raw, encoded = SHAPES[task]
    assert objects.shape == (count, size, raw) and labels.shape == (count,)
    assert objects.dtype == labels.dtype == np.int64
    assert labels.min() >= 0 and labels.max() < TASKS[task].classes
    inputs = TASKS[task].encode(objects)
    assert inputs.shape == (count, size, encoded) and inputs.dtype == np.float32
    assert np.array_equal(objects, TASKS[task].generate(count, seed=1)[0])
    assert not np.array_equal(objects, TASKS[task].generate(count, seed=2)[0])


def test_max_difference():
    objects, labels = TASKS["max_difference"].generate(200, seed=0)
    assert objects.min(axis=(0, 1)).tolist() == [0] * 10
    assert objects.max(axis=(0, 1)).tolist() == [20] * 8 + [100, 5]
    for rows, label in zip(objects.tolist(), labels):
        assert label == max(a[8] - b[8] for a in rows for b in rows)


def test_furthest_pair_gives_a_tie_to_the_first_pair():
    objects, labels = TASKS["furthest_pair"].generate(300, seed=0)
    names, ties = list(combinations_with_replacement(range(6), 2)), 0
    for rows, label in zip(objects.tolist(), labels):
        pairs = [(l1(a[:8], b[:8]), tuple(sorted((a[9], b[9])))) for a, b in combinations(rows, 2)]
        greatest = max(distance for distance, _ in pairs)
        answers = [colours for distance, colours in pairs if distance == greatest]
        assert names[label] == answers[0]
        ties += len(set(answers)) > 1
    assert ties > 5 and len(set(labels)) == TASKS["furthest_pair"].classes


def test_shortest_path():
    objects, labels = TASKS["shortest_path"].generate(200, seed=0)
    assert objects.min() == 0 and objects.max() == 10
    hops = []
    for rows, label in zip(objects.tolist(), labels):
        assert len({(x, y) for x, y, _, _ in rows}) == 11
        assert sorted(row[2] for row in rows) == list(range(11))
        assert len({row[3] for row in rows}) == 1
        cost, length = cheapest_route(rows)
        assert label == cost
        hops.append(length)
    assert Counter(hops) == dict.fromkeys(range(3, 8), 40)
    assert set(hops[:40]) == set(hops[-40:]) == set(range(3, 8))
    assert set(objects[:, 0, 2]) == set(range(11))  # any level may come first


def test_subset_sum():
    objects, labels = TASKS["subset_sum"].generate(2000, seed=0)
    assert objects.min() == -200 and objects.max() == 200
    assert labels.tolist() == [bool(solution_sizes(row)) for row in objects[..., 0].tolist()]
    assert labels.sum() == 1000 and 70 < labels[:200].sum() < 130


def test_subset_sum_thins_easy_positives():
    def shares(rows):
        sizes = [s for s in map(solution_sizes, rows.tolist()) if s]
        kinds = Counter(0 if 1 in s else 1 if s & {2, 6} else 2 for s in sizes)
        return np.array([kinds[0], kinds[1]]) / kinds[2]

    objects, labels = TASKS["subset_sum"].generate(20_000, seed=0)
    unthinned = np.random.default_rng(0).integers(-200, 201, size=(30_000, 6))
    kept = shares(objects[labels == 1, :, 0]) / shares(unthinned)
    assert kept == pytest.approx([0.1, 0.05], rel=0.25)


@pytest.mark.parametrize("task", TASKS)
def test_encoding_is_fixed_and_loses_nothing(task):
    objects, _ = TASKS[task].generate(100, seed=0)
    inputs = TASKS[task].encode(objects)
    assert np.array_equal(TASKS[task].encode(objects[:1, ::-1]), inputs[:1, ::-1])
    for column in range(min(objects.shape[2], 9)):
        correlation = np.corrcoef(objects[..., column].ravel(), inputs[..., column].ravel())[0, 1]
        assert correlation == pytest.approx(1)
    if objects.shape[2] == 10:
        assert np.array_equal(inputs[..., 9:], objects[..., 9:] == np.arange(6))


def test_sort_by_value_moves_whole_rows():
    objects, _ = TASKS["max_difference"].generate(20, seed=0)
    expected = [sorted(rows, key=lambda row: row[8]) for rows in objects.tolist()]
    assert sort_by_value(objects).tolist() == expected
