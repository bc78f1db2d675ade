"""Rows of cells under a header, as people keep them: with a title above, and empty rows and columns."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import Document, Flawed
from skillpick.skills.files.json_text import json_value

log = logging.getLogger("skillpick")

HEADER_WITHIN_ROWS = 20
_MOST_SHOWN = 10
_FORMULA_ERRORS = frozenset("#N/A #NAME? #REF! #VALUE! #DIV/0! #NUM! #NULL! #SPILL! #CALC!".split())  # noqa: SIM905


@dataclass(frozen=True)
class Columns:
    """The columns of one kind of table. `key` marks the header; `names`, `sentences` and `json` are not plain text."""

    key: str
    known: frozenset[str]
    also_needed: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()
    json: tuple[str, ...] = ()
    verbatim: tuple[str, ...] = ()
    """Those in which 1.10 is not 1.1."""
    fewest_in_a_sheet: int = 1
    """A sheet that names fewer of the columns, while another names more, holds something else."""

    def meant_by(self, title: str) -> str:
        name = re.sub(r"[\s-]+", "_", title.casefold())
        return name if name in self.known else title

    def count_in(self, cells: Iterable[str]) -> int:
        """How many of these columns a row names. None count without the key."""
        named = self.known.intersection(map(self.meant_by, cells))
        return len(named) if self.key in named else 0


class Fraction(str):
    """A workbook's cell that holds a number with a fraction. It may show zeros that are not stored, as 1.10 does."""


class Row(NamedTuple):
    line: int
    cells: list[str]


def find_header(first_rows: Sequence[Row], columns: Columns) -> Row | None:
    """The row that names the most known columns."""
    best = max(first_rows, key=lambda row: columns.count_in(row.cells), default=None)
    return best if best and columns.count_in(best.cells) else None


def without_header(file: Path, first_rows: Sequence[Row], columns: Columns) -> Flawed:
    """Any of the rows may have been meant as the header, so the cells of each become the keys of a mapping."""
    needed = " and ".join(f'"{name}"' for name in (columns.key, *columns.also_needed))
    wanted = f"the columns {needed}" if columns.also_needed else f"a {needed} column"
    titles = ", ".join(f'"{title:.40}"' for row in first_rows[:1] for title in row.cells[:_MOST_SHOWN])
    found = f" The first row has {titles}." if titles else ""
    document = Document(file, [dict.fromkeys(filter(None, row.cells)) for row in first_rows], {})
    return Flawed(f"{file}:1: expected a header row with {wanted}.{found}", document)


def parse_table(rows: Iterable[Row], header: Row, file: Path, columns: Columns) -> Document:
    """A mapping for each row below the header, in which an empty cell is None."""
    try:
        records = list(_records(rows, header, file, columns))
    except SkillpickError as error:
        titles = dict.fromkeys(map(columns.meant_by, header.cells))
        raise Flawed(str(error), Document(file, [titles], {})) from None
    return Document(file, [record for record, _ in records], {id(record): line for record, line in records})


def _records(rows: Iterable[Row], header: Row, file: Path, columns: Columns) -> Iterator[tuple[dict[str, Any], int]]:
    names = _names(header, file, columns)
    margin = next(number for number, name in enumerate(names) if name)  # pandas numbers the rows there.
    for line, cells in rows:
        if line < header.line and sum(map(bool, cells)) > 1:
            log.warning("%s:%d: this row is not read, because the header is below it.", file, line)
        if line <= header.line or cells == header.cells:
            continue
        record = {}
        for name, cell in zip_longest(names[margin:], cells[margin:]):
            if name and cell is not None:
                record[name] = _cell(name, cell, columns, file, line)
            elif cell:
                raise SkillpickError(
                    f'{file}:{line}: "{cell:.40}" is in a column without a title. '
                    "Give the column a title, or put quotes around a cell that holds the separator."
                )
        yield record, line


def _names(header: Row, file: Path, columns: Columns) -> list[str]:
    """A title of the user's own that stands twice gets a number, so that neither column is lost."""
    names, seen = [], Counter[str]()
    for name in map(columns.meant_by, header.cells):
        if name in columns.known and seen[name]:
            raise SkillpickError(f'{file}:{header.line}: there are two "{name}" columns. Remove one.')
        seen[name] += 1
        names.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return names


def _cell(column: str, text: str, columns: Columns, file: Path, line: int) -> Any:
    if not text:
        return None
    if text in _FORMULA_ERRORS and column in columns.known:
        raise SkillpickError(f'{file}:{line}: "{column}" holds {text}, the error of a formula. Write the value itself.')
    if isinstance(text, Fraction) and column in columns.verbatim:
        raise SkillpickError(
            f'{file}:{line}: "{column}" is the number {text}, which could also stand for {text}0. '
            "Format the column as text, and type the value again."
        )
    is_list = column in columns.names or column in columns.sentences
    if column in columns.json or (is_list and re.fullmatch(r'\[\s*(".*)?\]', text, re.DOTALL)):
        return json_value(text, file, line)
    if not is_list:
        return text
    # A sentence may hold a semicolon, so one separates sentences only where nothing else does.
    between = r"[\n|;；,，、]" if column in columns.names else r"[\n|]" if re.search(r"[\n|]", text) else "[;；]"
    return [item for item in re.split(between, text) if item.strip()]
