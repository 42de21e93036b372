"""Read cells and numbers as people save them. `book/_static/planner-table.js` repeats this."""

import csv
import io
import re

import numpy as np
import pandas as pd

_NUMBER = r"[+-]?(\d+|[1-9]\d{{0,2}}([{0} '’]\d{{3}})+|(?=[{1}]\d))([{1}]\d*)?([eE][+-]?\d+)?"
_NUMBERS = {".": re.compile(_NUMBER.format(",", ".")), ",": re.compile(_NUMBER.format(".", ","))}
_SUFFIXES = {"%": 0.01, "k": 1e3, "K": 1e3, "M": 1e6}
_TOTALS = {"total", "grand total", "sum", "average", "mean"}


def readings(cell: object) -> dict[str, float]:
    """Return a cell's value under each decimal mark with which it is a number."""
    if not isinstance(cell, str):
        return dict.fromkeys(".,", float(cell)) if pd.notna(cell) else {}  # type: ignore[arg-type]
    text, factor = " ".join(cell.replace("−", "-").split()), 1.0
    if text[-1:] in _SUFFIXES:
        text, factor = text[:-1].strip(), _SUFFIXES[text[-1]]
    found = {}
    for mark, pattern in _NUMBERS.items():
        if pattern.fullmatch(text):
            digits = re.sub(f"[^-+eE0-9{mark}]", "", text).replace(mark, ".")
            found[mark] = float(f"{factor * float(digits):.15g}")  # or 4.1M would not be whole
    return found


def numbers(table: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """Turn sizes, in the first column, and scores into numbers, all with one decimal mark."""
    values: dict[str, dict] = {".": {}, ",": {}}
    proof: dict[str, str] = {}  # for each mark, a cell that needs it
    doubt = ""  # a cell that has two values
    comma_backed = decimal == ","  # whether more than the sizes speaks for a decimal comma
    for place, (name, column) in enumerate(table.items()):
        if len({"%" in str(cell) for cell in column}) > 1:
            raise ValueError(
                f"only some cells of {name} have a per cent sign: give all one or none"
            )
        for row, cell in column.items():
            written = "missing" if pd.isna(cell) else repr(cell)
            found, where = readings(cell), f"{name} is {written} in row {row}"
            if not found or not np.isfinite(list(found.values())).all():
                raise ValueError(f"{where}, not a number. If the run failed, drop the row.")
            small, large = (pick(found, key=found.__getitem__) for pick in (min, max))
            if len(found) == 1:
                proof.setdefault(small, where)
                comma_backed |= small == ","
            elif found[small] != found[large] and place == 0 and not re.search("[eEkKM]", cell):
                proof.setdefault(large, where)  # a size has no three decimals, as a rule
            elif found[small] != found[large]:
                comma_backed |= small == ","
                doubt = f"{where}, which can be read two ways: {found['.']:g} or {found[',']:g}"
            for mark, value in found.items():
                values[mark].setdefault(name, []).append(value)
    if len(proof) > 1:
        raise ValueError(
            f"the table can be read two ways: {proof['.']}, but {proof[',']}. Use one decimal "
            "mark, and write sizes without separators."
        )
    chosen = next(iter(proof), decimal)
    # Sizes such as 100.000 may have been printed so, and cannot make thousands of a score.
    if doubt and (chosen is None or chosen == "," and not comma_backed):
        raise ValueError(f"{doubt}. Say which is the decimal mark, or write plain numbers.")
    return pd.DataFrame(values[chosen or "."], index=table.index)


def read_cells(text: str) -> tuple[pd.DataFrame, str | None]:
    """Split a table's text into cells, by row number. Also return its likely decimal mark."""
    for separator in "\t;|, ":
        lines = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
        rows = {line: [cell.strip() for cell in row] for line, row in enumerate(lines, 1)}
        counts = {line: sum(bool(readings(cell)) for cell in row) for line, row in rows.items()}
        data = [line for line, count in counts.items() if count >= 2]
        if len(data) >= 3:
            break
    else:
        raise ValueError(
            "found no table: give at least 3 rows, each with a size and a score, as text (UTF-8)"
        )
    # A title, a footnote or a rule has no number, and words in one cell at most.
    words = {line: sum(bool(re.search(r"\w", cell)) for cell in row) for line, row in rows.items()}
    top = max((n for n in rows if n < data[0] and not counts[n] and words[n] > 1), default=0)
    header = rows.get(top, ["train_size", "value"])
    below = [line for line in rows if line > top and (counts[line] or words[line] > 1)]
    for line in sorted({line for line in rows if line > top} - set(below)):
        _check_aside(line, " ".join(rows[line]).strip(), data[0] < line < data[-1])
    body = {line: rows[line] for line in below if rows[line] != header}
    totals = [line for line, row in body.items() if _TOTALS & set(map(str.lower, row))]
    if totals == [max(body)]:  # a spreadsheet's last row sums up the others, and is no run
        del body[totals[0]]
    for line, row in body.items():
        if any(row[len(header) :]):
            raise ValueError(
                f"row {line} has more cells than the table has named columns. Name each column, "
                "and put quotes round any number that holds the separator."
            )
    cells = [(row + [""] * len(header))[: len(header)] for row in body.values()]
    table = pd.DataFrame(cells, index=list(body), columns=header, dtype=object)
    return table.mask(table == "").dropna(how="all", axis=1), "." if separator == "," else None


def _check_aside(line: int, text: str, among_runs: bool) -> None:
    """Refuse to pass over a line that may be a run, or the heading of another curve."""
    numeric = [bool(readings(piece)) for piece in re.split(r"[\s;|,]+", text)]
    if 2 * sum(numeric) > len(numeric) > 1:
        raise ValueError(f"row {line} has another separator than the rows around it: {text!r}")
    if among_runs and re.search(r"\w", text):
        raise ValueError(
            f"row {line} is a heading inside the table, which may hold several curves: {text!r}. "
            "Keep the rows of one, or delete that row."
        )
