"""Fit the forecast to published curves, and test it on families of data sets that were left out.

    python book/make_forecast.py DIR

DIR holds `lcdb-1.1/`, laid out as `docs/data` of github.com/learning-curve-research/LCDB-1.1, with
`names.json` to map each data set's number to its name in OpenML. It also holds `scaling.csv`: rows
of the tables in `revisiting_neural_scaling_laws/data` of google-research/google-research.

This rewrites `lib/curves/forecaster.json`, the planner page's copy of it, and the tables
`notebooks/results/forecast_*.csv`. Without DIR it renews only the page's copy.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from make_forecast_curves import FOLDS, Published, family, folds, lcdb, scaling
from make_forecast_fit import Lessons, fit, lessons
from make_forecast_trials import few_runs, pairs, rounds, trials

from lib.curves import extrapolation, tables
from lib.curves.metrics import METRICS
from lib.results import committed_table

ROOT = Path(__file__).parents[1]
PILOTS, STEPS = 300_000, 8000


def write_page_data() -> None:
    """Give the planner page the library's network, metrics and names of columns."""
    names = "SIZE", "SCALED", "TEST", "RESULT", "REPEAT", "FINISHED", "FAILED", "NOT_SETTING"
    data = {
        "patterns": {name: getattr(tables, name) for name in names},
        "metrics": {name: metric[1:] for name, metric in METRICS.items()},
        "probabilities": extrapolation.PROBABILITIES.tolist(),
        "doublings": extrapolation.DOUBLINGS.tolist(),
        "reach": extrapolation.REACH,
        "round": extrapolation.ROUND,
        **json.loads(extrapolation.FILE.read_text(encoding="utf-8")),
    }
    (ROOT / "book/_static/planner-data.js").write_text(
        "// Generated from lib/curves by book/make_forecast.py. Do not edit.\n"
        f"const plannerData = {json.dumps(data, separators=(',', ':'))};\n",
        encoding="utf-8",
    )


def tested(
    curves: list[Published], runs: pd.DataFrame, taught: Lessons, steps: int
) -> dict[str, list[dict]]:
    """Fit a network without the families of these curves and runs, and try it on them."""
    layers = fit(taught, sorted({one.family for one in curves} | set(runs.family)), steps)
    found = {f.__name__: list(f(curves, layers)) for f in (trials, pairs, rounds)}
    for (_, name), rows in runs.groupby(["data_set", "family"]):
        found["trials"] += few_runs(rows, name, layers)
    return found


def remake(folder: Path, jobs: int, pilots: int = PILOTS, steps: int = STEPS) -> None:
    """Write the network that is fitted on all the curves, and the tables of those that are not."""
    curves = lcdb(folder / "lcdb-1.1") + scaling(folder / "scaling.csv")
    names = json.loads((folder / "lcdb-1.1/names.json").read_text())
    runs = committed_table("lcdb_sample")
    runs["family"] = [family(names.get(str(number), str(number))) for number in runs.data_set]
    dealt = folds(curves)
    runs_fold = runs.family.map(dealt).fillna(0)  # a family that no network has seen suits any

    with Parallel(jobs) as parallel:
        parts = parallel(delayed(lessons)(curves, pilots // 10, seed) for seed in range(10))
        taught = Lessons(*map(np.concatenate, zip(*parts)))
        work = [
            delayed(tested)(
                [one for one in curves if dealt[one.family] == k],
                runs[runs_fold == k],
                taught,
                steps,
            )
            for k in range(FOLDS)
        ]
        layers, *results = parallel([delayed(fit)(taught, [], steps), *work])

    network = {
        "about": "Made by book/make_forecast.py from LCDB 1.1 (Yan, Mohr and Viering, 2025; "
        "CC BY 4.0) and the curves of Alabdulmohsin, Neyshabur and Zhai (2022).",
        "layers": [[weights.tolist(), biases.tolist()] for weights, biases in layers],
    }
    extrapolation.FILE.write_text(json.dumps(network, separators=(",", ":")) + "\n")
    for name in results[0]:
        table = pd.DataFrame([row for result in results for row in result[name]])
        path = ROOT / f"notebooks/results/forecast_{name}.csv"
        table.to_csv(path, index=False, float_format="%.4g")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR")
    parser.add_argument("--jobs", type=int, default=-1, help="processes (one for each core)")
    args = parser.parse_args()
    if args.folder:
        remake(args.folder, args.jobs)
    write_page_data()
