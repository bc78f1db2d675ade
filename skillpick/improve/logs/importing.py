"""Splitting the conversations into those to learn from and those to test on, and writing both."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO

from msgspec import json

from skillpick.errors import SkillpickError
from skillpick.improve.logs.conversations import Conversations, fingerprint, request_key
from skillpick.improve.logs.formats import read_log
from skillpick.improve.logs.records import log_files
from skillpick.settings import Settings
from skillpick.skills.case import case_rows, read_cases
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files.saving import writing
from skillpick.skills.run import Turn, run_row
from skillpick.skills.sources import catalogue_of

FILES = {"examples": "examples.jsonl", "cases": "cases.jsonl", "runs": "runs.jsonl", "test_runs": "test-runs.jsonl"}
_MOST_NAMED = 1000


@dataclass
class Imported:
    conversations: int = 0
    written: Counter[str] = field(default_factory=Counter)
    """The number of lines in each of `FILES`."""
    repeats: int = 0
    on_the_other_side: int = 0
    """Requests that were left out, because they would have been both learnt and tested."""
    failed_calls: int = 0
    unknown_tools: Counter[str] = field(default_factory=Counter)
    unreadable: int = 0
    unreadable_lines: list[str] = field(default_factory=list)

    def report(self, place: str, cause: str) -> None:
        self.unreadable += 1
        if self.unreadable <= _MOST_NAMED:
            self.unreadable_lines.append(f"{place}: {cause}.")


def import_logs(logs: Sequence[Path], folder: Path, settings: Settings, test_share: float) -> Imported:
    """Writes the files of `FILES` that get a line into the folder. On an error, it leaves none of them."""
    for file in (folder / name for name in FILES.values()):
        if os.path.lexists(file):
            raise SkillpickError(f"{file}: it exists already, and is left as it is. Name a new folder with --out.")
    catalogue = catalogue_of(settings) if settings.sources else None
    if catalogue and not catalogue.complete:
        raise SkillpickError("the catalogue is incomplete, so calls to its missing skills would be lost. Fix it first.")
    imported, files = Imported(), list(log_files(logs))
    try:
        # SQLite keeps a database without a name in a file that only its owner can read, and unlinks it at once.
        with closing(sqlite3.connect("")) as database, _new_files(folder, imported.written) as write:
            split = _Split(database, imported, catalogue, test_share)
            split.respect(settings)
            found = (each for file in files for each in read_log(file, imported.report))
            split.write(Conversations(found, database), write)
    except sqlite3.OperationalError as error:
        raise SkillpickError(f"the logs cannot be sorted: {error}. Set TMPDIR to a folder with more room.") from None
    return imported


class _Split:
    def __init__(
        self, database: sqlite3.Connection, imported: Imported, catalogue: Catalogue | None, test_share: float
    ) -> None:
        self._run, self._imported, self._test_share = database.execute, imported, test_share
        self._skill_name = lru_cache(10_000)(partial(_skill_name, catalogue))
        self._catalogue = catalogue
        for table in ("learnt", "tested", "lines"):
            self._run(f"create table {table} (key integer primary key)")

    def respect(self, settings: Settings) -> None:
        """A project's cases are often taken from the same logs. They stay tests, and its examples stay examples."""
        for table, files in (("tested", settings.cases), ("learnt", (*settings.examples, *settings.calibrate))):
            for case in (case for file in files if file.exists() for case in read_cases(file)):
                self._add(table, request_key(case.request))
        for example in (example for skill in self._catalogue or () for example in skill.examples):
            self._add("learnt", request_key(example))

    def write(self, conversations: Conversations, write: Callable[[str, bytes], None]) -> None:
        """The examples come first, because a request that is among them cannot be a case."""
        cut = self._test_share
        for is_test, cases, runs in ((False, "examples", "runs"), (True, "cases", "test_runs")):
            for conversation in conversations.between(*((0, cut) if is_test else (cut, 1))):
                self._imported.conversations += 1
                if not (turns := self._labelled(conversation, is_test)):
                    continue
                for row in case_rows(turns):
                    self._imported.repeats += not self._write_once(write, cases, row)
                self._write_once(write, runs, run_row(turns))

    def _labelled(self, conversation: list[Turn], is_test: bool) -> list[Turn]:
        """Up to the last turn that has a label, with only the calls that are labels."""
        turns = [turn for turn in conversation if turn.request]
        for turn in turns:
            for call in turn.calls:
                if call.failed:
                    self._imported.failed_calls += bool(call.name)
                elif name := self._skill_name(call.name):
                    call.name = name
                else:
                    self._imported.unknown_tools[call.name] += 1
                    call.failed = True
            if all(call.failed for call in turn.calls):
                turn.calls = []
            elif self._has("learnt" if is_test else "tested", key := request_key(turn.request)):
                self._imported.on_the_other_side += 1
                turn.calls = []
            elif not is_test:
                self._add("learnt", key)
        while turns and not turns[-1].calls:
            turns.pop()
        if turns:
            turns[-1].answer = ""
        return turns

    def _write_once(self, write: Callable[[str, bytes], None], kind: str, row: dict[str, Any]) -> bool:
        if is_new := self._add("lines", fingerprint(line := json.encode(row))):
            write(kind, line)
        return is_new

    def _add(self, table: str, key: int) -> bool:
        return self._run(f"insert or ignore into {table} values (?)", [key]).rowcount > 0

    def _has(self, table: str, key: int) -> bool:
        return bool(self._run(f"select 1 from {table} where key = ?", [key]).fetchone())


def _skill_name(catalogue: Catalogue | None, tool: str) -> str | None:
    """None if no skill has this name, or several have."""
    if catalogue is None:
        return tool
    try:
        return catalogue[tool].name if tool in catalogue else None
    except SkillpickError:
        return None


@contextmanager
def _new_files(folder: Path, counts: Counter[str]) -> Iterator[Callable[[str, bytes], None]]:
    """Each is made at its first line, for its owner alone."""
    streams: dict[str, BinaryIO] = {}
    private = partial(os.open, mode=0o600)

    def write(kind: str, line: bytes) -> None:
        if kind not in streams:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            streams[kind] = opened.enter_context(open(folder / FILES[kind], "xb", opener=private))  # noqa: SIM115
        streams[kind].write(line + b"\n")
        counts[kind] += 1

    try:
        with writing(folder), ExitStack() as opened:
            yield write
    except BaseException:
        for kind in streams:
            (folder / FILES[kind]).unlink(missing_ok=True)
        raise
