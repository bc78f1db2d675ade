"""From files to a change. Only what has changed in them since they were last seen is applied to what is live."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.live.definitions import redefined
from skillpick.live.files import Files
from skillpick.live.merge import conflicts, copied, keyed, patched, same
from skillpick.live.release import Release
from skillpick.live.setup import Paths, Setup, followed
from skillpick.skills.case import Case
from skillpick.skills.names import some
from skillpick.store.changes import State, Version

log = logging.getLogger("skillpick")


def import_files(
    release: Release, files: Files, paths: Paths | None = None, *, overwrite: bool = False
) -> list[Version]:
    """With the `paths` that they were read by, the files are all that the history follows.

    Without them, the sources and lists that the settings do not name stay as they are.
    """
    earlier = paths and followed(release.state)
    sources = files.sources.union(earlier.source_names if earlier else ())
    written = import_skills(release.state, files.contents, sources, overwrite=overwrite)
    _refuse_emptied_files(written, files)
    for name, rows in _lists(release, files, sources, whole=paths is not None).items():
        written += _merged_list(release.state.get("list", name), rows, overwrite)
    if paths and (setup := Setup.of(paths, files)) != Setup.stored_in(release.state):
        written.append(setup.version())
    return written


def import_skills(
    state: State, contents: dict[str, Any], sources: Collection[str], *, overwrite: bool = False
) -> list[Version]:
    """`contents` is all that these sources hold now, by full name."""
    gone = defaultdict[str, list[Version]](list)
    for each in state.versions.values():
        from_files = each.kind == "skill" and (each.in_files or (overwrite and each.action == "publish"))
        if from_files and each.name not in contents and each.base and each.base["source"] in sources:
            gone[each.base["definition"]["name"]].append(each)
    # What is gone keeps its edits and its retirement, for the day that it is back.
    written = [
        each._replace(action="retire" if each.action == "retire" else "withdraw", in_files=False)
        for namesakes in gone.values()
        for each in namesakes
    ]
    renamed = {}
    for name, content in contents.items():
        version = state.get("skill", name)
        if not version.in_files and (former := _formerly(content, gone.get(content["definition"]["name"], []))):
            version, renamed[former.name] = former._replace(name=name), name
            written.append(_merged_skill(version, content, overwrite))
        elif not _is_seen(version, content) or (overwrite and is_edited(version)):
            written.append(_merged_skill(version, content, overwrite))
    for example in state.of_kind("example") if renamed else ():
        expected = [renamed.get(name, name) for name in example.content["expected"]]
        if expected != example.content["expected"]:
            written.append(example._replace(content=example.content | {"expected": expected}))
    return written


def is_edited(version: Version) -> bool:
    """Whether a skill that the files have is served otherwise, or not at all."""
    return version.action != "publish" or not same(version.content["definition"], version.base["definition"])


def overruling(files: Files, state: State, written: Sequence[Version]) -> Iterator[Version]:
    """A file's edit that still waits at the gate is older than these, so the fields that they touch count as seen."""
    for version in written:
        now, content = state.get(*version.key), files.contents.get(version.name)
        if version.kind == "skill" and version.in_files and content and now.content and not _is_seen(version, content):
            edit = now.content["definition"], version.content["definition"]
            seen = copied(version.base["definition"], content["definition"], where=edit)
            version = version._replace(base=version.base | {"definition": seen})
        yield version


def _is_seen(version: Version, content: dict[str, Any]) -> bool:
    """Only the file's name counts, since its path depends on the working folder."""
    base = version.base
    return (
        version.in_files and same(base["definition"], content["definition"]) and _file_name(base) == _file_name(content)
    )


def _file_name(content: dict[str, Any]) -> str:
    return str(content["file"]).rpartition("/")[2]


def _formerly(content: dict[str, Any], gone: list[Version]) -> Version | None:
    """A full name changes when a source is renamed, a skill moves, or a namesake appears in another file."""
    for keys in (("source", "file"), ("definition",)):
        for version in gone:
            if all(version.base[key] == content[key] for key in keys):
                return version
    return None


def _merged_skill(version: Version, content: dict[str, Any], overwrite: bool) -> Version:
    read = version._replace(action="publish", content=content, base=content, in_files=True)
    if overwrite or not version.content:
        return read
    if version.action == "retire" or (version.action == "withdraw" and version.in_files):
        why = "retired" if version.action == "retire" else "rolled back"
        log.warning("%s was %s, so it stays out although its file has changed. Undo that change.", version.name, why)
        read = read._replace(action=version.action)
    ours, base, theirs = content["definition"], (version.base or version.content), version.content["definition"]
    if fields := sorted({path[0] for path in conflicts(theirs, base["definition"], ours)}):
        log.warning("The file's edit to %s replaces an earlier edit of its %s.", version.name, ", ".join(fields))
    merged = patched(theirs, base["definition"], ours)
    return read if same(merged, ours) else redefined(read, merged)


def _merged_list(version: Version, rows: list[Any], overwrite: bool) -> Iterator[Version]:
    served, base = version.content if version.action == "publish" else [], version.base or []
    if not same(base, rows) or (overwrite and not same(served, rows)):
        as_read = overwrite or same(served, base)
        merged = rows if as_read else list(patched(keyed(served), keyed(base), keyed(rows)).values())
        yield version._replace(action="publish", content=merged, base=rows, in_files=True)


def _refuse_emptied_files(written: Sequence[Version], files: Files) -> None:
    """An emptied file is more often a failed save than a decision, so only deleting it removes all its skills."""
    read = files.catalogue
    gone = (each for each in written if each.kind == "skill" and not each.in_files and each.name not in read.hidden)
    lost = (each.base for each in gone if each.base["definition"]["name"] not in read)
    if emptied := files.without_skills({each["file"] for each in lost if each["source"] not in files.servers}):
        raise SkillpickError(f"{', '.join(some(emptied))}: no skill is left in it. If that is meant, delete the file.")


def _lists(release: Release, files: Files, sources: Collection[str], whole: bool) -> dict[str, list[Any]]:
    def rows(cases: list[Case]) -> list[dict[str, Any]]:
        return [row for case in cases if (row := _row(case, files, release, sources))]

    state, settings = release.state, release.settings
    others = [name for name in state.listed("order") if _is_elsewhere(state.get("skill", name), sources)]
    hidden = files.catalogue.hidden.union(() if whole else state.listed("hidden"))
    lists: dict[str, list[Any]] = {"order": [*files.contents, *others], "hidden": sorted(hidden)}
    lists |= {"examples": rows(files.examples)} if whole or settings.examples else {}
    lists |= {"traffic": files.traffic} if whole or settings.traffic else {}
    lists |= {"calibration": rows(files.calibration)} if whole or settings.calibrate else {}
    return lists


def _is_elsewhere(version: Version, sources: Collection[str]) -> bool:
    return bool(version.content) and version.content["source"] not in sources


def _row(case: Case, files: Files, release: Release, sources: Collection[str]) -> dict[str, Any] | None:
    """Under full names, which still mean the same skills when others are published."""

    def full_name(name: str) -> str:
        other = None if name in files.catalogue else release.find(name, retired_too=True)
        if other and other.origin.source not in sources:
            return other.full_name
        return files.catalogue.skills[files.catalogue.position(name, case.place)].full_name

    shown = [full_name(name) for name in case.expected if name not in files.catalogue.hidden]
    row = case.model_dump(mode="json", include={"request", "needs_all", "history"}, exclude_defaults=True)
    return row | {"expected": shown} if shown or not case.expected else None
