"""Where the teaching of one catalogue stands. It is the same whoever answers, and lives in the files alone."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from skillpick.errors import SkillpickError
from skillpick.eval.copies import Originals
from skillpick.improve.teach.cards import definition_key, languages_of
from skillpick.improve.teach.examples_file import NO_SKILL, TRAFFIC_TAG, ExamplesFile
from skillpick.improve.teach.replies import LONGEST_EXAMPLE
from skillpick.index.cache import fingerprint
from skillpick.router.learn.data import TrainingData, up_to_date
from skillpick.router.query.identity import digest
from skillpick.router.router import Router
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.installed import Installed
from skillpick.skills.names import some
from skillpick.skills.sources import catalogue_of

log = logging.getLogger("skillpick")

Written = Mapping[str, Sequence[str]]

FIRST, MORE, CHECK, LABEL = "w", "m", "c", "t"
"""The first letter of an id tells what it asks for."""


class Question(NamedTuple):
    """A request to label. The model is not told what it was written for."""

    id: str
    request: str
    written_for: str = NO_SKILL


class Left(NamedTuple):
    """What is still to be done."""

    untaught: list[str]
    needs_unserved: bool
    unreviewed: list[str]
    confused: list[str]
    doubted: list[Question]


class Teaching:
    def __init__(self, settings: Settings, out: Path, languages: Sequence[str], traffic: Iterable[str]) -> None:
        self.catalogue = _teachable(catalogue_of(settings))
        self._is_shared = any(isinstance(source, Installed) for source in settings.sources)
        """Coding agents' skills have one file of examples for all projects, so an absent skill has not left."""
        self.out = out
        self.tally = Counter[str]()
        """What has happened so far, by the names that `teach --json` prints."""
        # Our own routers ask no second model, and are not calibrated on the user's cases.
        plain = {"second_opinion": None, "target_precision": None, "target_recall": None, "calibrate": ()}
        self._settings = settings.model_copy(update=plain)

        held_out = [*settings.cases, *settings.calibrate]
        if any(out.resolve() == file.resolve() for file in [*held_out, *settings.traffic]):
            raise SkillpickError(f"{out}: this holds cases or traffic. Give the examples their own file with --out.")
        self._tests = Originals(case for file in held_out if file.exists() for case in read_cases(file))
        others = (file for file in settings.examples if file.resolve() != out.resolve())
        self._given = [case for file in others for case in read_cases(file)]
        self.traffic = [text for text in traffic if len(text) <= LONGEST_EXAMPLE and self.is_no_test(text)]

        self.examples = ExamplesFile(out)
        self.examples.follow(self.catalogue, keep_absent=self._is_shared)
        # Refuses an unknown name before a call is paid for.
        TrainingData.of(self.catalogue, examples=self.users_examples)

        usual, remembered = languages_of(self.catalogue), self.examples.ledger.languages
        self.languages = list(languages or remembered or usual)
        is_default = _folded(self.languages) == _folded(usual) != _folded(remembered)
        self._asked_languages = [] if is_default else self.languages
        definitions = {skill.name: definition_key(skill) for skill in self.catalogue} | {NO_SKILL: ""}
        self.keys = {name: fingerprint(each, _folded(self._asked_languages))[:12] for name, each in definitions.items()}
        """For each skill, a fingerprint of all that its requests are written from."""

    @property
    def users_examples(self) -> list[Case]:
        return up_to_date([*self._given, *self.examples.theirs], self.catalogue.knows, warn=False)

    @contextmanager
    def editing(self) -> Iterator[None]:
        with ExamplesFile.edited(self.out) as self.examples:
            self.examples.ledger.languages = self._asked_languages
            self.examples.drop_labels(self._tests)
            if gone := self.examples.follow(self.catalogue, keep_absent=self._is_shared):
                names, ledger = ", ".join(some(gone)), self.examples.ledger_file
                log.warning("No longer in the catalogue: %s. Their written requests wait in %s.", names, ledger)
            yield

    def left(self) -> Left:
        entries = {name: self.examples.ledger.skills[name] for name in self.keys if self.is_taught(name)}
        return Left(
            untaught=[skill.name for skill in self.catalogue if skill.name not in entries],
            needs_unserved=NO_SKILL not in entries,
            unreviewed=[name for name, entry in entries.items() if entry.stage == "written"],
            confused=[name for name, entry in entries.items() if entry.stage == "confused"],
            doubted=[
                Question(id, request, name)
                for name, entry in entries.items()
                if entry.doubted
                for request in self.examples.written(name)
                if (id := check_id(name, request)) in entry.doubted and self.is_no_test(request)
            ],
        )

    def id(self, step: str, name: str) -> str:
        """Names the work rather than its batch, so that an answer stays good until its skill is edited."""
        return step + fingerprint(name, self.keys[name])[:9]

    def is_taught(self, name: str) -> bool:
        entry = self.examples.ledger.skills.get(name)
        return entry is not None and entry.key == self.keys[name]

    def is_no_test(self, request: str) -> bool:
        return not self._tests.copied_by(request)

    def written(self) -> dict[str, list[str]]:
        return {name: requests for name in self.keys if (requests := self.examples.written(name))}

    def real_requests(self) -> dict[str, list[str]]:
        """The examples of each skill that people gave, as far as the model may see them."""
        cases = [case for case in self.users_examples if case.labelled_by != "model"]
        real = defaultdict[str, list[str]](list)
        for example in TrainingData.of(self.catalogue, examples=cases).examples:
            if len(example.expected) == 1 and not example.history and self.is_no_test(example.request):
                real[self.catalogue.skills[example.expected[0]].name].append(example.request)
        return real

    def untaught_router(self) -> Router:
        return Router(self.catalogue, self._settings, TrainingData.of(self.catalogue))

    def router(self, written: Written) -> Router:
        """It does not learn from the model's labels, so that what it is unsure of stays the same as they come in."""
        cases = [case for case in self.users_examples if TRAFFIC_TAG not in case.tags]
        for name, requests in written.items():
            cases += (Case(request=each, expected=(name,) if name else (), labelled_by="model") for each in requests)
        return Router(self.catalogue, self._settings, TrainingData.of(self.catalogue, examples=cases))


def _teachable(catalogue: Catalogue) -> Catalogue:
    """A user-only skill is reached by its name alone, so requests for it would be wasted."""
    if not (names := {skill.name for skill in catalogue if skill.user_only}):
        return catalogue
    if len(names) == len(catalogue):
        raise SkillpickError("every skill is user-only, and is found by its name. There is nothing to teach.")
    skills = [skill.revised(dependencies=()) for skill in catalogue if not skill.user_only]
    return catalogue.revised(skills, hidden=names)


def check_id(name: str, request: str) -> str:
    return CHECK + fingerprint(name, request)[:9]


def label_id(request: str) -> str:
    return LABEL + digest(request)[:11]


def _folded(languages: Sequence[str]) -> list[str]:
    return sorted(map(str.casefold, languages))
