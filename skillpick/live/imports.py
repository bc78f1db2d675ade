"""From files to a change. Only what has changed in them since they were last seen is applied to what is live."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.live.definitions import file_name, redefined
from skillpick.live.files import Files
from skillpick.live.merge import at, conflicts, copied, keyed, patched, same
from skillpick.live.moves import has_moved, moved_to, moves
from skillpick.live.release import Release
from skillpick.live.setup import Paths, Setup, followed
from skillpick.router.learn.data import up_to_date
from skillpick.skills.case import Case
from skillpick.skills.names import UnknownName, some
from skillpick.store.changes import State, Version


def import_files(
    release: Release, files: Files, paths: Paths | None = None, *, overwrite: bool = False
) -> list[Version]:
    """With the `paths` that they were read by, the files are all that the history follows.

    Without them, the sources and lists that the settings do not name stay as they are.
    """
    earlier = paths and followed(release.state)
    sources = files.sources.union(earlier.source_names if earlier else ())
    written = import_skills(release.state, files.contents, sources, servers=files.servers, overwrite=overwrite)
    _refuse_emptied_files(written, files)
    for name, rows in _lists(release, files, sources, whole=paths is not None).items():
        written += _merged_list(release.state, name, rows, overwrite)
    if paths and (setup := Setup.of(paths, files)) != Setup.stored_in(release.state):
        written.append(setup.version())
    return written


def import_skills(
    state: State,
    contents: dict[str, Any],
    sources: Collection[str],
    *,
    servers: Collection[str] = (),
    overwrite: bool = False,
) -> list[Version]:
    """`contents` is all that these sources hold now, by full name. A server's tool is never another skill, moved."""
    others = [each for each in state.versions.values() if each.kind == "skill" and each.name not in contents]
    # What leaves keeps its edits and its retirement, for the day that it is back.
    written = {
        each.name: each._replace(action="retire" if each.action == "retire" else "withdraw", in_files=False)
        for each in others
        if each.base and each.base["source"] in sources and (each.in_files or (overwrite and each.action == "publish"))
    }
    gone = (each for each in others if each.content and (each.name in written or not each.in_files))
    arrived = {name: new for name, new in contents.items() if new["source"] not in servers and _is_new(state, name)}
    formerly = moves(gone, arrived)
    for name, content in contents.items():
        version = state.get("skill", name)
        if name in formerly:
            written[formerly[name].name] = moved_to(formerly[name], name)
            version = formerly[name]._replace(name=name, in_files=False)
        if not _is_seen(version, content) or (overwrite and is_edited(version)):
            written[name] = _merged_skill(version, content, overwrite)
    return list(written.values())


def warnings(before: State, written: Sequence[Version]) -> Iterator[str]:
    """What the author of an edit to the files would not expect."""
    for version in (each for each in written if each.kind == "skill" and each.in_files):
        earlier = before.get(*version.key)
        if version.base is earlier.base:
            continue
        if version.action != "publish":
            why = "retired" if version.action == "retire" else "rolled back"
            yield f"{version.name} was {why}, so it stays out although its file has changed. Undo that change."
        elif earlier.base:
            served, seen, read = (each["definition"] for each in (earlier.content, earlier.base, version.base))
            lost = (
                path
                for path in conflicts(served, seen, read)
                if same(at(read, *path), at(version.content["definition"], *path))
            )
            if fields := sorted({path[0] for path in lost}):
                yield f"The file's edit to {version.name} replaces an earlier edit of its {', '.join(fields)}."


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
            if not same(seen, version.base["definition"]):
                version = version._replace(base=version.base | {"definition": seen})
        yield version


def _is_new(state: State, name: str) -> bool:
    version = state.get("skill", name)
    return not version.content or has_moved(version)


def _is_seen(version: Version, content: dict[str, Any]) -> bool:
    base = version.base
    return (
        version.in_files and same(base["definition"], content["definition"]) and file_name(base) == file_name(content)
    )


