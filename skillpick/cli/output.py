"""Printing for people and for programs."""

import json
import shutil
import sys
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from skillpick.eval.reports.wording import one_line

__all__ = ["one_line", "print_json", "print_rows"]


def print_json(document: object) -> None:
    print(json.dumps(document, ensure_ascii=False, indent=2, default=str))


def print_rows(rows: Sequence[Sequence[str]]) -> None:
    """Aligned columns, one line a row. On a terminal, the last column is cut to fit."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in list(zip(*cells, strict=True))[:-1]]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for row in cells:
        line = "  ".join([*map(set_cell_size, row, widths), row[-1]]).rstrip()
        print(line if cell_len(line) <= room else f"{set_cell_size(line, room - 1)}…")
