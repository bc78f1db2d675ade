"""Going back: to an earlier state, or on one change alone. History is added to, never rewritten."""

from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from skillpick.eval.screening import identity
from skillpick.live.definitions import redefined
from skillpick.live.merge import ABSENT, KeyPath, at, conflicts, keyed, patched, same
from skillpick.live.release import Release
from skillpick.store.changes import History, Key, State, Version
from skillpick.store.errors import Conflict


def roll_back(release: Release, history: History, to: int, skill: str | None = None) -> list[Version]:
    """Everything, or one skill, as it was after that change. The files count as seen, so they do not redo it."""
    past = history.state_at(to and history.numbered(to).id)
    if not past.versions and release.files and not to:  # `publish` was the first to read the files.
        past = history.state_at(1)
    keys: list[Key] = list(release.state.versions) if skill is None else [("skill", release.full_name(skill))]
    if skill is None and release.skills and not any(past.of_kind("skill")):
        raise Conflict("that would leave the catalogue empty. Go back to a later change.")
    pairs = ((release.state.get(*key), past.get(*key)) for key in keys if key[0] != "setup")
    return [
        now._replace(
            action=then.action, content=then.content or now.content if then.kind != "list" else then.content or []
        )
        for now, then in pairs
        if not same(_document(now), _document(then))
    ]


def undo(release: Release, history: History, number: int) -> list[Version]:
    """Takes back what that change did and keeps all later ones, or names the one that is in the way."""
    change, earlier, written = history.numbered(number), history.state_at(number - 1), []
    for version in (each for each in history.written_by(change) if each.kind != "setup"):
        current = release.state.get(*version.key)
        now, after, before = map(_document, (current, version, earlier.get(*version.key)))
        for path in conflicts(now, after, before):
            what = f"the {path[1]} of {version.name}" if path[1:] and version.kind == "skill" else version.name
            _refuse(history, number, current, f"changed {what}", path)
        if not same(now, undone := patched(now, after, before)):
            written.append(_with_document(current, undone))
    for version, what in _relying(release, written):
        _refuse(history, number, version, what)
    return written


def _document(version: Version) -> Any:
    """What a version makes live, in a shape that merges."""
    if version.kind == "list":
        return keyed(version.content or [])
    if version.action == "withdraw":
        return ABSENT
    return {
        "action": version.action,
        "fields": version.content["definition"] if version.kind == "skill" else version.content,
    }


def _with_document(version: Version, document: Any) -> Version:
    if version.kind == "list":
        return version._replace(action="publish", content=list(document.values()))
    if document is ABSENT:
        return version._replace(action="withdraw")
    version = version._replace(action=document["action"])
    return (
        redefined(version, document["fields"])
        if version.kind == "skill"
        else version._replace(content=document["fields"])
    )


def _relying(release: Release, written: Sequence[Version]) -> Iterator[tuple[Version, str]]:
    """What is live now and could not be beside these."""
    touched, state = {version.key for version in written}, release.state
    for version in written:
        if version.kind == "skill" and version.action != "publish" and version.name in release.skills:
            for skill in map(release.catalogue.__getitem__, release.catalogue.dependants(version.name)):
                if ("skill", skill.full_name) not in touched:
                    yield state.get("skill", skill.full_name), f"left {skill.full_name} depending on {version.name}"
        elif version.kind == "example" and version.action == "publish":
            for other in examples_of(state, version.content["request"]):
                if other.key not in touched:
                    yield other, "corrected the same request"


def examples_of(state: State, request: str) -> list[Version]:
    return [each for each in state.of_kind("example") if identity(each.content["request"]) == identity(request)]


def _refuse(history: History, number: int, version: Version, what: str, path: KeyPath = ()) -> NoReturn:
    """Names the first later change that gave the version its value at `path`."""
    value, versions = at(_document(version), *path), history.versions_of(version.key)
    later = (its for its, each in versions if its > number and same(at(_document(each), *path), value))
    other = next(later, versions[-1][0])
    raise Conflict(f"change {number} cannot be undone by itself: change {other} {what}. Undo that one first.")
