"""What `python -m lib forecast` prints."""

from lib.curves.forecasts import forecast, per_cent, samples_needed
from lib.curves.spreadsheets import read_cells, readings
from lib.curves.tables import read_curve


def report(
    text: str,
    metric: str | None,
    target: str | None,
    sizes: list[int] | None,
    confidence: float,
    decimal: str | None,
) -> str:
    """Say how a table was read, the size that the target takes, and the forecast at some sizes."""
    cells, likely = read_cells(text)
    reading = read_curve(cells, metric, decimal or likely)
    curve, known, needed = reading.curve, reading.metric, None
    label, last = known.label + " (%)" * (reading.unit == 100), int(curve.sizes[-1])
    lines = [
        f"read {len(curve.sizes)} sizes from {curve.sizes[0]:,.0f} to {last:,}, where the {label} "
        f"is {reading.unit * known.score(curve.errors[-1]):.4g}",
        f"brackets hold {100 * confidence:g}% intervals",
    ]
    if target is not None:
        values = {} if "%" in target else readings(target)
        wanted = values.get(decimal or ("," if "," in target else "."), target)
        commas = "," in target or any(list(readings(cell)) == [","] for cell in cells.values.flat)
        if commas and len(set(values.values())) > 1 and not decimal:
            raise ValueError(
                f"the target {target} can be read two ways: say which is the decimal mark"
            )
        error, score = (wanted, None) if known.name == "error" else (None, wanted)
        needed = samples_needed(reading, error, confidence, score=score)
        lines.append(f"examples needed for {target}: {needed}")
        advice = f"next round: label up to {needed.next_size:,}, then forecast again"
        lines.append(advice if needed.value > last else "the target is already met")
    for size in sizes or [2 * last, 8 * last, 32 * last]:
        lines.append(f"{label} with {size:,} examples: {forecast(reading, size, confidence)}")
        if needed is not None:
            lines[-1] += f"; chance of the target: {per_cent(needed.chance(size))}"
    return "\n".join(lines)
