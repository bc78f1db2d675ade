"""Going back: to an earlier state, or on one change alone. History is added to, never rewritten."""

from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from skillpick.live.definitions import redefined
from skillpick.live.examples import examples_by_request, key_of
from skillpick.live.merge import ABSENT, KeyPath, at, conflicts, keyed, patched, same
from skillpick.live.moves import current_key, under_current_names
from skillpick.live.release import Release
from skillpick.live.setup import Paths, followed
from skillpick.skills.case import Case
from skillpick.store.changes import History, Key, State, Version, taught_prefix
from skillpick.store.errors import Conflict


def roll_back(release: Release, history: History, to: int, skill: str | None = None) -> list[Version]:
    """Everything, or one skill, as it was after that change. The files count as seen, so they do not redo it."""
    state, past = release.state, history.state_at(history.numbered(to).id if to else 0)
    if not past.versions and release.files:  # There is no change 0 if `publish` was the first to read the files.
        past = history.state_at(1)
    if skill is None and release.skills and not any(past.of_kind("skill")):
        raise Conflict("that would leave the catalogue empty. Go back to a later change.")
    keys = list(state.versions) if skill is None else _keys_of(state, release.full_name(skill))
    past, paths = under_current_names(past, state), followed(state)
    pairs = ((state.get(*key), _document(past.get(*key))) for key in keys)
    return [_with_document(now, then) for now, then in pairs if _can_become(now, then, paths)]


def undo(release: Release, history: History, number: int) -> list[Version]:
    """Takes back what that change did and keeps all later ones, or names the one that is in the way."""
    state, paths, written = release.state, followed(release.state), []
    keys = dict.fromkeys(current_key(state, each.key) for each in history.written_by(history.numbered(number)))
    states = [under_current_names(history.state_at(each), state) for each in (number - 1, number)]
    for version in (state.get(*key) for key in keys):
        now, (before, after) = _document(version), (_document(each.get(*version.key)) for each in states)
        if not _can_become(version, undone := patched(now, after, before), paths):
            continue
        for path in conflicts(now, after, before):
            what = f"the {path[1]} of {version.name}" if path[1:] and version.kind == "skill" else version.name
            _refuse(history, number, version, f"changed {what}", path)
        written.append(_with_document(version, undone))
    for version, what in _relying(release, written):
        _refuse(history, number, version, what)
    return written


def _keys_of(state: State, full_name: str) -> list[Key]:
    """Of a skill, and of the examples that a model wrote for it."""
    taught = [key for key in state.versions if key[0] == "example" and key[1].startswith(taught_prefix(full_name))]
    return [current_key(state, ("skill", full_name)), *taught]


def _document(version: Version) -> Any:
    """What a version makes live, in a shape that merges."""
    if version.kind == "list":
        return keyed(version.content or [])
    if version.action == "withdraw":
        return ABSENT
    fields = version.content["definition"] if version.kind == "skill" else version.content
    return {"action": version.action, "fields": fields}


def _with_document(version: Version, document: Any) -> Version:
    if version.kind == "list":
        return version._replace(action="publish", content=list(document.values()))
    if document is ABSENT:
        return version._replace(action="withdraw")
    version, fields = version._replace(action=document["action"]), document["fields"]
    return redefined(version, fields) if version.kind == "skill" else version._replace(content=fields)


def _can_become(version: Version, document: Any, paths: Paths | None) -> bool:
    """Which sources there are is for the settings to say, and which tools there are for their servers."""
    if version.kind == "setup" or same(_document(version), document):
        return False
    if version.kind != "skill" or not (paths and version.base):
        return True
    if version.base["source"] in paths.servers:
        return version.in_files and document is not ABSENT
    return version.in_files or version.base["source"] in paths.source_names


def _relying(release: Release, written: Sequence[Version]) -> Iterator[tuple[Version, str]]:
    """What is live now and could not be beside these."""
    touched, state = {version.key for version in written}, release.state
    examples = examples_by_request(state)
    for version in written:
        if version.kind == "skill" and version.action != "publish" and version.name in release.skills:
            for skill in map(release.catalogue.__getitem__, release.catalogue.dependants(version.name)):
                if ("skill", skill.full_name) not in touched:
                    yield state.get("skill", skill.full_name), f"left {skill.full_name} depending on {version.name}"
        elif version.kind == "example" and version.action == "publish":
            for other in examples.get(key_of(Case.model_validate(version.content)), ()):
                if other.key not in touched:
                    yield other, "corrected the same request"


def _refuse(history: History, number: int, version: Version, what: str, path: KeyPath = ()) -> NoReturn:
    """Names the first later change that gave the version its value at `path`."""
    value, versions = at(_document(version), *path), history.versions_of(version.key)
    later = (its for its, each in versions if its > number and same(at(_document(each), *path), value))
    other = next(later, versions[-1][0])
    raise Conflict(f"change {number} cannot be undone by itself: change {other} {what}. Undo that one first.")
