"""Files, published skills and accepted feedback, put together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from skillpick.errors import SkillpickError
from skillpick.library.definitions import etag, skill_of
from skillpick.library.files import Files
from skillpick.router.lessons import Lessons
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
class Edition:
    """It never changes, so whoever holds one sees a single revision. Each part is built when it is first needed."""

    settings: Settings
    files: Files | None
    state: State

    @cached_property
    def published(self) -> dict[str, Version]:
        """The versions in force. The later edit wins: one lapses when its skill changes in the files."""
        return {each.name: each for each in self.state.of_kind("skill") if each.base == self.base(each.name)}

    @cached_property
    def skills(self) -> dict[str, Skill]:
        """By full name. In the files' order, so that the revision is the one that `skillpick gate` reports."""
        skills = dict(self.files.skills) if self.files else {}
        order = {name: position for position, name in enumerate(self.state.listed("order"))}
        for name in sorted(self.published, key=lambda name: (order.get(name, len(order)), name)):
            if self.published[name].action == "retire":
                skills.pop(name, None)
            else:
                skills[name] = with_code(skill_of(self.published[name]), skills.get(name))
        return skills

    @cached_property
    def retired(self) -> list[Skill]:
        return [skill_of(version) for version in self.published.values() if version.action == "retire"]

    @cached_property
    def catalogue(self) -> Catalogue:
        hidden = [name for skill in self.retired for name in (skill.name, skill.full_name, *skill.aliases)]
        if hidden:
            _refuse_retired_dependencies(list(self.skills.values()), set(hidden))
        if not self.files:
            return Catalogue(list(self.skills.values()), hidden=[*hidden, *self.state.listed("hidden")])
        read = self.files.catalogue
        if not self.published:
            return read
        return Catalogue(
            list(self.skills.values()),
            problems=read.problems,
            stale_overlay=read.stale_overlay,
            hidden=[*hidden, *read.hidden],
        )

    @cached_property
    def accepted(self) -> list[Case]:
        """The examples that came from feedback."""
        return list(self._cases(version.content for version in sorted(self.state.of_kind("example"))))

    @property
    def router(self) -> Router:
        if not self.skills:
            raise Unavailable("the catalogue is empty. Publish a skill, or name a source with -c.")
        return self._router

    @cached_property
    def _router(self) -> Router:
        if self.files:
            examples, traffic, calibration = self.files.examples, self.files.traffic, self.files.calibration
        else:
            examples, calibration = (list(self._cases(self.state.listed(name))) for name in ("examples", "calibration"))
            traffic = self.state.listed("traffic")
        examples = [*examples, *self.accepted]
        lessons = Lessons.of(self.catalogue, examples=examples, traffic=traffic, calibration=calibration)
        return Router(self.catalogue, self.settings, lessons)

    @property
    def revision(self) -> str | None:
        return self.router.revision if self.skills else None

    def prepare(self, *, multilingual: bool) -> None:
        """Does all the work that the first request would otherwise wait for."""
        self.router.prepare(multilingual=multilingual)
        _ = self.revision

    def base(self, full_name: str) -> str | None:
        """The fingerprint of that skill in the files, as last seen if its source is not read here."""
        version = self.state.versions.get(("skill", full_name))
        source = version and version.content and version.content["source"]
        if self.files and (full_name in self.files.skills or source in self.files.sources):
            return etag(self.files.skills.get(full_name))
        return version.base if version else None

    def find(self, name: str) -> Skill | None:
        return self.catalogue[name] if name in self.catalogue else None  # noqa: SIM401

    def full_name(self, name: str) -> str:
        """Of a skill that is live, or that once was."""
        if skill := self.find(name):
            return skill.full_name
        for kind, stored in self.state.versions:
            if kind == "skill" and (stored == name or stored.endswith(f"/{name}")):
                return stored
        raise NotFound(f'there is no skill "{name}".')

    def _cases(self, rows: Iterable[object]) -> Iterator[Case]:
        """Stored cases outlive their skills."""
        for case in map(Case.model_validate, rows):
            if (kept := tuple(name for name in case.expected if name in self.skills)) or not case.expected:
                yield case.model_copy(update={"expected": kept})


def _refuse_retired_dependencies(skills: list[Skill], retired: set[str]) -> None:
    names = Names(skills)
    for skill in skills:
        for name in skill.dependencies:
            if name in retired and not names.all_called(name):
                raise SkillpickError(
                    f'{skill.place}: skill "{skill.name}" depends on "{name}", so that one cannot be in retirement. '
                    f'Remove the dependency, or retire "{skill.name}" too.'
                )
