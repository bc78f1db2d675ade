"""The catalogue and the router that one state of the history gives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from skillpick.errors import SkillpickError
from skillpick.live.definitions import skill_of
from skillpick.live.files import Files, configured_cases
from skillpick.live.merge import same
from skillpick.live.moves import current_key
from skillpick.live.setup import Setup
from skillpick.router.learn.data import TrainingData
from skillpick.router.router import Router
from skillpick.settings import Settings
from skillpick.skills.case import Case
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import Names
from skillpick.skills.skill import Skill
from skillpick.skills.versions import with_code
from skillpick.store.changes import State, Version
from skillpick.store.errors import NotFound, Unavailable


@dataclass(frozen=True, eq=False)
class Release:
    """It never changes, so whoever holds one sees a single revision. Each part is built when it is first needed."""

    settings: Settings
    state: State
    files: Files | None = None
    """They lend the skills their code, which the store never holds."""

    @cached_property
    def skills(self) -> dict[str, Skill]:
        """By full name. In the files' order, so that the revision is the one that `skillpick gate` reports."""
        order = {name: position for position, name in enumerate(self.state.listed("order"))}
        versions = sorted(self.state.of_kind("skill"), key=lambda each: (order.get(each.name, len(order)), each.name))
        return {version.name: self._skill(version) for version in versions}

    @cached_property
    def retired(self) -> list[Skill]:
        return list(map(skill_of, self.state.of_kind("skill", "retire")))

    @cached_property
    def catalogue(self) -> Catalogue:
        skills, setup = list(self.skills.values()), Setup.stored_in(self.state)
        if self.retired:
            _refuse_retired_dependencies(skills, set(_names(self.retired)))
        hidden = [*_names(self.retired), *self.state.listed("hidden")]
        if not setup:
            return Catalogue(skills, hidden=hidden)
        return Catalogue(skills, problems=setup.problems, stale_overlay=setup.stale_overlay, hidden=hidden)

    @cached_property
    def accepted(self) -> list[Case]:
        """The examples that came from feedback, and those that a model wrote for the service."""
        return list(self.cases(version.content for version in sorted(self.state.of_kind("example"))))

    @property
    def has_cases(self) -> bool:
        try:
            return bool(configured_cases(self.settings))
        except SkillpickError:
            return True  # An evaluation then says what is wrong with the file.

    @property
    def router(self) -> Router:
        if not self.skills:
            raise Unavailable("the catalogue is empty. Publish a skill, or name a source with -c.")
        return self._router

    @cached_property
    def _router(self) -> Router:
        examples, calibration = (list(self.cases(self.state.listed(name))) for name in ("examples", "calibration"))
        examples += self.accepted
        traffic = self.state.listed("traffic")
        training = TrainingData.of(self.catalogue, examples=examples, traffic=traffic, calibration=calibration)
        thresholds = {name: value for name, value in self.settings.thresholds.items() if not self._is_out(name)}
        return Router(self.catalogue, self.settings.model_copy(update={"thresholds": thresholds}), training)

    @cached_property
    def unaided_router(self) -> Router:
        """For what is no user's request, such as a search, so that no second opinion is paid for."""
        router, settings = self.router, self.router.settings.model_copy(update={"second_opinion": None})
        return Router(router.catalogue, settings, router.training) if self.settings.second_opinion else router

    @property
    def revision(self) -> str | None:
        return self.router.revision if self.skills else None

    def prepare(self, *, multilingual: bool) -> None:
        """Does all the work that the first request would otherwise wait for."""
        if self.skills:
            self.router.prepare(multilingual=multilingual)
            _ = self.revision, self.has_cases

    def is_as_in_files(self, full_name: str) -> bool:
        local = self.files and self.files.contents.get(full_name)
        return bool(local and same(local["definition"], self.state.get("skill", full_name).content["definition"]))

    def without_code(self) -> list[str]:
        """The skills that are served in a version for which the files have no code, though they have some."""
        local = self.files.skills if self.files else {}
        return [
            name
            for name, skill in self.skills.items()
            if not skill.origin.code and name in local and local[name].origin.code
        ]

    def find(self, name: str, *, retired_too: bool = False, exactly: bool = False) -> Skill | None:
        retired = (skill for skill in self.retired if retired_too and name in (skill.name, skill.full_name))
        return self.catalogue.get(name, exactly=exactly) or next(retired, None)

    def full_name(self, name: str) -> str:
        """Of a skill that is live, or that once was."""
        if skill := self.find(name):
            return skill.full_name
        for kind, stored in self.state.versions:
            if kind == "skill" and (stored == name or stored.endswith(f"/{name}")):
                return stored
        raise NotFound(f'there is no skill "{name}".')

    def cases(self, rows: Iterable[object]) -> Iterator[Case]:
        """Stored cases follow their skills, and outlive them."""
        for case in map(Case.model_validate, rows):
            names = (current_key(self.state, ("skill", name))[1] for name in case.expected)
            if (kept := tuple(name for name in names if name in self.skills)) or not case.expected:
                yield case if kept == case.expected else case.model_copy(update={"expected": kept})

    def _skill(self, version: Version) -> Skill:
        local = self.files.skills.get(version.name) if self.files else None
        return local if local and self.is_as_in_files(version.name) else with_code(skill_of(version), local)

    def _is_out(self, name: str) -> bool:
        """Whether it names a skill that is not served now. Any other unknown name is a slip, and an error."""
        if name in self.catalogue:
            return False
        local = self.files and self.files.catalogue
        return name in self.catalogue.hidden or bool(local and (name in local or name in local.hidden))


def _names(skills: Iterable[Skill]) -> list[str]:
    return [name for skill in skills for name in (skill.name, skill.full_name, *skill.aliases)]


def _refuse_retired_dependencies(skills: list[Skill], retired: set[str]) -> None:
    names = Names(skills)
    for skill in skills:
        for name in skill.dependencies:
            if name in retired and not names.all_called(name):
                raise SkillpickError(
                    f'{skill.place}: skill "{skill.name}" depends on "{name}", so that one cannot be in retirement. '
                    f'Remove the dependency, or retire "{skill.name}" too.'
                )
