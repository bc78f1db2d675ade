"""The half of a library that is in files."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Self

from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases, read_traffic
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.folder import candidate_files
from skillpick.skills.skill import Skill
from skillpick.skills.sources import catalogue_of

_IDLE_PER_SCAN = 20


@dataclass(frozen=True)
class Files:
    """What they held at one moment."""

    catalogue: Catalogue
    examples: list[Case]
    traffic: list[str]
    calibration: list[Case]

    @classmethod
    def read(cls, settings: Settings, catalogue: Catalogue | None = None) -> Self:
        return cls(
            catalogue or catalogue_of(settings),
            [case for file in settings.examples for case in read_cases(file)],
            [request for file in settings.traffic for request in read_traffic(file)],
            [case for file in settings.calibrate for case in read_cases(file)],
        )

    @cached_property
    def skills(self) -> dict[str, Skill]:
        """By full name, each under the name that its source gave it."""
        return {
            skill.full_name: skill if skill.name == skill.bare_name else skill.revised(name=skill.bare_name)
            for skill in self.catalogue
        }

    @cached_property
    def sources(self) -> set[str]:
        return {skill.origin.source for skill in self.catalogue}


class Watcher:
    """It polls, since mounted volumes, swapped links and replaced folders send no events, or the wrong ones."""

    def __init__(self, settings: Settings) -> None:
        named = (settings.overlay, *settings.examples, *settings.traffic, *settings.calibrate, *settings.cases)
        self._paths = [*(source.path for source in settings.sources), *filter(None, named)]
        self._told = self._seen = self._scan()
        self._due = 0.0

    def changed(self) -> bool:
        """True once for each edit, when two looks agree, so that a file is not read while it is being written."""
        if (start := monotonic()) < self._due:
            return False
        earlier, self._seen = self._seen, self._scan()
        self._due = start + _IDLE_PER_SCAN * (monotonic() - start)
        if self._seen != earlier or self._seen == self._told:
            return False
        self._told = self._seen
        return True

    def _scan(self) -> list[object]:
        seen: list[object] = []
        for path in self._paths:
            seen += list(map(_stamp, candidate_files(path, seen.append) if path.is_dir() else [path]))
        return seen


def _stamp(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:
        return None
    return file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
