"""ECCN error on the test graphs that are not training graphs renumbered."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lib.experiments.baselines import BASELINES, Predictor
from lib.experiments.graph_problem import Problem
from lib.experiments.study import CURVES, runs
from lib.graphs import SCENARIOS, Graphs, Splits
from lib.runs.models import Baseline
from lib.runs.records import ONE_NUMBER, Outcome, Row, Run, Workspace

_NETWORKS = ("ffn", "rnn", "rnn2", "lstm", "constrained", "row_rnn", "gnn", "pair")
_BLOCK = 200  # small blocks stay in the cache
_COLOURS = 2**18  # few, so that sums of colours are exact in single precision


@dataclass(frozen=True)
class Unseen(Problem):
    """A scenario that also scores a run on the test graphs unlike any of its training graphs."""

    def measures(self, run: Run) -> dict[str, range]:
        return super().measures(run) | {"test_unseen": ONE_NUMBER, "test_mse_unseen": ONE_NUMBER}

    def fitted(self, run: Run, splits: Splits, workspace: Workspace) -> tuple[Predictor, Outcome]:
        """Fit a model, or a table of the mean label of the graphs that share a key."""
        if run.model.name not in _KEYS:
            return super().fitted(run, splits, workspace)
        known = splits.train

        def predictor(graphs: Graphs) -> np.ndarray:
            guesses = np.full(len(graphs), known.labels.mean())
            for key in _KEYS[run.model.name]:
                means = pd.Series(known.labels).groupby(key(known)).mean().reindex(key(graphs))
                guesses = np.where(means.isna(), guesses, means)
            return guesses

        return predictor, Outcome({})

    def test_scores(self, errors: np.ndarray, splits: Splits) -> Row:
        new = ~np.isin(invariants(splits.test), invariants(splits.train))
        unseen = {"test_unseen": new.mean(), "test_mse_unseen": np.mean(errors[new] ** 2)}
        return super().test_scores(errors, splits) | unseen


def invariants(graphs: Graphs) -> np.ndarray:
    """Return a number for each graph. Isomorphic graphs share it, and others seldom do.

    A vertex's first colour counts its triangles. Four times, it mixes in its neighbours' colours.
    """
    rng = np.random.default_rng(0)
    recolour = rng.integers(_COLOURS, size=4 * _COLOURS).astype(np.float32)
    worth, totals = rng.integers(2**58, size=_COLOURS), []
    for start in range(0, len(graphs), _BLOCK):
        a = graphs.adjacency[start : start + _BLOCK].astype(np.float32)
        colours = np.einsum("guv,guv->gu", a @ a, a)[..., None] / 2 + 1
        for _ in range(4):
            colours = recolour[(a @ colours + 19 * colours).astype(int) % len(recolour)]
        totals.append(worth[colours.astype(int)].sum(axis=(1, 2)))
    return np.concatenate(totals) + graphs.sizes


def _counts(graphs: Graphs) -> np.ndarray:
    return graphs.adjacency.sum((1, 2), int) * 19 + graphs.sizes


_KEYS = {"two_counts": [_counts], "look_up": [_counts, invariants]}  # a later key overrules


def plan(profile: str) -> list[Run]:
    """List the runs: those of `learning_curves` in which most test graphs are seen."""
    problems = [Unseen("sparse"), Unseen("dense")]
    if profile == "quick":
        return runs(profile, problems, ["linear", "ffn"], [700], [0])
    seeds = range(3 if profile == "paper" else 1)
    tables = [
        Run(Unseen(s), Baseline(name), 105_000, 0, profile) for s in SCENARIOS for name in _KEYS
    ]
    return runs(profile, problems, [*BASELINES, *_NETWORKS], [105_000], seeds) + tables


CHART = replace(CURVES, y="test_mse_unseen", ylabel="unseen MSE (cliques²)")
