"""A file's text, and its data with the lines that it stood on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError

MAX_MEGABYTES = 256
_MAX_BYTES = MAX_MEGABYTES * 2**20


class WrongKindOfFile(SkillpickError):
    """A sound file that holds something else: an error if the user named it, passed over in a folder."""


@dataclass(frozen=True)
class Document:
    """Data made only of what JSON can hold. `lines` maps the id of a mapping in it to the line where it starts."""

    file: Path
    data: Any
    lines: dict[int, int]

    def place(self, mapping: object) -> str:
        line = self.lines.get(id(mapping))
        return f"{self.file}:{line}" if line else str(self.file)


class Flawed(SkillpickError):
    """A file that we refuse, though enough of it can be read to tell what it holds."""

    def __init__(self, message: str, document: Document) -> None:
        super().__init__(message)
        self.document = document


def read_text(file: Path) -> str:
    """The text of a UTF-8 file, with every line ending as a newline."""
    try:
        size = file.stat().st_size
        with file.open(encoding="utf-8-sig") as stream:
            # A pipe tells no size, and may have no end.
            text = "" if size > _MAX_BYTES else stream.read(-1 if size else _MAX_BYTES + 1)
    except FileNotFoundError:
        raise SkillpickError(f"{file}: no such file or folder.") from None
    except OSError as error:
        raise SkillpickError(f"{file}: cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SkillpickError(f"{file}:{line}: not UTF-8 text. Save the file as UTF-8.") from None
    if max(size, len(text)) > _MAX_BYTES:
        raise SkillpickError(f"{file}: larger than the limit of {MAX_MEGABYTES} MB. Split it into several files.")
    return text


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
