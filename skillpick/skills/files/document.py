"""A file's text, and its data with the lines that it stood on."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError

MAX_MEGABYTES = 256
MAX_BYTES = MAX_MEGABYTES * 2**20
_MARKS = {  # UTF-32's first, since one of them begins as UTF-16's does.
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"\x84\x31\x95\x33": "gb18030",
}


class WrongKindOfFile(SkillpickError):
    """A format that we do not read: an error if the user named the file, passed over in a folder."""


class EmptyFile(SkillpickError):
    """A file that gives nothing: a failed save left it empty, or it is in a shape that we do not read."""

    def __init__(self, file: Path, message: str = "") -> None:
        super().__init__(message or f"{file}: the file is empty. Restore what it held, or remove it.")


class WrittenFloat(float):
    """A number that is spelt as it was written where text is wanted, so that version 1.10 is not 1.1."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Document:
    """Data made only of what JSON can hold. `lines` maps the id of a mapping in it to the line where it starts."""

    file: Path
    data: Any
    lines: dict[int, int]
    places: dict[int, str] = field(default_factory=dict)
    """Instead of `lines` in a workbook, where a row's place names its sheet."""
    unread: tuple["Flawed", ...] = ()
    """A workbook's sheets that lack the header."""

    def place(self, mapping: object) -> str:
        line = self.lines.get(id(mapping))
        return f"{self.file}:{line}" if line else self.places.get(id(mapping), str(self.file))


class Flawed(SkillpickError):
    """A file that we refuse, though enough of it can be read to tell what it holds."""

    def __init__(self, message: str, document: Document) -> None:
        super().__init__(message)
        self.document = document


@contextmanager
def reading(file: Path) -> Iterator[None]:
    """Words what the system says of a file."""
    try:
        yield
    except FileNotFoundError:
        raise SkillpickError(f"{file}: no such file or folder.") from None
    except OSError as error:
        raise SkillpickError(f"{file}: cannot be read: {error.strerror}.") from None


def read_text(file: Path) -> str:
    """The text of a file in UTF-8 or with a byte-order mark, with every line ending as a newline."""
    with reading(file), file.open("rb") as stream:
        size = file.stat().st_size
        # A pipe tells no size, and may have no end.
        data = b"" if size > MAX_BYTES else stream.read(-1 if size else MAX_BYTES + 1)
    if max(size, len(data)) > MAX_BYTES:
        raise SkillpickError(f"{file}: larger than the limit of {MAX_MEGABYTES} MB. Split it into several files.")
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise SkillpickError(
            f"{file}:{line}: not UTF-8 text, and its encoding cannot be known. {_way_out(file)}"
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = "holds a NUL character, as UTF-16 without a byte-order mark does"
        raise SkillpickError(f"{file}:{line}: {cause}. {_way_out(file)}")
    # Files that were joined together have a mark at the start of each part.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n")


def _way_out(file: Path) -> str:
    return f"Save the file as {'CSV UTF-8 or .xlsx' if file.suffix.lower() in ('.csv', '.tsv') else 'UTF-8'}."


def mappings(data: Any) -> Iterator[dict[str, Any]]:
    """Every mapping in the data, in the order in which they open."""
    waiting = [data]
    while waiting:
        value = waiting.pop()
        if type(value) is dict:
            yield value
            waiting += reversed(value.values())
        elif type(value) is list:
            waiting += reversed(value)


def stamp(file: Path) -> object:
    """A value that changes when the file is edited, replaced or removed."""
    try:
        status = file.stat()
    except OSError:
        return None
    return file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
