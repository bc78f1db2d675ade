"""The trigger tests that authors keep beside their skills: prompts that should reach a skill, and near misses."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.skills.case import Case
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.fields import Texts
from skillpick.skills.files import read_document
from skillpick.skills.files.document import Document, read_text
from skillpick.skills.files.table import Columns
from skillpick.skills.folder import OTHER_FOLDERS, SKILL_MD, SKILL_YAML
from skillpick.skills.instructions import home_of
from skillpick.skills.messages import first_of

log = logging.getLogger("skillpick")

_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".csv")
_NAMED_AS_TESTS = re.compile(r"(?i)trigger|eval")
_AROUND_A_NAME = re.compile(r"(?i)[-_.]?(trigger(s|ing)?|evals?|tests?|queries|set)\b[-_.]?")
_SIGNS = re.compile(r"(?i)should[-_ ]?(not[-_ ]?)?trigger|evals")
_SHOULD, _SHOULD_NOT = "should_trigger", "should_not_trigger"
_LISTS = ("evals", "trigger_evals", "queries", "cases", "tests")
_PROMPTS = ("query", "prompt", "request")
_COLUMNS = Columns(_SHOULD, frozenset({_SHOULD, *_PROMPTS, "skill", "skill_name"}))
_ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LEVELS_UP = 3


class TriggerTest(Case):
    not_expected: Texts = ()
    """With these and no expected skill, any other skill is right, and so is none."""


def avoided(case: Case) -> tuple[str, ...]:
    return case.not_expected if isinstance(case, TriggerTest) else ()


class _Row(NamedTuple):
    fields: dict[str, Any]
    skill: str | None
    """None for the skill that the file stands beside."""
    should: bool
    place: str


def holds_trigger_tests(file: Path) -> bool:
    """If not, it may be a file of cases, whose reader says what is wrong with it."""
    with suppress(SkillpickError):
        if file.suffix.lower() in _SUFFIXES and file.is_file() and _SIGNS.search(read_text(file)):
            return bool(_entries(read_document(file, _COLUMNS).data))
    return False


def trigger_files(folder: Path) -> list[Path]:
    """Those with "trigger" or "eval" in their own name or their folder's. A broken one is an error."""
    files, entered = [], set()
    for current, folders, names in os.walk(folder, followlinks=True):
        is_new = (real := os.path.realpath(current)) not in entered
        entered.add(real)
        folders[:] = sorted(name for name in folders if is_new and name not in OTHER_FOLDERS)
        for file in (Path(current, name) for name in sorted(names) if is_new and name.lower().endswith(_SUFFIXES)):
            if not _NAMED_AS_TESTS.search(f"{file.parent.name}/{file.name}"):
                continue
            if holds_trigger_tests(file):
                files.append(file)
            elif _is_meant_as_tests(file):
                read_document(file, _COLUMNS, may_be_empty=False)
                log.warning('Passed over %s: expected a list of tests, each with "query" and "should_trigger".', file)
            elif _speaks_of_triggering(file):  # It may hold the results of a run, but then it can be read.
                read_document(file, _COLUMNS)
    return files


def _is_meant_as_tests(file: Path) -> bool:
    """A `triggers.json` alone may be a database's."""
    name = file.name.lower()
    if name == "evals.json" or ("trigger" in name and "eval" in f"{file.parent.name.lower()}/{name}"):
        return True
    return "trigger" in name and _speaks_of_triggering(file)


def _speaks_of_triggering(file: Path) -> bool:
    with suppress(OSError):
        return file.is_file() and _SHOULD.encode() in file.read_bytes()
    return False


def read_trigger_tests(files: Iterable[Path], catalogue: Catalogue, named: Collection[Path] = ()) -> list[Case]:
    """Each prompt once. A file that the user has not `named` is left out if its skill is not in the catalogue."""
    owners, by_prompt = _Owners(catalogue), defaultdict[str, list[TriggerTest]](list)
    for file in files:
        if file not in named and owners.is_beside_another(file):
            continue
        rows = list(_rows(read_document(file, _COLUMNS)))
        names = {row.skill for row in rows}
        skills = {name: owners.find(name, file, alone=len(names) == 1) for name in names}
        # Tests of output alone are often for a workflow, under a name of its own.
        if file not in named and not any(_SHOULD in row.fields for row in rows):
            skills = {name: skill if skill and catalogue.knows(skill) else None for name, skill in skills.items()}
        if None in skills.values():
            message = f'{file}: cannot tell which skill of the catalogue these tests are for. Set its "skill_name".'
            if file in named:
                raise SkillpickError(message)
            log.warning("Passed over %s", message)
        for row in rows:
            if (skill := skills[row.skill]) and (file in named or skill not in catalogue.hidden):
                test = _test(row, skill)
                if not (row.should or catalogue.knows(skill)):  # A slip in the name would pass every time.
                    catalogue.position(skill, row.place)
                by_prompt[test.request.casefold()].append(test)
    return list(map(_merged, by_prompt.values()))


