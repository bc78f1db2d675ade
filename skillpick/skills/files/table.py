"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows and columns."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import MAX_MEGABYTES, Document, WrongKindOfFile
from skillpick.skills.files.json_text import json_value

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 20
_MOST_SHOWN = 10


@dataclass(frozen=True)
class Columns:
    """The columns of one kind of table. `key` marks the header; the last three say which cells are not plain text."""

    key: str
    known: frozenset[str]
    also_needed: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()
    json: tuple[str, ...] = ()


def parse_table(text: str, file: Path, columns: Columns) -> Document:
    """A mapping for each row, in which an empty cell is None."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_MEGABYTES * 2**20))
    separator, header_line, titles = _find_header(text, file, columns)
    header = [_column(title, columns) for title in titles]
    if twice := next((name for name in header if name in columns.known and header.count(name) > 1), None):
        raise SkillpickError(f'{file}:{header_line}: there are two "{twice}" columns. Remove one.')

    rows, lines = [], {}
    for line, cells in _rows(text, file, separator):
        if line <= header_line or cells == titles:
            continue
        if any(cells[len(header) :]) or len(cells) == 1 < len(header):
            raise SkillpickError(
                f"{file}:{line}: the header has {len(header)} cells and this row has {len(cells)}. "
                f"Separate cells with {separator!r}, and put quotes around a cell that holds one."
            )
        named = zip(header, cells, strict=False)
        rows.append(row := {name: _cell(name, cell, columns, file, line) for name, cell in named if name})
        lines[id(row)] = line
    return Document(file, rows, lines)


def _find_header(text: str, file: Path, columns: Columns) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the early row that names the most known columns."""
    best, most = None, 0
    for separator in SEPARATORS:
        # Not strict, because a wrong separator trips over the quotes that suit the right one.
        for line, cells in islice(_rows(text, file, separator, strict=False), HEADER_WITHIN_ROWS):
            named = columns.known.intersection(_column(cell, columns) for cell in cells)
            if columns.key in named and len(named) > most:
                best, most = (separator, line, cells), len(named)
    if best is None:
        needed = " and ".join(f'"{name}"' for name in (columns.key, *columns.also_needed))
        wanted = f"the columns {needed}" if columns.also_needed else f"a {needed} column"
        raise WrongKindOfFile(f"{file}:1: expected a header row with {wanted}.{_first_row(text, file)}")
    return best


def _first_row(text: str, file: Path) -> str:
    rows = (cells for each in SEPARATORS for _, cells in islice(_rows(text, file, each, strict=False), 1))
    titles = ", ".join(f'"{title:.40}"' for title in max(rows, key=len, default=[])[:_MOST_SHOWN])
    return f" The first row has {titles}." if titles else ""


def _rows(text: str, file: Path, separator: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise SkillpickError(f"{file}:{line}: a quote is not closed where its cell ends ({error}).") from None


def _column(title: str, columns: Columns) -> str:
    name = re.sub(r"[\s-]+", "_", title.casefold())
    return name if name in columns.known else title


def _cell(column: str, text: str, columns: Columns, file: Path, line: int) -> Any:
    if not text:
        return None
    is_list = column in columns.names or column in columns.sentences
    if column in columns.json or (is_list and re.fullmatch(r'\[\s*(".*)?\]', text, re.DOTALL)):
        return json_value(text, file, line)
    if is_list:
        between = r"[\n|;；,，、]" if column in columns.names else r"[\n|;；]"
        return [item for item in re.split(between, text) if item.strip()]
    return text
