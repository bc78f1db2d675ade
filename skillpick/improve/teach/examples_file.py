"""The file of examples, and the ledger beside it that tells our lines from the user's.

A line is ours while it is just as we wrote it. Any other line is the user's, and is never changed. A request that is in
the ledger but not in the file was deleted, and is never written again.
"""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple, Self

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.eval.copies import Originals
from skillpick.index.cache import cache_dir, fingerprint
from skillpick.router.query.identity import digest
from skillpick.skills.case import Case, read_cases
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files.document import read_text
from skillpick.skills.files.saving import save, writing

NO_SKILL = ""
"""The name under which the requests that no skill serves are kept."""
TRAFFIC_TAG = "traffic"
_DIGEST = 10


class Entry(BaseModel):
    """What was written for one skill."""

    full_name: str = ""
    key: str = ""
    """Of the definition and the languages that it was written for."""
    stage: Literal["written", "confused", "done"] = "written"
    rivals: list[str] = []
    """Those that it was found to be confused with."""
    doubted: list[str] = []
    """The ids of its requests that the model is to look at again."""
    marks: list[str] = []
    """One for each request, whether or not it is still in the file."""
    set_aside: list[str] = []
    """Its requests, while the skill is not in the catalogue."""


class Ledger(BaseModel):
    format: Literal[1] = 1
    languages: list[str] = []
    labelled: list[str] = []
    """The id of each request of traffic that the model has judged."""
    skills: dict[str, Entry] = {}

    def text(self) -> str:
        """With a line for each skill, so that two branches merge."""
        head = json.dumps(self.model_dump(exclude={"skills"}), ensure_ascii=False).removesuffix("}")
        lines = (
            f"{json.dumps(name, ensure_ascii=False)}: {entry.model_dump_json(exclude_defaults=True)}"
            for name, entry in sorted(self.skills.items())
        )
        return head + ', "skills": {\n' + ",\n".join(lines) + "\n}}\n"


class Line(NamedTuple):
    cases: Sequence[Case]
    """One, unless the line is a run."""
    text: str

    @classmethod
    def of(cls, request: str, expected: Sequence[str], **more: object) -> Self:
        fields = {"request": request, "expected": expected, "labelled_by": "model", **more}
        return cls([Case.model_validate(fields)], json.dumps(fields, ensure_ascii=False))


