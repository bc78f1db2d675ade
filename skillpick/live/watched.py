"""A live catalogue whose history also takes in each edit to its files."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from time import monotonic

from skillpick.errors import SkillpickError
from skillpick.live.catalogue import RETRY_SECONDS, Applied, LiveCatalogue, Plan
from skillpick.live.diff import summary
from skillpick.live.files import Files, Watcher
from skillpick.live.imports import import_files, import_skills, overruling
from skillpick.live.merge import same
from skillpick.live.release import Release
from skillpick.live.setup import Paths, Setup, followed
from skillpick.settings import Settings
from skillpick.store.changes import Change, History, State, Version
from skillpick.store.errors import Conflict, Unavailable
from skillpick.store.tables import now

AUTHOR = "files"


class WatchedCatalogue(LiveCatalogue):
    """For SQLite. Change 0 is the files as they were first read."""

    def __init__(self, settings: Settings, history: History, servers: Sequence[str] = ()) -> None:
        super().__init__(settings, history)
        self._watcher, self._paths = Watcher(settings), Paths.named_by(settings, history.store, servers)
        self._reread_at = inf
        self._files: Files | None = None
        """As last read, even if the gate refused them."""
        try:
            self._files = self._read()
        except SkillpickError:
            if followed(self._state) != self._paths:
                raise
        self.release = replace(self.release, files=self._files)
        self._first = self._unrecorded()
        if self._first:
            self.release = replace(
                self.release, state=self._state.after(self._first, self._latest.id + 1 if self._latest else 0)
            )

    def start(self) -> None:
        with self._lock:
            if self._first:
                self._record_first_read()
            self._take_in(self._files)
            if followed(self._state) != self._paths:
                self._change(self._dropping_other_sources, AUTHOR, "The settings name other files", gated=False)
                self._take_in(self._files)
            self.prepare()

    def refresh(self) -> None:
        super().refresh()
        if self._watcher.changed() or monotonic() > self._reread_at:
            self._take_in()

    def change(
        self, plan: Plan, author: str, reason: str, *, gated: bool = True, accepting: int | None = None
    ) -> Applied:
        """A file that was saved a moment ago is the earlier edit, so it is taken in first."""

        def later(release: Release) -> Sequence[Version]:
            return list(overruling(self._files, release.state, plan(release))) if self._files else plan(release)

        with self._lock:
            if self._watcher.changed(at_once=True):
                self._take_in()
            return super().change(later, author, reason, gated=gated, accepting=accepting)

    def _read(self) -> Files:
        return Files.read(self.settings)

    def _take_in(self, files: Files | None = None, *, gated: bool = True) -> None:
        """Makes one change of all that differs in the files, or notes in `problems` why not."""
        with self._lock:
            try:
                self._files = files = files or self._read()
                if broken := [each for each in files.catalogue.problems if each not in self.release.catalogue.problems]:
                    raise SkillpickError(" ".join(broken))
                self._change(
                    lambda release: import_files(release, files, self._paths), AUTHOR, "", gated=gated, files=files
                )
                if self.release.files is not files:  # The definitions are the same, but their code may not be.
                    (release := replace(self.release, files=files)).prepare(multilingual=self._multilingual)
                    self.release = release
            except SkillpickError as error:
                self._reread_at = monotonic() + RETRY_SECONDS if isinstance(error, Unavailable) else inf
                self.note("files", f"An edit to the files is not live, and the last good revision serves: {error}")
            else:
                self._reread_at, missing = inf, " ".join(files.catalogue.problems)
                self.note("files", f"Skills are missing. {missing}" if missing else None)

    def _unrecorded(self) -> list[Version]:
        """All that the files hold, if the history has never followed any. It passes no gate: nothing is live yet.

        A history from format 1 was laid over the files, and an edit in it lapsed once its skill's file changed.
        """
        if not self._files or followed(self._state):
            return []
        written = import_files(self.release, self._files, self._paths)
        return [_as_in_files(version, self._state.get(*version.key)) for version in written]

    def _record_first_read(self) -> None:
        self.release.prepare(multilingual=False)
        if self._latest and self._files:  # Under the earlier changes, so that a roll-back to one finds every skill.
            first = import_skills(State(), self._files.contents, ())
            self.history.commit(Change(0, now(), AUTHOR, "First read", summary(first), ""), first)
        self._commit(self.release, self._first, AUTHOR, "First read")
        self._first = []

    def _dropping_other_sources(self, release: Release) -> list[Version]:
        """A source that the settings no longer name is not served, whatever the gate thinks."""
        if not (earlier := Setup.stored_in(release.state)):
            return []
        dropped = set(earlier.paths.source_names).difference(self._paths.source_names)
        if dropped and dropped == set(earlier.paths.source_names):
            raise SkillpickError(f"the sources have moved, and changed. {self.problems.get('files', '')}")
        setup = replace(earlier, paths=self._paths)
        return [*import_skills(release.state, {}, dropped), setup.version()]

    def _release(self, state: State) -> Release:
        if followed(self.release.state) == self._paths and followed(state) not in (None, self._paths):
            raise Conflict(f"a service with other files has taken over {self.store}. Give each its own --store.")
        return super()._release(state)

    def _swap(self, release: Release) -> None:
        super()._swap(release)
        if "files" in self.problems:  # An edit that was refused may pass on top of this change.
            self._reread_at = 0


def _as_in_files(merged: Version, earlier: Version) -> Version:
    if not merged.in_files or (
        merged.kind == "skill" and earlier.base and same(earlier.base["definition"], merged.base["definition"])
    ):
        return merged
    return merged._replace(action="publish", content=merged.base)
