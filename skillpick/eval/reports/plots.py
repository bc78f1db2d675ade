"""Where the marks of the report's plots go. The template draws them."""

from collections.abc import Sequence
from math import floor
from typing import NamedTuple

from skillpick.eval.findings import Findings
from skillpick.eval.reports.wording import NO_SKILL, percent

_GRID_PAIRS = 11


class Point(NamedTuple):
    """Both coordinates run from 0 to 1 across the plot."""

    x: float
    y: float
    tip: str
    label: str = ""
    radius: float = 3


class Plot(NamedTuple):
    title: str
    caption: str
    x_title: str
    y_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    points: list[Point]
    diagonal: bool = False


class Grid(NamedTuple):
    rows: list[str]
    columns: list[str]
    counts: dict[tuple[str, str], int]


def reliability(found: Findings) -> Plot:
    points = [
        Point(
            row["confidence"],
            row["top1"],
            f"{row['cases']:,} cases at {row['confidence']:.0%} confidence: {row['top1']:.0%} right",
            radius=2.5 + 8 * (row["cases"] / found["cases"]) ** 0.5,
        )
        for row in found["reliability"]
    ]
    caption = "Under the diagonal, the router is too sure. A larger dot holds more cases."
    return Plot("Reliability", caption, "confidence", "right", _ticks(0), _ticks(0), points, diagonal=True)


def precision(found: Findings) -> Plot:
    rows = [row for row in found["thresholds"] if row["coverage"]]
    low = _lowest([row["select_precision"] for row in rows])
    points = [
        Point(
            row["coverage"],
            (row["select_precision"] - low) / (1 - low),
            f"threshold {row['threshold']:.3g}: {percent(row['select_precision'])} at {percent(row['coverage'])}",
            f"{row['threshold']:.3g}" if row["current"] else "",
        )
        for row in rows
    ]
    caption = "A higher threshold selects less often, and is right more often. The current one is marked."
    return Plot("Precision against coverage", caption, "coverage", "select_precision", _ticks(0), _ticks(low), points)


def recall(found: Findings) -> Plot:
    rows = [row for row in found["by_k"] if row["recall_at_k"] is not None]
    low, most = _lowest([row["recall_at_k"] for row in rows]), found["by_k"][-1]["k"]
    points = [
        Point(
            row["k"] / most,
            (row["recall_at_k"] - low) / (1 - low),
            f"k = {row['k']}: {percent(row['recall_at_k'])} for {row['tokens']:,.0f} tokens",
            f"k = {row['k']}" if row["k"] == found["top_k"] else "",
        )
        for row in rows
    ]
    ticks = [(k / most, str(k)) for k in (most * quarter // 4 for quarter in range(5))]
    caption = "How often the right skill is among those offered."
    return Plot("Recall by k", caption, "k", "recall_at_k", ticks, _ticks(low), points)


def confusion_grid(found: Findings) -> Grid:
    counts = {
        (row["expected"] or NO_SKILL, row["got"] or NO_SKILL): len(row["requests"]) for row in found["confusions"]
    }
    worst = list(counts)[:_GRID_PAIRS]
    rows, columns = (list(dict.fromkeys(pair[side] for pair in worst)) for side in (0, 1))
    return Grid(rows, columns, counts)


def _lowest(values: Sequence[float]) -> float:
    """Where an axis starts, so that its four steps are round."""
    return min(floor(min(values, default=0) * 5) / 5, 0.8)


def _ticks(low: float) -> list[tuple[float, str]]:
    return [(step / 4, f"{low + (1 - low) * step / 4:.0%}") for step in range(5)]
