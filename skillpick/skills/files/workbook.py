"""Excel's own files. Every sheet that has the right header is read."""

import logging
import re
import zlib
from dataclasses import replace
from datetime import date, time
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import MAX_BYTES, MAX_MEGABYTES, Document, EmptyFile, Flawed, reading
from skillpick.skills.files.table import (
    HEADER_WITHIN_ROWS,
    Columns,
    Fraction,
    Row,
    find_header,
    parse_table,
    without_header,
)

log = logging.getLogger("skillpick")

MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_FORMULA_WITHOUT_VALUE = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


class _Sheet(NamedTuple):
    place: Path
    """The file, with the sheet's name after it if there are several."""
    rows: list[Row]
    is_hidden: bool


def read_workbook(file: Path, columns: Columns) -> Document:
    sheets = _sheets(file)
    headers = [find_header(sheet.rows[:HEADER_WITHIN_ROWS], columns) for sheet in sheets]
    counts = [columns.count_in(header.cells) if header else 0 for header in headers]
    enough = min(max(counts), columns.fewest_in_a_sheet)

    tables, others = [], list[Flawed]()
    for sheet, header, count in zip(sheets, headers, counts, strict=True):
        if not header or count < enough:
            others.append(without_header(sheet.place, sheet.rows[:HEADER_WITHIN_ROWS], columns))
        elif sheet.is_hidden:
            log.warning("%s: this sheet is not read, because it is hidden.", sheet.place)
        else:
            tables.append(parse_table(sheet.rows, header, sheet.place, columns))
    if others and not tables:
        first, *rest = others
        raise Flawed(str(first), replace(first.document, unread=tuple(rest)))
    places = {id(row): table.place(row) for table in tables for row in table.data}
    return Document(file, [row for table in tables for row in table.data], {}, places=places, unread=tuple(others))


def _sheets(file: Path) -> list[_Sheet]:
    """Those that hold anything."""
    try:
        with reading(file):
            _check(file)
        with CalamineWorkbook.from_path(file) as book:
            found = [
                (each, rows)
                for each in book.sheets_metadata
                if each.typ == SheetTypeEnum.WorkSheet
                and (rows := _rows(book.get_sheet_by_name(each.name, load_merged_cells=True)))
            ]
    except (BadZipFile, CalamineError, EOFError, OSError, RuntimeError, zlib.error) as error:
        raise SkillpickError(
            f"{file}: not an Excel workbook that can be read ({error}). "
            "Save it again as .xlsx, without a password, or as CSV UTF-8."
        ) from None
    if not found:
        raise EmptyFile(file)
    return [
        _Sheet(Path(f"{file}[{each.name}]") if found[1:] else file, rows, each.visible != SheetVisibleEnum.Visible)
        for each, rows in found
    ]


def _check(file: Path) -> None:
    """Looks in the archive for what calamine would not tell us."""
    if not file.stat().st_size:
        raise EmptyFile(file)
    with ZipFile(file) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        if sum(part.file_size for part in parts) > MAX_BYTES:
            raise SkillpickError(f"{file}: larger than the limit of {MAX_MEGABYTES} MB once unpacked. Split it.")
        for xml in map(archive.read, parts):
            _refuse_too_many_cells(xml, file)
            if found := _FORMULA_WITHOUT_VALUE.search(xml):
                cell = found[1].decode()
                log.warning("%s: the formula in %s has no saved value. Open the file in Excel and save it.", file, cell)


def _refuse_too_many_cells(xml: bytes, file: Path) -> None:
    """calamine holds a sheet as a full rectangle, and ends the process if one stray cell makes that too large."""
    letters, height = set[bytes](), 0
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    width = max(map(_column_number, letters), default=0)
    if width * height > MAX_CELLS:
        raise SkillpickError(
            f"{file}: a sheet spans {height:,} rows and {width:,} columns, over the limit of {MAX_CELLS:,} cells. "
            "Delete stray cells far from the table, or split it."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _rows(sheet: CalamineSheet) -> list[Row]:
    grid = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    # A cell that is merged over several rows belongs to them all, and is stored in the first.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for cells in grid[top + 1 : bottom + 1]:
            if left < len(cells) and any(cells):
                cells[left] = grid[top][left]
    return [Row(line, cells) for line, cells in enumerate(grid, 1) if any(cells)]


def _text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            text = f"{cell:.15g}"  # As many digits as Excel shows.
            return text if cell.is_integer() else Fraction(text)
        case date() | time():
            return cell.isoformat()
        case CellError():
            return cell.value
    return str(cell).replace("\r\n", "\n").strip()
