"""CSV, with any usual separator."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import MAX_BYTES, Document
from skillpick.skills.files.table import HEADER_WITHIN_ROWS, Columns, Row, find_header, parse_table, without_header

log = logging.getLogger("skillpick")

SEPARATORS = ",;\t|"
_GOES_ON = re.compile(r"(and|or|but|nor|then|so|which|with|without|such as|including|for|e\.g|i\.e|etc)\b")


def parse_csv(text: str, file: Path, columns: Columns) -> Document:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    # Not strict, because a wrong separator trips over the quotes that suit the right one.
    starts = {each: list(islice(_rows(text, file, each, strict=False), HEADER_WITHIN_ROWS)) for each in SEPARATORS}
    headers = {each: header for each, rows in starts.items() if (header := find_header(rows, columns))}
    if not headers:
        widest = max(starts.values(), key=lambda rows: sum(len(row.cells) > 1 for row in rows))
        raise without_header(file, widest, columns)
    separator = max(headers, key=lambda each: columns.count_in(headers[each].cells))
    return parse_table(
        _whole_rows(text, file, separator, headers[separator], columns), headers[separator], file, columns
    )


def _whole_rows(text: str, file: Path, separator: str, header: Row, columns: Columns) -> Iterator[Row]:
    """Refuses a row that was cut up at the wrong places."""
    names, lines = list(map(columns.meant_by, header.cells)), text.split("\n")
    for row in _rows(text, file, separator):
        if row.line > header.line:
            if any(row.cells[len(names) :]) or len(row.cells) == 1 < len(names):
                raise SkillpickError(
                    f"{file}:{row.line}: the header has {len(names)} cells and this row has {len(row.cells)}. "
                    f"Separate cells with {separator!r}, and put quotes around a cell that holds one."
                )
            if "description" in names and f"{separator} " not in lines[header.line - 1]:
                _check_spill(row, names, lines[row.line - 1], separator, file)
        yield row


def _check_spill(row: Row, names: list[str], written: str, separator: str, file: Path) -> None:
    """In `post,Post a message, or a file` only the second comma has a space after it, as one in a sentence has."""
    column = names.index("description")
    both = row.cells[column : column + 2]
    if len(both) < 2 or not all(both) or f"{separator}{both[0]}{separator} {both[1]}" not in written:
        return
    place, end = f"{file}:{row.line}", f'at the {separator!r} before "{both[1]:.40}"'
    fix = f"Put quotes around the description, or remove the space after that {separator!r}."
    if names[column + 1] != "examples" or " " not in both[1] or _GOES_ON.match(both[1]):
        raise SkillpickError(f"{place}: the description would end {end}. {fix}")
    log.warning("%s: the description ends %s, which is read as an example. %s", place, end, fix)


def _rows(text: str, file: Path, separator: str, *, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise SkillpickError(f"{file}:{line}: a quote is not closed where its cell ends ({error}).") from None
