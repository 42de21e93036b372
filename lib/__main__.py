"""The command line: `python -m lib run`, `merge` and `forecast`. Each imports what it needs."""

import argparse
import csv
import re
import sys
import warnings
from pathlib import Path

_COMMANDS = {
    "run": "Do the runs that DIR/NAME.csv lacks. If stopped, the same command goes on.",
    "merge": "Add rows that were made elsewhere.",
    "forecast": "Say how many examples a target will take, from a table of your own runs.",
}
_PROFILES = (
    "quick: a short trial (the default); book: the book's training (the default for a Study); "
    "paper: the source's"
)
_SELECTORS = {
    "scenarios": ("scenario", str),
    "tasks": ("task", str),
    "models": ("model", str),
    "sizes": ("train_size", int),
    "sigmas": ("sigma", float),
    "seeds": ("seed", int),
}


def _run_options(parser: argparse.ArgumentParser) -> None:
    from lib.experiments.catalogue import EXPERIMENTS

    parser.epilog = "experiments:" + "".join(f"\n  {k:18}{v.about}" for k, v in EXPERIMENTS.items())
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    for flag, (key, kind) in _SELECTORS.items():
        about = f"these {flag}, planned or not" if kind is int else f"only these {flag}"
        add(f"--{flag}", nargs="+", type=kind, metavar=key.upper(), help=about)
    add("--list", action="store_true", help="print the planned runs and start none")
    add("--jobs", type=int, default=-1, help="runs at a time (one for each core)")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="where networks train (cpu)")
    add("--scheduler", metavar="ADDRESS", help="do the runs on this Dask scheduler's workers")
    add(
        "--set-aside",
        action="store_true",
        help="move rows that are damaged or were made otherwise to DIR/NAME.outdated.csv",
    )
    add("--keep-weights", action="store_true", help="save the networks in DIR/NAME.weights")


def _experiment(command: str, parser: argparse.ArgumentParser, words: list[str]) -> None:
    from lib.experiments.commands import merge, plan, resolve, run
    from lib.runs.figures import figure_path
    from lib.runs.records import PROFILES

    add = parser.add_argument
    add("name", metavar="NAME", help="an experiment, or your Study as module:name")
    add("--profile", choices=PROFILES, help=_PROFILES)
    add("--out", type=Path, default="out", metavar="DIR", help="for NAME.csv and NAME.png (out)")
    if command == "merge":
        add("files", nargs="+", type=Path, metavar="FILE", help="tables to read")
    else:
        _run_options(parser)
    args = parser.parse_args(words)
    experiment, _ = resolve(args.name, args.profile)
    if command == "merge":
        table = merge(args.name, args.profile, args.out, args.files)
    else:
        given = vars(args)
        only = {key: given[flag] for flag, (key, _) in _SELECTORS.items() if given[flag]}
        if args.list:
            runs = plan(args.name, args.profile, only=only)
            print(runs.to_string(index=False, na_rep=""), f"{len(runs)} runs", sep="\n")
            return
        keys = "jobs", "device", "scheduler", "set_aside", "keep_weights"
        options = {key: given[key] for key in keys}
        table = run(args.name, args.profile, args.out, only=only, **options)
    path, finished = args.out / f"{experiment.name}.csv", table[table.status == "ok"]
    if len(finished) and len(summary := experiment.chart.summary(finished)):
        print(f"{experiment.chart.ylabel}, as the mean over the seeds that finished:")
        print(summary.to_string(na_rep="", float_format="{:.4g}".format))
        print(f"figure: {figure_path(path)}")
    others = {"diverged": 0, **table.status[table.status != "ok"].value_counts()}
    counts = "".join(f", {count} {status}" for status, count in others.items())
    print(f"table: {path} ({len(table)} runs{counts})")


def _forecast(parser: argparse.ArgumentParser, words: list[str]) -> None:
    from lib.curves.report import report

    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a table of training sizes and scores, as text")
    add("--metric", help="what the scores are: accuracy, roc_auc, r2, error_rate, loss, ...")
    add("--target", help="the score wanted, such as 0.95 or 95%%")
    add("--sizes", nargs="+", type=int, metavar="N", help="forecast at these sizes")
    add("--confidence", type=float, default=0.8, help="of the intervals (0.8)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="whether 1,234 or 1.234 is near 1")
    options = vars(parser.parse_args(words))
    text = options.pop("file").read_text(encoding="utf-8-sig", errors="replace")
    warnings.showwarning = lambda message, *_: print(f"warning: {message}", file=sys.stderr)
    try:
        print(report(text, **options))
    except ValueError as error:
        message = str(error).replace("is the decimal mark", "is the decimal mark (--decimal)")
        raise ValueError(re.sub(r"metric='(\w+)'", r"--metric \1", message)) from error


def main() -> None:
    """Run the command in `sys.argv`."""
    parser = argparse.ArgumentParser("python -m lib", description="Run experiments, or forecast.")
    commands = parser.add_subparsers(dest="command", required=True)
    parsers = {k: commands.add_parser(k, help=v, description=v) for k, v in _COMMANDS.items()}
    command, *words = sys.argv[1:] or [""]
    if command not in parsers:
        parser.parse_args()  # prints the help or the usage, and exits
    try:
        if command == "forecast":
            _forecast(parsers[command], words)
        else:
            _experiment(command, parsers[command], words)
    except (ValueError, OSError, csv.Error) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        print("stopped: the work so far is saved, and the same command goes on", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
