"""The records of a log file, one at a time, so that its size does not matter."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import reading

MAX_MEGABYTES = 32
"""For one record. It is also the largest request that Anthropic's API takes."""
_LONGEST = MAX_MEGABYTES * 2**20
_TOO_LONG = f"a record longer than the limit of {MAX_MEGABYTES} MB"
_WINDOW, _KEPT = 2**18, 80
"""How many characters of a document are held ahead, and how many behind."""
_LINES = (".jsonl", ".ndjson")
_SUFFIXES = (*_LINES, ".json", ".csv")
_BETWEEN_RECORDS = re.compile(r'(?::\s*[\w.+-]+|[\s,:\]}]|"(?:[^"\\\n]|\\.)*+")*+')
_LIST_OF_RECORDS = re.compile(r'"(?:data|runs|traces|observations|spans|logRecords)"\s*:\s*\[')
_DECODER = json.JSONDecoder(strict=False)


class Unreadable(NamedTuple):
    cause: str


Records = Iterator[tuple[int, Any]]
"""Each with its line. One that is not JSON is `Unreadable`."""


def log_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        with reading(path):
            files = sorted(filter(_is_log, path.rglob("*"))) if path.is_dir() else [path]
        if not files:
            raise SkillpickError(f"{path}: there is no log in this folder. Expected {', '.join(_SUFFIXES)} files.")
        yield from files


def read_records(file: Path) -> Records:
    """From JSON Lines, JSON or CSV, gzipped or not."""
    line = 0
    with reading(file), file.open("rb") as raw:
        try:
            data = io.BufferedReader(gzip.GzipFile(fileobj=raw)) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            if (start := data.peek(4)[:4]) in (b"PAR1", b"PK\3\4"):
                yield 1, Unreadable("Parquet, ZIP and Excel files are not read. Save it as JSON Lines")
                return
            with io.TextIOWrapper(data, json.detect_encoding(start), "surrogateescape") as text:
                for line, record in _table(text) if _suffix(file) == ".csv" else _json(text, _suffix(file)):
                    yield line, record
        except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError, csv.Error) as error:
            yield line + 1, Unreadable(f"the file is damaged from here on ({error})")


def _suffix(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def _is_log(file: Path) -> bool:
    return _suffix(file) in _SUFFIXES and file.is_file()


def _table(text: TextIO) -> Records:
    csv.field_size_limit(_LONGEST)
    rows = csv.DictReader(text)
    for row in rows:
        yield rows.line_num, {key: cell for key, cell in row.items() if cell and cell != "null"}


def _json(text: TextIO, suffix: str) -> Records:
    number, first = 1, text.readline(_LONGEST)
    while first.isspace():
        number, first = number + 1, text.readline(_LONGEST)
    if first.lstrip().startswith(("{", "[")) and isinstance(_parsed(first), Unreadable):
        is_lines = suffix in _LINES and first.strip() not in ("{", "[")
        if not is_lines and (suffix == ".json" or len(first) == _LONGEST or first.rstrip().endswith(("{", "[", ","))):
            return iter(_Document(text, first, number))
    return _lines(chain([first], iter(lambda: text.readline(_LONGEST), "")), number)


def _lines(pieces: Iterator[str], first: int) -> Records:
    for number, line in enumerate(pieces, first):
        if len(line) == _LONGEST and not line.endswith("\n"):
            next((rest for rest in pieces if rest.endswith("\n")), None)
            yield number, Unreadable(_TOO_LONG)
        elif line and not line.isspace():
            yield number, _parsed(line)


def _parsed(line: str) -> Any:
    """The json module takes the NaN and the half emoji that Python and JavaScript write."""
    try:
        line.encode()
        return _DECODER.decode(line.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        return _unreadable(error)


def _unreadable(error: Exception) -> Unreadable:
    if isinstance(error, RecursionError):
        return Unreadable("nested too deeply")
    return Unreadable("not UTF-8 text" if isinstance(error, UnicodeError) else "not valid JSON")


class _Document:
    """JSON over many lines: a list of records, or records one after another. An export's outer object is entered."""

    def __init__(self, text: TextIO, start: str, line: int) -> None:
        self._text, self._held, self._at, self._line = text, start, 0, line

    def __iter__(self) -> Records:
        self._move(re.match(r"\s*\[?", self._held).end())  # type: ignore[union-attr]
        while self._find_record():
            line, before = self._line, self._held[max(self._at - _KEPT, 0) : self._at]
            try:
                record = self._record()
                if not before.rstrip().endswith(":"):  # Or it is another field of the outer object.
                    yield line, record
            except (ValueError, RecursionError) as error:
                if inner := _LIST_OF_RECORDS.search(self._held, self._at, getattr(error, "pos", self._at)):
                    self._move(inner.end())
                    continue
                yield line, Unreadable(_TOO_LONG) if self._ahead >= _LONGEST else _unreadable(error)
                self._skip_record()

    @property
    def _ahead(self) -> int:
        return len(self._held) - self._at

    def _find_record(self) -> bool:
        while True:
            if self._ahead < _WINDOW:
                self._read(_WINDOW)
            end = _BETWEEN_RECORDS.match(self._held, self._at).end()  # type: ignore[union-attr]
            if end == self._at:
                return self._ahead > 0
            self._move(end)

    def _record(self) -> Any:
        while True:
            try:
                record, end = _DECODER.raw_decode(self._held, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._held) - 20 or error.msg.startswith("Unterminated")
                if is_cut and self._ahead < _LONGEST and self._read(min(self._ahead * 3, _LONGEST - self._ahead)):
                    continue
                raise
            self._held[self._at : end].encode()
            self._move(end)
            return record

    def _skip_record(self) -> None:
        """On to the next line that opens an object and is indented no deeper."""
        before = self._held[self._held.rfind("\n", 0, self._at) + 1 : self._at]
        opening = re.compile(rf"\n[ \t]{{0,{min(len(before), _KEPT)}}}(?=\{{)")
        while not (found := opening.search(self._held, self._at)):
            self._move(len(self._held))
            if not self._read(_WINDOW):
                return
        self._move(found.end())

    def _read(self, size: int) -> bool:
        if more := self._text.read(size):
            kept = max(self._at - _KEPT, 0)
            self._held, self._at = self._held[kept:] + more, self._at - kept
        return bool(more)

    def _move(self, to: int) -> None:
        self._line += self._held.count("\n", self._at, to)
        self._at = to
