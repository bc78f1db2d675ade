"""Printing the tables of a report."""

import shutil
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from skillpick.eval.reports.wording import is_figure, one_line

if TYPE_CHECKING:
    from skillpick.eval.reports.tables import Table

_LEAST_TEXT = 24


def print_table(table: "Table", most: int | None = None) -> None:
    """The first `most` rows, with figures on the right, and the last column cut to the terminal."""
    if not table.rows:
        return
    columns = [list(map(one_line, column)) for column in zip(table.header, *table.rows[:most], strict=True)]
    widths = [max(map(cell_len, column)) for column in columns]
    room = shutil.get_terminal_size((120, 0)).columns - sum(widths[:-1]) - 2 * len(widths)
    widths[-1] = min(widths[-1], max(room, _LEAST_TEXT))
    figures = [all(map(is_figure, column[1:])) for column in columns]

    def fitted(cell: str, width: int, figure: bool) -> str:
        if cell_len(cell) > width:
            return set_cell_size(cell, width - 1) + "…"
        return cell.rjust(width) if figure else set_cell_size(cell, width)

    cut = f" ({most} of {len(table.rows):,})" if most and len(table.rows) > most else ""
    print(f"{one_line(table.title)}{cut}")
    for row in zip(*columns, strict=True):
        print("  " + "  ".join(map(fitted, row, widths, figures)).rstrip())
    print(f"  {table.note}\n" if table.note else "")