def _merged(tests: list[TriggerTest]) -> TriggerTest:
    """One skill's near miss is often its neighbour's own prompt, which then says all there is to say."""
    expected = tuple(dict.fromkeys(name for test in tests for name in test.expected))
    not_expected = () if expected else tuple(dict.fromkeys(name for test in tests for name in test.not_expected))
    first = next((test for test in tests if test.expected), tests[0])
    return first.model_copy(update={"expected": expected, "not_expected": not_expected})


def _test(row: _Row, skill: str) -> TriggerTest:
    if not (prompt := first_of(row.fields, *_PROMPTS)):
        raise SkillpickError(f'{row.place}: "query" is empty or missing. Write the prompt, or remove the test.')
    fields = {"request": prompt, "expected": (), "place": row.place, "labelled_by": row.fields.get("labelled_by")}
    try:
        return TriggerTest.model_validate(fields | {"expected" if row.should else "not_expected": skill})
    except ValidationError as error:
        raise SkillpickError(f"{row.place}: {explain(error)}") from None


def _entries(data: Any) -> list[dict[str, Any]]:
    """The tests, each with `should_trigger`. skill-creator's evals.json holds only prompts for the skill itself."""
    if isinstance(data, dict) and (isinstance(data.get(_SHOULD), list) or isinstance(data.get(_SHOULD_NOT), list)):
        return [
            (each if isinstance(each, dict) else {"query": each}) | {_SHOULD: key == _SHOULD}
            for key in (_SHOULD, _SHOULD_NOT)
            for each in data.get(key) or ()
        ]
    nested = first_of(data, *_LISTS) or data
    listed = [each for each in nested if isinstance(each, dict)] if isinstance(nested, list) else []
    if any(_SHOULD in each and first_of(each, *_PROMPTS) for each in listed):
        return listed
    is_skill_creators = isinstance(data, dict) and "evals" in data
    return [each for each in listed if is_skill_creators and first_of(each, *_PROMPTS)]


def _rows(document: Document) -> Iterator[_Row]:
    data = document.data
    for entry in _entries(data):
        place = document.place(entry)
        skill = first_of(entry, "skill_name", "skill") or first_of(data, "skill_name", "skill")
        if _SHOULD not in entry and not first_of(data, "evals"):
            raise SkillpickError(f'{place}: "should_trigger" is missing. Set it to true or false.')
        should = entry.get(_SHOULD, True)
        if (answer := _ANSWERS.get(str(should).strip().lower())) is not None:
            yield _Row(entry, skill and str(skill), answer, place)
        elif should and isinstance(should, str):  # One file for a whole pack names the skill instead.
            yield _Row(entry, should, True, place)
        elif not should and isinstance(others := entry.get(_SHOULD_NOT), list):
            yield from (_Row(entry, str(other), False, place) for other in others)
        else:
            raise SkillpickError(f'{place}: "should_trigger" should be true or false, not {should!r:.60}.')


class _Owners:
    """Which skill a file of tests is for."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._homes = {skill.name: home for skill in catalogue if (home := home_of(skill))}
        own = (skill for skill in catalogue if (file := skill.origin.file) and file.stem.lower() == "skill")
        self._by_home = {self._homes[skill.name]: skill.name for skill in own}

    def find(self, name: str | None, file: Path, *, alone: bool) -> str | None:
        """The one that it names, that it is named after, that it stands beside, or the only one.

        A name that finds nothing is a former one, if it is `alone` in a file within a skill's folder.
        """
        file = file.resolve()
        folder = self._folder_of(file)
        beside = self._by_home.get(folder) if folder else None
        is_a_pack = not folder or any(home != folder and home.is_relative_to(folder) for home in self._by_home)
        if name:
            return self._nearest(name, file) or (beside if alone and not is_a_pack else None) or name
        hints = (_AROUND_A_NAME.sub("", each.replace("_", "-")) for each in (file.stem, file.parent.name))
        hinted = next(filter(None, (self._nearest(hint, file) for hint in hints if hint)), None)
        only = self._catalogue.skills[0].name if len(self._catalogue) == 1 and not folder else None
        # With `compare`, the catalogue may be a copy of the folder that holds the tests.
        copied = self._nearest(folder.name, file) if folder else None
        return (hinted if is_a_pack else None) or beside or copied or only

    def is_beside_another(self, file: Path) -> bool:
        """Beside a skill that is hidden, turned off, or a copy."""
        folder = self._folder_of(file.resolve())
        return bool(folder and folder not in self._by_home)

    def _folder_of(self, file: Path) -> Path | None:
        folders = file.parents[:_LEVELS_UP]
        return next((each for each in folders if any(_is_a_skills(path) for path in each.glob("[sS]*"))), None)

    def _nearest(self, name: str, file: Path) -> str | None:
        """Of several with that name, the one that shares most of its path with the file."""
        if self._catalogue.knows(name):
            return name if name in self._catalogue.hidden else self._catalogue[name].name
        namesakes = [skill.name for skill in self._catalogue if skill.bare_name == name and skill.name in self._homes]
        return max(namesakes, key=lambda each: len(os.path.commonpath([self._homes[each], file])), default=None)


def _is_a_skills(file: Path) -> bool:
    return file.name.lower() in SKILL_MD + SKILL_YAML
