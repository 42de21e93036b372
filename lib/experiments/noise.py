"""ECCN error against noise on the training labels (the RNN paper's Figure 3)."""

from dataclasses import replace
from itertools import product

from lib.experiments.graph_problem import Problem
from lib.experiments.study import CURVES, runs
from lib.runs.records import Run

_MODELS = ("kellerman", "kellerman_calibrated", "mean", "rnn", "rnn2")


def plan(profile: str) -> list[Run]:
    """List the runs."""
    size = {"quick": 700, "book": 16_000, "paper": 105_000}[profile]
    sigmas = (0.0, 2.0) if profile == "quick" else (0.0, 1.0, 3.0, 9.0, 27.0)
    seeds = range(1 if profile == "quick" else 3)
    return [
        run
        for scenario, model, sigma in product(["dense", "mixed"], _MODELS, sigmas)
        for run in runs(profile, [Problem(scenario, sigma=sigma)], [model], [size], seeds)
    ]


CHART = replace(CURVES, x="sigma", xlabel="label noise σ (cliques)", log="y")
