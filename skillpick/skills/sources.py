"""From sources to a catalogue."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from os import PathLike
from os.path import realpath
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from pydantic import ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.settings import SETTINGS_FILE, Settings, Source
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files.collector import collector_paused
from skillpick.skills.folder import is_folder
from skillpick.skills.installed import Installed
from skillpick.skills.names import Hidden, Names, with_distinct_full_names
from skillpick.skills.skill import Skill
from skillpick.skills.versions import newest_of_each

log = logging.getLogger("skillpick")


class Named(Protocol):
    """A skill, or a framework's tool."""

    @property
    def name(self) -> str: ...


SourceLike: TypeAlias = (
    str | PathLike[str] | Source | Named | Mapping[str, Any] | Callable[..., Any] | Sequence["SourceLike"]
)


def catalogue_of(settings: Settings, sources: Sequence[SourceLike] = ()) -> Catalogue:
    """The catalogue that the settings describe, or their overlay and core skills on other `sources`."""
    if not (sources or settings.sources):
        raise SkillpickError(
            f'the catalogue is empty. Name your skills with -c SOURCE, or under "sources" in {SETTINGS_FILE}.'
        )
    return load_catalogue(sources or settings.sources, overlay=settings.overlay, core=settings.core)


@collector_paused()
def load_catalogue(
    sources: Sequence[SourceLike],
    *,
    overlay: Path | None = None,
    core: Sequence[str] = (),
    already_read: Mapping[Source, list[Skill]] | None = None,
    adjust: Callable[[list[Skill]], list[Skill]] = list,
) -> Catalogue:
    """The skills of all the sources, changed by the overlay and then by `adjust`, with those named in `core` pinned.

    `already_read` gives the skills of sources that are not to be read from disk.
    """
    # The hook has its skills from the cache, and starts sooner without the readers.
    from skillpick.skills.readers import read_objects
    from skillpick.skills.scan import Scan

    given = list(_flattened(sources))
    # Sorted, so that the order in which sources are given changes nothing.
    ordered = sorted((each for each in given if isinstance(each, Source)), key=_order)
    on_disk = list(
        {(source_name(each), realpath(each.path), each.include, each.exclude): each for each in ordered}.values()
    )

    skills: list[Skill] = []
    removed: list[Skill] = []
    scan = Scan(overlay)
    problems = scan.problems
    for source in on_disk:
        for skill in (already_read or {}).get(source) or scan.read(source, source_name(source)):
            (skills if _is_wanted(skill, source) else removed).append(skill)
    skills += read_objects(each for each in given if not isinstance(each, Source))
    skills = with_distinct_full_names(newest_of_each(skills))

    stale: dict[str, str] = {}
    if overlay:
        from skillpick.skills.overlay import apply_overlay

        overlaid = apply_overlay(Path(overlay), skills)
        excluded = Hidden.beside(Names(()), _every_name(removed))
        stale = {name: message for name, message in overlaid.stale.items() if name not in excluded}
        skills, removed = overlaid.shown, removed + overlaid.hidden

    if not skills:
        raise SkillpickError(_why_empty(on_disk, removed, problems))
    for message in (*problems, *stale.values()):
        log.warning(message)
    return Catalogue(
        adjust(skills),
        core=core,
        problems=problems,
        stale_overlay=stale,
        hidden=_every_name(removed),
        passed_over=scan.passed_over | {each.place: f'"{each.name}" is excluded or hidden' for each in removed},
    )


def _order(source: Source) -> tuple[int, str, str]:
    return source.precedence if isinstance(source, Installed) else 0, source_name(source), repr(source)


def _flattened(source: SourceLike) -> Iterator[object]:
    if isinstance(source, str | PathLike):
        try:
            yield Source(path=Path(source))
        except ValidationError as error:
            raise SkillpickError(explain(error)) from None
    elif isinstance(source, list | tuple):
        for each in source:
            yield from _flattened(each)
    else:
        yield source


def source_name(source: Source) -> str:
    path = source.path.resolve() if source.path.name in ("", "..") else source.path
    return source.name or (path.name if is_folder(path) else path.stem)


def _is_wanted(skill: Skill, source: Source) -> bool:
    if source.include and not any(fnmatchcase(skill.name, pattern) for pattern in source.include):
        return False
    return not (source.exclude and any(fnmatchcase(skill.name, pattern) for pattern in source.exclude))


def _every_name(skills: Iterable[Skill]) -> set[str]:
    return {name for skill in skills for name in (skill.bare_name, skill.full_name, *skill.aliases)}


def _why_empty(sources: Sequence[Source], removed: Sequence[Skill], problems: Sequence[str]) -> str:
    if problems:
        return "\n".join([*problems, "No other file holds a skill, so the catalogue is empty."])
    where = ", ".join(str(source.path) for source in sources) or "sources"
    if removed:
        return f"{where}: the catalogue is empty, because every skill is hidden or excluded."
    return f"{where}: the catalogue is empty. Expected skills, a tool list, OpenAPI, SKILL.md or skill.yaml."
