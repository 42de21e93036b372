"""Estimate the core-hours of each `paper` profile, from timed training steps of its networks.

A run with early stopping is counted at its fewest epochs, one more than its patience. Validation
and testing are left out. So each figure is a lower estimate.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from lib.experiments import Model, Problem, tasks
from lib.experiments.catalogue import EXPERIMENTS
from lib.experiments.scaled import inputs
from lib.graphs import paper_data
from lib.runs.hardware import describe

BATCH = 64


def seconds_per_example(network, x):
    """The least of a few passes forward and back, the first of which may compile."""
    times = []
    while len(times) < 2 or sum(times[1:]) < 0.3:
        start = time.process_time()
        network(x).sum().backward()
        times.append(time.process_time() - start)
    return min(times) / len(x)


def examples(run):
    if isinstance(run.problem, Problem):
        graphs = paper_data("medium", 100, progress=False).train[:BATCH]
        return inputs(graphs, run.model.layout).float()
    task = run.problem.task
    return torch.from_numpy(tasks.TASKS[task].encode(tasks.TASKS[task].generate(BATCH, 0)[0]))


def measure(name):
    runs = [run for run in EXPERIMENTS[name].plan("paper") if isinstance(run.model, Model)]
    rates, hours = {}, 0
    for run in runs:
        network = run.settings.get("task"), run.model.name, run.settings["width"]
        if network not in rates:
            rates[network] = seconds_per_example(run.problem.untrained(run), examples(run))
        patience = run.settings["patience"]
        epochs = run.settings["epochs"] if patience is None else patience + 1
        hours += run.train_size * epochs * rates[network] / 3600
    return dict(experiment=name, networks=len(runs), core_hours=round(float(f"{hours:.2g}")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="folder for benchmark_paper_cost.csv")
    out = parser.parse_args().out
    torch.set_num_threads(1)
    with threadpool_limits(1):
        table = pd.DataFrame(map(measure, ["learning_curves", "noise", "reasoning"]))
    print(table.to_string(index=False))
    if out:
        table.assign(hardware=describe("cpu")).to_csv(out / "benchmark_paper_cost.csv", index=False)
