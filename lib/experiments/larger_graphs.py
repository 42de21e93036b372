"""Solvers, and networks trained on 10 to 18 vertices, on graphs of up to 32.

A row holds one method's answer for each graph. The exact solver is a method like the others, so
the graphs are solved once, and `errors` compares the rows.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lib.experiments.baselines import SOLVERS
from lib.experiments.graph_problem import PAPERS_VERTICES, Problem
from lib.experiments.study import runs
from lib.graphs import Graphs, random_graphs
from lib.runs.figures import Chart
from lib.runs.models import Baseline
from lib.runs.records import Outcome, Row, Run, Workspace

DENSITIES = {"medium": 0.5, "dense": 0.9}
VERTICES = (10, 14, 18, 22, 26, 32)
_LEARNERS = ("kellerman_calibrated", "rnn", "gnn", "pair")


@dataclass(frozen=True)
class LargerGraphs(Problem):
    """A scenario whose runs end by answering for new graphs of each size. A solver has no size."""

    graphs_per_size: int = 50
    most_vertices: int = 32

    def settings(self, run: Run) -> Row:
        row = {"scenario": self.name, "model": run.model.name, "seed": run.seed}
        row = row if run.train_size is None else super().settings(run)
        return row | {"graphs_per_size": self.graphs_per_size, "most_vertices": self.most_vertices}

    def measures(self, run: Run) -> dict[str, range]:
        count = range(self.graphs_per_size, self.graphs_per_size + 1)
        return {f"answers_n{n}": count for n in VERTICES if n <= self.most_vertices}

    def results(self, run: Run, workspace: Workspace) -> Outcome:
        """Return for each number of vertices the answers, with spaces between them."""
        outcome, report = Outcome({}), {}
        if run.train_size is None:
            predictor = SOLVERS[run.model.name]
        else:
            predictor, outcome = self.fitted(run, self.data(run), workspace)
        for column, n in zip(self.measures(run), VERTICES):
            answers = predictor(unseen_graphs(self.name, n, self.graphs_per_size))
            report[column] = " ".join(f"{answer:.5g}" for answer in answers)
        return outcome.plus(report)


def plan(profile: str) -> list[Run]:
    """List the runs. The sources have no such experiment, so `paper` is `book`."""
    quick = profile == "quick"
    count, most = (5, 22) if quick else (50, 32)
    problems = [
        LargerGraphs(name, test_size=0, graphs_per_size=count, most_vertices=most)
        for name in DENSITIES
    ]
    profile, size, seeds = ("quick", 100, 1) if quick else ("book", 16_000, 3)
    solvers = [Run(p, Baseline(name), None, 0, profile) for p in problems for name in SOLVERS]
    return solvers + runs(profile, problems, _LEARNERS, [size], range(seeds))


def unseen_graphs(scenario: str, n: int, count: int) -> Graphs:
    """Return unlabelled graphs on `n` vertices, padded as the training graphs are."""
    adjacency, sizes = random_graphs(count, n, DENSITIES[scenario], seed=(1, n))
    padding = (0, max(0, max(PAPERS_VERTICES) - n))
    return Graphs(np.pad(adjacency, [(0, 0), padding, padding]), sizes, np.full(count, np.nan))


def errors(table: pd.DataFrame) -> pd.DataFrame:
    """Return each run's MSE and bias at each number of vertices that the exact solver has done."""
    answers = pd.wide_to_long(table, "answers_n", "run_id", "vertices").reset_index()
    answers["answers"] = [np.array(text.split(), float) for text in answers.answers_n]
    exact = answers.loc[answers.model == "exact", ["scenario", "vertices", "answers"]]
    both = answers.merge(exact, on=["scenario", "vertices"], suffixes=("", "_exact"))
    gaps = both.answers - both.answers_exact
    both = both.assign(mse=[np.mean(gap**2) for gap in gaps], bias=[gap.mean() for gap in gaps])
    return both[["scenario", "model", "seed", "vertices", "mse", "bias"]]


CHART = Chart("scenario", "vertices", "mse", "vertices", "MSE (cliques²)", log="y", rows=errors)