def _merged_skill(version: Version, content: dict[str, Any], overwrite: bool) -> Version:
    read = version._replace(action="publish", content=content, base=content, in_files=True)
    if overwrite or not version.content or has_moved(version):
        return read
    is_rolled_back = version.action == "withdraw" and version.in_files
    if version.action == "retire" or is_rolled_back:
        read = read._replace(action=version.action)
    served, seen = version.content["definition"], (version.base or version.content)["definition"]
    merged = patched(served, seen, content["definition"])
    return read if same(merged, content["definition"]) else redefined(read, merged)


def _merged_list(state: State, name: str, rows: list[Any], overwrite: bool) -> Iterator[Version]:
    version = state.get("list", name)
    served, base = state.listed(name), version.base or []
    if not same(base, rows) or (overwrite and not same(served, rows)):
        as_read = overwrite or same(served, base)
        merged = rows if as_read else list(patched(keyed(served), keyed(base), keyed(rows)).values())
        yield version._replace(action="publish", content=merged, base=rows, in_files=True)


def _refuse_emptied_files(written: Sequence[Version], files: Files) -> None:
    """An emptied file is more often a failed save than a decision, so only deleting it removes all its skills."""
    read = files.catalogue
    gone = (
        each
        for each in written
        if each.kind == "skill" and each.base and not each.in_files and each.name not in read.hidden
    )
    lost = (each.base for each in gone if each.base["definition"]["name"] not in read)
    if emptied := files.without_skills({each["file"] for each in lost if each["source"] not in files.servers}):
        raise SkillpickError(
            f"{', '.join(some(emptied))}: no skill is left in it. If that is meant, delete it or drop its source."
        )


def _lists(release: Release, files: Files, sources: Collection[str], whole: bool) -> dict[str, list[Any]]:
    def rows(cases: Sequence[Case]) -> list[dict[str, Any]]:
        return [row for case in cases if (row := _row(case, files, release, sources))]

    def is_known(name: str) -> bool:
        with suppress(UnknownName):
            return files.catalogue.knows(name) or bool(_from_other_source(name, files, release, sources))
        return False

    state, settings = release.state, release.settings
    others = [name for name in state.listed("order") if _is_elsewhere(state.get("skill", name), sources)]
    hidden = files.catalogue.hidden.union(() if whole else state.listed("hidden"))
    lists: dict[str, list[Any]] = {"order": [*files.contents, *others], "hidden": sorted(hidden)}
    lists |= {"examples": rows(up_to_date(files.examples, is_known))} if whole or settings.examples else {}
    lists |= {"traffic": list(files.traffic)} if whole or settings.traffic else {}
    lists |= {"calibration": rows(files.calibration)} if whole or settings.calibrate else {}
    return lists


def _is_elsewhere(version: Version, sources: Collection[str]) -> bool:
    return bool(version.content) and version.content["source"] not in sources


def _from_other_source(name: str, files: Files, release: Release, sources: Collection[str]) -> str | None:
    """The full name of the one skill that goes by this name, if it was published from outside these files."""
    other = None if name in files.catalogue else release.find(name, retired_too=True)
    return other.full_name if other and other.origin.source not in sources else None


def _row(case: Case, files: Files, release: Release, sources: Collection[str]) -> dict[str, Any] | None:
    """Under full names, which still mean the same skills when others are published."""

    def full_name(name: str) -> str:
        other = _from_other_source(name, files, release, sources)
        return other or files.catalogue.skills[files.catalogue.position(name, case.place)].full_name

    shown = [full_name(name) for name in case.expected if name not in files.catalogue.hidden]
    row = case.model_dump(mode="json", include={"request", "needs_all", "history"}, exclude_defaults=True)
    row |= {"labelled_by": "model"} if case.labelled_by == "model" else {}
    row |= {"from_run": case.from_run} if case.from_run else {}
    return row | {"expected": shown} if shown or not case.expected else None
