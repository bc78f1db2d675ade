"""From sources to a catalogue."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from os import PathLike
from os.path import isdir, realpath
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.settings import SETTINGS_FILE, Settings, Source
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files.collector import collector_paused
from skillpick.skills.files.document import EmptyFile
from skillpick.skills.folder import candidate_files
from skillpick.skills.names import Hidden, Names, with_distinct_full_names
from skillpick.skills.readers import read_file, read_objects
from skillpick.skills.skill import Skill
from skillpick.skills.versions import newest_of_each

log = logging.getLogger("skillpick")

_MAY_BE_EMPTY = ("cases", "examples", "traffic", "overlay")
"""The usual names of the other files that stand beside the skills."""

SourceLike: TypeAlias = (
    str | PathLike[str] | Source | Skill | Mapping[str, Any] | Callable[..., Any] | Sequence["SourceLike"]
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
    given = list(_flattened(sources))
    # Sorted, so that the order in which sources are given changes nothing.
    ordered = sorted(
        (each for each in given if isinstance(each, Source)), key=lambda each: (source_name(each), repr(each))
    )
    on_disk = list(
        {(source_name(each), realpath(each.path), each.include, each.exclude): each for each in ordered}.values()
    )

    skills: list[Skill] = []
    removed: list[Skill] = []
    problems: list[str] = []
    for source in on_disk:
        for skill in (already_read or {}).get(source) or _read(source, problems, overlay):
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
    return Catalogue(adjust(skills), core=core, problems=problems, stale_overlay=stale, hidden=_every_name(removed))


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
    return source.name or (path.name if _is_folder(path) else path.stem)


def _is_folder(path: Path) -> bool:
    return isdir(path)  # noqa: PTH112 (Path's own raises where it may not look. Reading will say so.)


def _read(source: Source, problems: list[str], overlay: Path | None) -> list[Skill]:
    name, is_folder, skills = source_name(source), _is_folder(source.path), []
    for file in candidate_files(source.path, problems.append) if is_folder else [source.path]:
        try:
            skills += read_file(file, name, named=not is_folder)
        except EmptyFile as error:
            is_the_overlay = overlay and realpath(file) == realpath(overlay)
            if not (is_folder and (is_the_overlay or file.stem.lower() in _MAY_BE_EMPTY)):
                problems.append(str(error))
        except SkillpickError as error:
            if not is_folder:
                raise
            problems.append(str(error))
    return skills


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
