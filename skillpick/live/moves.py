"""Following a skill whose full name changes, as when it moves to another source or a namesake appears beside it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from skillpick.live.definitions import file_name
from skillpick.store.changes import Key, State, Version

_MOVED_TO = "moved_to"
_SIGNS: tuple[Callable[[dict[str, Any]], object], ...] = (lambda content: content["definition"], file_name, bool)
"""What the old and the new skill have in common beside their name, surest first. In the end the name is enough."""


def moves(gone: Iterable[Version], arrived: Mapping[str, dict[str, Any]]) -> dict[str, Version]:
    """For each skill that is new under its full name, the namesake that it was before."""
    namesakes, found = defaultdict[str, list[Version]](list), {}
    for version in (each for each in gone if not has_moved(each)):
        namesakes[version.content["definition"]["name"]].append(version)
    for sign in _SIGNS if namesakes else ():
        for name, content in arrived.items():
            candidates = namesakes.get(content["definition"]["name"], [])
            alike = [each for each in candidates if sign(each.base or each.content) == sign(content)]
            if name not in found and len(alike) == 1:
                found[name] = candidates.pop(candidates.index(alike[0]))
    return found


def moved_to(version: Version, name: str) -> Version:
    """What stays behind under the old name."""
    return version._replace(action="withdraw", content=version.content | {_MOVED_TO: name}, in_files=False)


def has_moved(version: Version) -> bool:
    return version.kind == "skill" and _MOVED_TO in (version.content or ())


def current_key(state: State, key: Key) -> Key:
    while has_moved(version := state.get(*key)):
        key = "skill", version.content[_MOVED_TO]
    return key


def under_current_names(past: State, state: State) -> State:
    versions = {current_key(state, key): each for key, each in past.versions.items() if not has_moved(each)}
    return replace(past, versions=versions)
