"""A live catalogue whose history also takes in each edit to its files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf
from time import monotonic

from skillpick.errors import SkillpickError
from skillpick.live import upgrade
from skillpick.live.catalogue import RETRY_SECONDS, LiveCatalogue, Plan
from skillpick.live.files import Files, Watcher, readable_skills
from skillpick.live.imports import import_files, import_skills, overruling
from skillpick.live.release import Release
from skillpick.live.setup import Paths, Setup, followed
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import some
from skillpick.skills.skill import Skill
from skillpick.store.changes import History, State, Version
from skillpick.store.errors import Conflict, Unavailable


class WatchedCatalogue(LiveCatalogue):
    """For SQLite. Its skills can be listed at once, while `start` may have to wait for a model."""

    def __init__(self, settings: Settings, history: History, servers: Sequence[str] = ()) -> None:
        super().__init__(settings, history)
        self._watcher, self._paths = Watcher(settings), Paths.named_by(settings, history.store, servers)
        self._reread_at = inf
        self._first_read: list[Version] = []
        self._files: Files | None = None
        """As last read, even if the gate refused them."""
        try:
            self._files = self._read()
        except SkillpickError:
            if followed(self._state) != self._paths:
                raise
        self.release = replace(self.release, files=self._files or Files(Catalogue(self._readable_skills())))
        if self._files and not followed(self._state):
            self._serve_as_read(self._files)

    def start(self) -> None:
        with self._lock:
            if self._first_read:
                self.prepare()
                self._commit(self.release, self._first_read, "files", "First read")
                self._first_read = []
            self._take_in(self._files)
            if followed(self._state) != self._paths:
                self._drop_unnamed_sources()
                self._take_in(self._files)
            self.prepare()
            self._note_missing_code()

    def refresh(self) -> None:
        super().refresh()
        if self._watcher.changed() or monotonic() > self._reread_at:
            self._take_in()

    def _after_other_edits(self, plan: Plan) -> Plan:
        """A file that was saved a moment ago is the earlier edit, so it is taken in first."""

        def later(release: Release) -> Sequence[Version]:
            return list(overruling(self._files, release.state, plan(release))) if self._files else plan(release)

        if self._watcher.changed(at_once=True):
            self._take_in()
        return later

    def _read(self) -> Files:
        return Files.read(self.settings)

    def _readable_skills(self) -> list[Skill]:
        return readable_skills(self.settings.sources)

    def _serve_as_read(self, files: Files) -> None:
        """The first read is change 0. It passes no gate, since nothing is live to compare it with."""
        if self._latest:
            upgrade.put_files_under(self.history, files)
            self._state = self.history.state_after(self._latest)
        written = import_files(Release(self.settings, self._state), files, self._paths)
        if self._latest:
            written = [upgrade.without_lapsed_edits(each, self._state.get(*each.key)) for each in written]
        state = self._state.after(written, self._latest.id + 1 if self._latest else 0)
        self._first_read, self.release = written, Release(self.settings, state, files)

    def _take_in(self, files: Files | None = None, *, author: str = "files", gated: bool = True) -> None:
        """Makes one change of all that differs in the files, or notes in `problems` why not."""
        with self._lock:
            try:
                self._files = files = files or self._read()
                if broken := [each for each in files.catalogue.problems if each not in self.release.catalogue.problems]:
                    raise SkillpickError(" ".join(broken))
                self._apply(partial(import_files, files=files, paths=self._paths), author, "", gated=gated, files=files)
                if self.release.files is not files:  # The definitions are the same, but their code may not be.
                    (release := replace(self.release, files=files)).prepare(multilingual=self._multilingual)
                    self._swap(release)
            except SkillpickError as error:
                self._reread_at = monotonic() + RETRY_SECONDS if isinstance(error, Unavailable) else inf
                self.note("files", f"An edit to the files is not live, and the last good revision serves: {error}")
            else:
                self._reread_at, missing = inf, " ".join(files.catalogue.problems)
                self.note("files", f"Skills are missing. {missing}" if missing else None)

    def _drop_unnamed_sources(self) -> None:
        """A source that the settings no longer name is not served, whatever the gate thinks."""

        def plan(release: Release) -> list[Version]:
            if not (earlier := Setup.stored_in(release.state)):
                return []
            dropped = set(earlier.paths.source_names).difference(self._paths.source_names)
            if dropped == set(earlier.paths.source_names):
                raise SkillpickError(self.problems.get("files", ""))
            return [*import_skills(release.state, {}, dropped), replace(earlier, paths=self._paths).version()]

        try:
            self._apply(plan, "files", "The settings name other files", gated=False)
        except SkillpickError as error:
            fix = "Name the earlier sources again, and see `skillpick history` for edits to undo first."
            raise SkillpickError(f"the history in {self.store} does not fit these sources: {error} {fix}") from None

    def _release(self, state: State) -> Release:
        if followed(self.release.state) == self._paths and followed(state) not in (None, self._paths):
            raise Conflict(f"a service with other files has taken over {self.store}. Give each its own --store.")
        return super()._release(state)

    def _swap(self, release: Release) -> None:
        super()._swap(release)
        self._note_missing_code()
        if "files" in self.problems:  # An edit that was refused may pass on top of this change.
            self._reread_at = 0

    def _note_missing_code(self) -> None:
        names = ", ".join(some(self.release.without_code()))
        self.note("code", f"{names} cannot run: the files hold code only for another version." if names else None)
