"""Which files a history follows, and so which of a store's histories belongs to a command's sources."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from skillpick.errors import SkillpickError
from skillpick.live.definitions import PUBLISHED
from skillpick.live.files import Files
from skillpick.settings import Settings
from skillpick.skills.sources import load_catalogue, source_name
from skillpick.store.changes import History, Key, State, Version
from skillpick.store.database import Store

_KEY: Key = ("setup", "files")


@dataclass(frozen=True)
class Paths:
    """The files that the settings name. They start from the store's folder, so that a project can be moved whole."""

    sources: list[str]
    source_names: list[str]
    servers: list[str]
    applied: dict[str, list[str]]
    """The overlay, the core skills, and the files that the router learns from."""
    as_typed: list[str] = field(compare=False)
    """The sources' paths from the working folder."""

    @classmethod
    def named_by(cls, settings: Settings, store: Store, servers: Sequence[str] = ()) -> Self:
        sources, home = [*(source.path for source in settings.sources), *settings.mcp.servers], _home(store)
        applied = {name: _relative(getattr(settings, name), home) for name in ("examples", "traffic", "calibrate")}
        applied |= {"overlay": _relative(filter(None, [settings.overlay]), home), "core": sorted(settings.core)}
        names = sorted({*map(source_name, settings.sources), *servers})
        return cls(_relative(sources, home), names, sorted(servers), applied, _relative(sources, Path()))


@dataclass(frozen=True)
class Setup:
    """The paths that a history follows, and what was found on reading them."""

    paths: Paths
    problems: list[str]
    stale_overlay: list[str]
    overlay_fingerprint: str

    @classmethod
    def of(cls, paths: Paths, files: Files) -> Self:
        read = files.catalogue
        return cls(paths, list(read.problems), list(read.stale_overlay), files.overlay_fingerprint)

    @classmethod
    def stored_in(cls, state: State) -> Self | None:
        stored = state.get(*_KEY).content
        return cls(**stored | {"paths": Paths(**stored["paths"])}) if stored else None

    def version(self) -> Version:
        return Version(*_KEY, "publish", asdict(self))


def followed(state: State) -> Paths | None:
    """None for a store that replicas share, and for a history that has not followed any files yet."""
    return setup.paths if (setup := Setup.stored_in(state)) else None


def followed_by(history: History) -> Paths | None:
    """The same, without reading the history's skills."""
    return followed(State().after((version for _, version in history.versions_of(_KEY)), 0))


def history_of(settings: Settings, store: Store) -> History:
    """The history of the settings' sources, which is a new one if the store has not seen them."""
    histories = History.all_in(store)
    if store.shared or not histories:
        return History(store)
    ours = Paths.named_by(settings, store)
    paths = {history: followed_by(history) for history in histories}
    if not ours.sources:
        if len(histories) > 1:
            listed = "; ".join(", ".join(each.as_typed) for each in paths.values() if each)
            raise SkillpickError(f"{store} has the histories of several catalogues ({listed}). Name one with -c.")
        return histories[0]

    known = {history: theirs for history, theirs in paths.items() if theirs and _is_same_place(theirs, ours, store)}
    if known:
        return max(known, key=lambda history: _jaccard(known[history].sources, ours.sources))
    for history, theirs in paths.items():
        if _has_moved(history, theirs, ours, settings) if theirs else could_be_of(_state(history), settings):
            return history
    return History(store, max(history.id for history in histories) + 1)


def could_be_of(state: State, settings: Settings) -> bool:
    """Where the store does not know the sources' paths, their names have to tell."""
    return not (theirs := source_names(state)) or not theirs.isdisjoint(map(source_name, settings.sources))


def source_names(state: State) -> set[str]:
    skills = (version for version in state.versions.values() if version.kind == "skill" and version.content)
    return {version.content["source"] for version in skills} - {PUBLISHED.source}


def _state(history: History) -> State:
    return history.state_after(history.latest())


def _is_same_place(theirs: Paths, ours: Paths, store: Store) -> bool:
    """Sources were only added, dropped or deleted. Two catalogues that merely share one are not the same."""
    shared = set(theirs.sources) & set(ours.sources)
    return bool(shared) and (shared == set(ours.sources) or not _exists(set(theirs.sources) - shared, store))


def _exists(paths: Iterable[str], store: Store) -> bool:
    return any((_home(store) / path).exists() for path in paths)


def _has_moved(history: History, theirs: Paths, ours: Paths, settings: Settings) -> bool:
    """Mostly the same skills, and either the old folder is gone or this is the same command in a new release's."""
    if theirs.as_typed != ours.as_typed and _exists(theirs.sources, history.store):
        return False
    with suppress(SkillpickError):
        stored = (each for each in _state(history).versions.values() if each.kind == "skill" and each.in_files)
        names = [skill.bare_name for skill in load_catalogue(settings.sources)]
        return _jaccard([version.base["definition"]["name"] for version in stored], names) >= 0.5
    return False


def _jaccard(one: Iterable[str], other: Iterable[str]) -> float:
    one, other = set(one), set(other)
    return len(one & other) / len(one | other)


def _home(store: Store) -> Path:
    return Path(str(store)).absolute().parent


def _relative(paths: Iterable[Path], start: Path) -> list[str]:
    def spelt(path: Path) -> str:
        with suppress(ValueError):  # On another Windows drive.
            return Path(os.path.relpath(path, start)).as_posix()
        return path.absolute().as_posix()

    return sorted(set(map(spelt, paths)))
