"""Markdown for a pull request, in which users' text stays text."""

import re
from collections.abc import Sequence

from skillpick.eval.reports.wording import is_figure, one_line

_LISTED = 20
_LONGEST_CELL = 200
_LONGEST_FIGURE = 6
"""A host takes seven digits for a commit."""


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    cells = ([cell if is_figure(cell) and len(cell) <= _LONGEST_FIGURE else code(cell) for cell in row] for row in rows)
    return [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells)]


def folded(title: str, header: tuple[str, ...], rows: Sequence[Sequence[str]], most: int = _LISTED) -> list[str]:
    if not rows:
        return []
    summary = f"<details><summary>{title} ({share(rows, most)})</summary>"
    return ["", summary, "", *table(header, rows[:most]), "", "</details>"]


def share(rows: Sequence[object], most: int) -> str:
    return f"{most:,} of {len(rows):,}" if len(rows) > most else f"{len(rows):,}"


def code(text: str) -> str:
    """Only in code does a host leave @names, #numbers and addresses alone."""
    # A table's parser takes the backslash before a bar away, so one that the request had there must not touch it.
    text = one_line(text, _LONGEST_CELL).replace("\\|", "\\ |").replace("|", "\\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"


def escaped(text: str) -> str:
    """For a sentence. A space of no width keeps a host from finding a mention, a link or an emoji in it."""
    text = re.sub(r"[\\`*\[\]<>&~$|#@]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return re.sub(
        r"(?<=[@#])|(?=://)|(?<=www)(?=\.)|(?<=GH)(?=-\d)|(?<=:)(?=\w+:)", "&#8203;", text, flags=re.IGNORECASE
    )