class ExamplesFile:
    def __init__(self, file: Path) -> None:
        if file.suffix.lower() not in (".jsonl", ".ndjson"):
            raise SkillpickError(f"{file}: examples are written a line at a time. Name a .jsonl file with --out.")
        self.file, self.ledger_file = file, ledger_of(file)
        self.ledger = _read_ledger(self.ledger_file)
        self._lines = dict(enumerate(_read_lines(file)))
        self._next = len(self._lines)
        self._saved = self._text(), self.ledger.text()
        if not self._lines:  # Emptying or removing the file is the way to start again.
            aside = {name: entry for name, entry in self.ledger.skills.items() if entry.set_aside}
            self.ledger = Ledger(languages=self.ledger.languages, skills=aside)

        marks = {(name, mark) for name, entry in self.ledger.skills.items() for mark in entry.marks}
        self._ours = defaultdict[str, dict[str, int]](dict)
        for number, (cases, _) in self._lines.items():
            if len(cases) == 1 and _is_plain(case := cases[0]):
                name = case.expected[0] if case.expected else NO_SKILL
                if (name, _mark(case.request)) in marks and case.request not in self._ours[name]:
                    self._ours[name][case.request] = number

    @classmethod
    @contextmanager
    def edited(cls, file: Path) -> Iterator[Self]:
        """Read anew for each change, since the user or another `teach` may have saved the file meanwhile."""
        folder = next(filter(os.path.exists, file.resolve().parents))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise SkillpickError(f"{file}: cannot be written, because {folder} is read-only or not a folder.")
        lock = cache_dir() / "locks" / fingerprint(file.resolve())
        with writing(lock):
            held = FileLock(lock).acquire()
        with held:
            yield (examples := cls(file))
            examples._save()

    def __len__(self) -> int:
        return len(self._lines)

    @property
    def theirs(self) -> list[Case]:
        """All but the written requests."""
        ours = {number for numbers in self._ours.values() for number in numbers.values()}
        return [case for number, line in self._lines.items() if number not in ours for case in line.cases]

    def labels(self) -> dict[int, Case]:
        """The model's labels of traffic, each under the key of its line."""
        single = ((number, line.cases[0]) for number, line in self._lines.items() if len(line.cases) == 1)
        return {number: case for number, case in single if case.labelled_by == "model" and TRAFFIC_TAG in case.tags}

    def written(self, name: str) -> list[str]:
        """The requests of this skill that are still as we wrote them."""
        return list(self._ours[name])

    def add(self, name: str, requests: Iterable[str]) -> int:
        """Adds those that the skill never had, and says how many they are."""
        entry = self.ledger.skills[name]
        known = {mark[:_DIGEST] for mark in entry.marks}
        new = [request for request in requests if digest(request)[:_DIGEST] not in known]
        for request in new:
            self._ours[name][request] = self._append(Line.of(request, [name] if name else []))
            entry.marks.append(_mark(request))
        return len(new)

    def add_label(self, request: str, expected: Sequence[str]) -> None:
        """A real request makes the file its owner's alone."""
        with writing(self.file):
            self.file.touch()
            self.file.chmod(0o600)
        self._append(Line.of(request, expected, tags=[TRAFFIC_TAG]))

    def drop_labels(self, tests: Originals) -> None:
        """Those of requests that have become test cases since."""
        for number, case in self.labels().items():
            if tests.copied_by(case.request):
                del self._lines[number]

    def drop(self, name: str, requests: Collection[str]) -> int:
        numbers = [self._ours[name].pop(request) for request in requests if request in self._ours[name]]
        for number in numbers:
            del self._lines[number]
        return len(numbers)

    def withdraw(self, name: str) -> list[str]:
        """Takes our lines for this skill out of the file. Unlike dropped ones, they may be written again."""
        requests, entry = self.written(name), self.ledger.skills[name]
        self.drop(name, requests)
        gone = set(map(_mark, requests))
        entry.marks = [mark for mark in entry.marks if mark not in gone]
        return requests

    def follow(self, catalogue: Catalogue, *, keep_absent: bool = False) -> list[str]:
        """Keeps the file loadable as skills leave, return or get a longer name. Gives those that just left.

        A hidden skill's requests stay, since the router passes over them, and has them again once it is shown.
        """
        entries, names = self.ledger.skills, {skill.name for skill in catalogue}
        by_full_name = {skill.full_name: skill.name for skill in catalogue}
        left, renamed = [], {}
        for name in sorted(name for name in entries.keys() - names - {NO_SKILL} if name not in catalogue.hidden):
            if keep_absent and entries[name].full_name not in by_full_name:
                continue
            entries[name].set_aside += (requests := self.withdraw(name))
            if (now := by_full_name.get(entries[name].full_name)) and now not in entries:
                entries[now], renamed[name] = entries.pop(name), now
            elif requests:
                left.append(name)
        for name in sorted(entries.keys() & names):
            self.add(name, entries[name].set_aside)
            entries[name].set_aside = []
        for number, case in self.labels().items():
            if renamed.keys() & case.expected:
                more = case.model_dump(mode="json", exclude={"request", "expected"}, exclude_defaults=True)
                self._lines[number] = Line.of(case.request, [renamed.get(name, name) for name in case.expected], **more)
        return left

    def _append(self, line: Line) -> int:
        self._lines[number := self._next] = line
        self._next += 1
        return number

    def _text(self) -> str:
        return "".join(f"{line.text}\n" for line in self._lines.values())

    def _save(self) -> None:
        # The examples first: were we killed in between, the other order would pass new requests off as deleted.
        for file, text, before in zip(
            (self.file, self.ledger_file), (self._text(), self.ledger.text()), self._saved, strict=True
        ):
            if text != before:
                save(file, text)


def ledger_of(file: Path) -> Path:
    return file.with_suffix(".teach.lock")


def _mark(request: str) -> str:
    """Its start is the same for a request in other case or punctuation. Its end is not."""
    return digest(request)[:_DIGEST] + fingerprint(request)[:4]


def _is_plain(case: Case) -> bool:
    return case.labelled_by == "model" and len(case.expected) < 2 and not (case.tags or case.history or case.arguments)


def _read_lines(file: Path) -> list[Line]:
    if not file.exists():
        return []
    cases = defaultdict[str, list[Case]](list)
    for case in read_cases(file):
        cases[case.place].append(case)
    texts = enumerate(map(str.strip, read_text(file).split("\n")), 1)
    return [Line(cases[f"{file}:{number}"], text) for number, text in texts if text]


def _read_ledger(file: Path) -> Ledger:
    try:
        return Ledger.model_validate_json(read_text(file)) if file.exists() else Ledger()
    except ValidationError as error:
        fix = "Restore it, or remove it: every example then counts as yours, and all skills are taught again."
        raise SkillpickError(f"{file}: {explain(error)} {fix}") from None
