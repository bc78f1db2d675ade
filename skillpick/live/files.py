"""What the files hold, and noticing that they have changed."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from time import monotonic
from typing import Any, Self

from skillpick.errors import SkillpickError
from skillpick.index.cache import fingerprint
from skillpick.live.definitions import content
from skillpick.settings import Settings, Source
from skillpick.skills.case import Case, read_cases, read_traffic, without_starters
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files.document import read_text, stamp
from skillpick.skills.folder import stamps
from skillpick.skills.skill import Skill
from skillpick.skills.sources import catalogue_of, load_catalogue, source_name

_IDLE_PER_SCAN = 20


@dataclass(frozen=True)
class Files:
    """What they held at one moment."""

    catalogue: Catalogue
    examples: Sequence[Case] = ()
    traffic: Sequence[str] = ()
    calibration: Sequence[Case] = ()
    named: tuple[Source, ...] = ()
    overlay_fingerprint: str = ""
    servers: tuple[str, ...] = ()
    """The sources whose skills an MCP server lists."""

    @classmethod
    def read(cls, settings: Settings, catalogue: Catalogue | None = None) -> Self:
        return cls(
            catalogue_of(settings) if catalogue is None else catalogue,
            [case for file in settings.examples for case in read_cases(file)],
            [request for file in settings.traffic for request in read_traffic(file)],
            [case for file in settings.calibrate for case in read_cases(file)],
            settings.sources,
            fingerprint(read_text(settings.overlay))[:16] if settings.overlay else "",
        )

    @cached_property
    def skills(self) -> dict[str, Skill]:
        """By full name, each under the name that its source gave it."""
        return {
            skill.full_name: skill if skill.name == skill.bare_name else skill.revised(name=skill.bare_name)
            for skill in self.catalogue
        }

    @cached_property
    def contents(self) -> dict[str, dict[str, Any]]:
        """The skills as the store holds them."""
        return {name: content(skill) for name, skill in self.skills.items()}

    @cached_property
    def sources(self) -> set[str]:
        return {*map(source_name, self.named), *self.servers}

    def without_skills(self, files: Iterable[str]) -> list[str]:
        """Those of the files that are still in a source, and give no skill."""
        folders = [source.path.resolve() for source in self.named]
        present = [Path(file) for file in files if Path(file).exists()]
        in_sources = [file for file in present if any(map(file.resolve().is_relative_to, folders))]
        used = {each.origin.file for skill in self.catalogue for each in skill.versions} if in_sources else set()
        resolved = {file.resolve() for file in used if file}
        return sorted(str(file) for file in in_sources if file.resolve() not in resolved)


def configured_cases(settings: Settings) -> list[Case]:
    """They are read again only when their files change."""
    return list(_cases_in(tuple((file, file.resolve(), stamp(file)) for file in settings.cases)))


@lru_cache(1)
def _cases_in(stamped: tuple[tuple[Path, Path, object], ...]) -> list[Case]:
    return without_starters(case for file, *_ in stamped for case in read_cases(file))


def gate_stamps(settings: Settings) -> list[object]:
    """They change when a file that the gate reads does."""
    return [stamp(file) for file in (*settings.cases, settings.gate.baseline) if file]


def readable_skills(sources: Iterable[Source]) -> list[Skill]:
    """For their code alone, while an edit keeps the files from being read as one catalogue."""
    skills: list[Skill] = []
    for source in sources:
        with suppress(SkillpickError):
            skills += load_catalogue([source], adjust=lambda read: [each.revised(dependencies=()) for each in read])
    return [skill.revised(name=skill.bare_name) for skill in skills]


def whole(catalogue: Catalogue) -> Catalogue:
    if not catalogue.complete:
        raise SkillpickError(f"{' '.join(catalogue.problems)} Nothing is published while a file cannot be read.")
    return catalogue


class Watcher:
    """It polls, since mounted volumes, swapped links and replaced folders send no events, or the wrong ones."""

    def __init__(self, settings: Settings) -> None:
        named = (settings.overlay, *settings.examples, *settings.traffic, *settings.calibrate, *settings.cases)
        self._paths = [*(source.path for source in settings.sources), *filter(None, named)]
        self._told = self._seen = self._scan()
        self._due = 0.0

    def changed(self, *, at_once: bool = False) -> bool:
        """True once for each edit, when two looks agree, so that a file is not read while it is being written."""
        if (start := monotonic()) < self._due and not at_once:
            return False
        earlier, self._seen = self._seen, self._scan()
        self._due = start + _IDLE_PER_SCAN * (monotonic() - start)
        if (self._seen != earlier and not at_once) or self._seen == self._told:
            return False
        self._told = self._seen
        return True

    def _scan(self) -> list[object]:
        return [each for path in self._paths for each in stamps(path)]
