"""What a task is, and the four tasks of Xu et al. (2020) that "Four reasoning tasks" defines."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Inputs = NDArray[np.float32]

_VALUE, _COLOUR = 8, 9  # the columns that follow a treasure's eight coordinates
_COLOURS = 6
_LEVELS = 11
BATCH = 8192  # candidates drawn at a time by rejection sampling


@dataclass(frozen=True)
class Task:
    """A question about a set of objects.

    Attributes:
        shape: The objects of an instance, and the whole numbers that describe each.
        classes: The number of possible labels.
        draw: `draw(count, rng)` gives instances and their labels, in random order.
        encode: Turns instances into what the networks read, by fixed constants.
        loop: What the task's plain algorithm loops over.
        graph: Whether an instance is a graph, in which each vertex is a row of weights.
    """

    shape: tuple[int, int]
    classes: int
    draw: Callable[[int, np.random.Generator], tuple[Integers, Integers]]
    encode: Callable[[Integers], Inputs]
    loop: str
    graph: bool = False

    def generate(self, count: int, seed: int) -> tuple[Integers, Integers]:
        """Return instances, as (count, *shape), and their labels. Any prefix is a fair sample."""
        return self.draw(count, np.random.default_rng(seed))


def sort_by_value(treasures: Integers) -> Integers:
    """Sort each instance's treasures by rising value; equal values keep their order."""
    order = np.argsort(treasures[..., _VALUE], axis=1, kind="stable")
    return np.take_along_axis(treasures, order[..., None], axis=1)


def _treasures(
    label: Callable[[Integers], Integers], count: int, rng: np.random.Generator
) -> tuple[Integers, Integers]:
    treasures = rng.integers([21] * 8 + [101, _COLOURS], size=(count, 25, 10))
    return treasures, label(treasures)


def _encode_treasures(treasures: Integers, unit: int) -> Inputs:
    raw = treasures.astype(np.float32)
    location = (raw[..., :_VALUE] - 10) / 6
    value = (raw[..., _VALUE:_COLOUR] - 50) / unit
    colour = np.eye(_COLOURS, dtype=np.float32)[treasures[..., _COLOUR]]
    return np.concatenate([location, value, colour], axis=-1)


def _furthest_colours(treasures: Integers) -> Integers:
    """Number the colours of the first furthest pair, in the order (0, 0), (0, 1), ..., (5, 5)."""
    # Instances go on the last axis, so that every operation runs over contiguous memory.
    location = np.ascontiguousarray(treasures[..., :_VALUE].astype(np.int16).transpose(1, 2, 0))
    pairs = np.array(list(combinations(range(len(location)), 2)))
    distance = [np.abs(location[i] - location[j]).sum(axis=0, dtype=np.int16) for i, j in pairs]
    furthest = pairs[np.argmax(distance, axis=0)]
    low, high = np.sort(np.take_along_axis(treasures[..., _COLOUR], furthest, axis=1)).T
    return low * _COLOURS - low * (low + 1) // 2 + high


def equal_shares(
    draw: Callable[[np.random.Generator], tuple[Integers, Integers, Integers]],
    groups: range,
    count: int,
    rng: np.random.Generator,
) -> tuple[Integers, Integers]:
    """Call `draw` for (objects, labels, group of each) until every group has its share."""
    shares = np.bincount(np.arange(count) % len(groups), minlength=len(groups))
    missing = dict(zip(groups, rng.permutation(shares)))
    objects, labels = [], []
    while any(missing.values()):
        new_objects, new_labels, new_groups = draw(rng)
        for group in groups:
            kept = np.flatnonzero(new_groups == group)[: missing[group]]
            missing[group] -= len(kept)
            objects.append(new_objects[kept])
            labels.append(new_labels[kept])
    order = rng.permutation(count)
    return np.concatenate(objects)[order], np.concatenate(labels)[order]


def _shortest_paths(count: int, rng: np.random.Generator) -> tuple[Integers, Integers]:
    maps, costs = equal_shares(_draw_maps, range(3, 8), count, rng)
    level = rng.permuted(np.tile(np.arange(_LEVELS), (count, 1)), axis=1)
    x, y = np.divmod(np.take_along_axis(maps, level, axis=1), 11)
    return np.stack(np.broadcast_arrays(x, y, level, maps[:, -1:]), axis=-1), costs


def _draw_maps(rng: np.random.Generator) -> tuple[Integers, Integers, Integers]:
    """Draw rows (each level's grid cell, then the target), with their costs and numbers of hops.

    Routes of seven hops are rare, so millions of candidates pass through here.
    """
    cells = rng.integers(11 * 11, size=(_LEVELS, BATCH), dtype=np.int16)
    target = rng.integers(3, _LEVELS, size=BATCH, dtype=np.int16)  # lower ones need under 3 hops
    x = cells // 11
    y = cells - 11 * x
    # Minimising 16 * cost + hops finds the least cost and, at that cost, the fewest hops.
    best, distinct = np.zeros_like(cells), np.ones(BATCH, dtype=bool)
    for j in range(1, _LEVELS):
        distance = np.abs(x[:j] - x[j]) + np.abs(y[:j] - y[j])
        distinct &= distance.min(axis=0) > 0
        climb = np.arange(j, 0, -1, dtype=np.int16)[:, None]
        best[j] = (best[:j] + 16 * climb * distance).min(axis=0) + 1
    answer = best[target, np.arange(BATCH)].astype(np.int64)
    return np.vstack([cells, target], dtype=np.int64).T, answer >> 4, (answer & 15) * distinct


def _draw_numbers(rng: np.random.Generator) -> tuple[Integers, Integers, Integers]:
    """Draw subset-sum instances; the label is also the group.

    Easy positives are thinned: those with a zero, and those that two numbers or all six solve.
    """
    numbers = rng.integers(-200, 201, size=(6, BATCH), dtype=np.int16)
    sums = np.zeros((1, BATCH), dtype=np.int16)
    for number in numbers:  # row r of `sums` belongs to the subset whose bit mask is r
        sums = np.concatenate([sums, sums + number])
    zero, size = sums == 0, np.bitwise_count(np.arange(len(sums)))
    easy = [zero[size == 1].any(axis=0), zero[(size == 2) | (size == 6)].any(axis=0)]
    kept = rng.random(BATCH) < np.select(easy, [0.1, 0.05], 1.0)
    labels = zero[1:].any(axis=0)[kept].astype(np.int64)
    return numbers.T[kept, :, None].astype(np.int64), labels, labels


TASKS = {
    "max_difference": Task(
        shape=(25, 10),
        classes=101,
        draw=partial(_treasures, lambda treasures: np.ptp(treasures[..., _VALUE], axis=1)),
        encode=partial(_encode_treasures, unit=10),
        loop="objects",
    ),
    "furthest_pair": Task(
        shape=(25, 10),
        classes=21,
        draw=partial(_treasures, _furthest_colours),
        encode=partial(_encode_treasures, unit=30),
        loop="pairs",
    ),
    "shortest_path": Task(
        shape=(_LEVELS, 4),
        classes=201,  # ten levels to climb, each at a distance of at most 20
        draw=_shortest_paths,
        encode=lambda points: np.divide(points - 5.0, 3, dtype=np.float32),
        loop="rounds",
    ),
    "subset_sum": Task(
        shape=(6, 1),
        classes=2,
        draw=partial(equal_shares, _draw_numbers, range(2)),
        encode=lambda numbers: np.divide(numbers, 100, dtype=np.float32),
        loop="subsets",
    ),
}
