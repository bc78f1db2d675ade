"""Figures and users' texts, as every report words them."""

import re
from collections.abc import Sequence

NO_SKILL = "(none)"
ESTIMATE = "This is a model's estimate: a model labelled every case. gate counts them only with --allow-model-labels."
SELF_TEST = (
    "This self-test is a model's estimate: a model wrote or labelled the requests. It tests the descriptions, so the "
    "router did not learn them here. To measure the taught router, and to pass gate, label real requests with "
    "skillpick label."
)
_FIGURE = re.compile(r"[-+–\d.,%e]*")
_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str, longest: int | None = None) -> str:
    """Without the characters that drive a terminal, that XML forbids or that turn the text around."""
    line = _INVISIBLE.sub(" ", text).strip()
    return f"{line[: longest - 1]}…" if longest and len(line) > longest else line


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def skills(names: Sequence[str]) -> str:
    return ", ".join(names) or NO_SKILL


def span(interval: Sequence[float] | None) -> str:
    return f"{interval[0] * 100:.1f}–{interval[1]:.1%}" if interval else ""


def is_figure(cell: str) -> bool:
    """A column of these is aligned on the right."""
    return bool(_FIGURE.fullmatch(cell))
