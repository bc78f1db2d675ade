"""The case file that labels go to."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from skillpick.errors import SkillpickError
from skillpick.index.pieces import well_formed
from skillpick.skills.case import Case, read_cases
from skillpick.skills.files.saving import writing


class Labels:
    """Only ever adds a line, or takes back the line that it added last, so that nothing else in the file is at risk."""

    def __init__(self, file: Path, before_adding: Callable[[Case], None] = lambda case: None) -> None:
        if file.suffix.lower() not in (".jsonl", ".ndjson"):
            raise SkillpickError(f"{file}: labels are added a line at a time. Name a .jsonl file with --out.")
        self.file, self._before_adding = file, before_adding
        self.earlier = read_cases(file) if file.exists() else []
        self._lines: list[bytes] = []

    def __len__(self) -> int:
        """How many were added."""
        return len(self._lines)

    def check_writable(self) -> None:
        with self._opened():
            pass

    def add(self, request: str, expected: Sequence[str]) -> None:
        case = {"request": well_formed(request), "expected": expected, "labelled_by": "person"}
        self._before_adding(Case.model_validate(case))
        line = f"{json.dumps(case, ensure_ascii=False)}\n".encode()
        with self._opened() as stream:
            stream.write(line if _tail(stream, 1) in (b"", b"\n") else b"\n" + line)
        self._lines.append(line)

    def take_back(self) -> None:
        line = self._lines[-1]
        with self._opened() as stream:
            if _tail(stream, len(line)) != line:
                raise SkillpickError(f"{self.file}: it was changed meanwhile, so the last label stays. Edit it there.")
            stream.truncate(stream.tell() - len(line))
        self._lines.pop()

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        # Opened anew for each label: an editor that saves meanwhile puts another file under this name.
        with writing(self.file), self.file.open("a+b") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())


def _tail(stream: BinaryIO, size: int) -> bytes:
    stream.seek(max(stream.seek(0, os.SEEK_END) - size, 0))
    return stream.read()
