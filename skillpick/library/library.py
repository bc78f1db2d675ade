"""A team's live catalogue: each new edition is built aside, gated, and swapped in whole."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

from skillpick.errors import SkillpickError
from skillpick.eval.gate import Verdict
from skillpick.library.diff import summary
from skillpick.library.edition import Edition
from skillpick.library.files import Files, Watcher
from skillpick.library.gatekeeper import admit, report
from skillpick.settings import Settings
from skillpick.store import changes, evaluations
from skillpick.store.changes import Change, State, Version
from skillpick.store.database import Store
from skillpick.store.errors import Conflict, Unavailable
from skillpick.store.tables import now

log = logging.getLogger("skillpick")

Plan = Callable[[Edition], Sequence[Version]]
"""From what is live to the versions that would change it."""

_ATTEMPTS = 10
_RETRY_SECONDS = 10


class Outcome(NamedTuple):
    edition: Edition
    change: Change | None
    """None if there was nothing to change."""


class Library:
    """On SQLite, the store lies over the files. A store that replicas share is all that they serve."""

    def __init__(self, settings: Settings, store: Store, *, read_files: bool = True) -> None:
        self.settings, self.store = settings, store
        self.problems: dict[str, str] = {}
        """Why what is served is not the latest, by the part at fault."""
        self._watcher = Watcher(settings) if read_files and self._has_sources() and not store.shared else None
        self._lock = threading.Lock()
        self._multilingual = self._files_wait = False
        self._retry_at = 0.0
        self._latest = changes.latest(store)
        self._state = changes.state_at(store, self._latest.id if self._latest else 0)

        self.live = self._read() if self._watcher else Edition(settings, None, self._state)
        if self.live.files and (broken := self.live.files.catalogue.problems):
            self.problems["files"] = f"Skills are missing. {' '.join(broken)}"

    def prepare(self, *, multilingual: bool = False) -> None:
        """Builds the live router now. Once other languages have been asked for, every later one is built for them."""
        with self._lock:
            if self.live.skills:
                self.live.prepare(multilingual=multilingual)
            self._multilingual |= multilingual

    def refresh(self) -> None:
        """Follows the store and the files. What cannot be served is noted in `problems`, and not raised."""
        try:
            behind = self.live.state is not self._state and monotonic() > self._retry_at
            if changes.latest(self.store) != self._latest or behind:
                with self._lock:
                    self._catch_up()
            self.note("store", None)
        except Unavailable as error:
            self.note("store", f"Routing goes on, but changes must wait: {error}")
        if self._watcher and (self._watcher.changed() or self._files_wait):
            self.reread()

    def reread(self, *, gated: bool = True) -> None:
        """Serves the sources as they are now, or notes in `problems` why not."""
        with self._lock:
            self._files_wait = False
            try:
                candidate = self._read()
                found = candidate.catalogue.problems
                if broken := [problem for problem in found if problem not in self.live.catalogue.problems]:
                    raise SkillpickError(" ".join(broken))
                verdict = None
                if candidate.skills or (gated and self.live.skills):
                    candidate.prepare(multilingual=self._multilingual)
                    verdict = (
                        admit(candidate, self.live) if gated and candidate.revision != self.live.revision else None
                    )
            except SkillpickError as error:
                self.note("files", f"An edit to the files is not live, and the last good revision serves: {error}")
                return
            self.note("files", self.problems.get("files") if found else None)
            self._swap(candidate, verdict)

    def change(self, plan: Plan, author: str, reason: str, *, gated: bool = True) -> Outcome:
        """When this returns, the change is on disk and live."""
        with self._lock:
            self._catch_up()
            start = self._state
            if not (written := plan(self._edition(start))):
                return Outcome(self.live, None)
            for _ in range(_ATTEMPTS):
                if change := self._commit(written, author, reason, gated):
                    return Outcome(self.live, change)
                self._catch_up()
                for version in written:
                    if self._state.versions.get(version.key) != start.versions.get(version.key):
                        raise Conflict(f'someone else has just changed "{version.name}". Read it, and edit it again.')
        raise Unavailable("other changes keep coming first. Try again.")

    def note(self, part: str, problem: str | None) -> None:
        if problem != self.problems.get(part):
            log.log(logging.WARNING if problem else logging.INFO, problem or f"The problem with the {part} is over.")
            others = {key: value for key, value in self.problems.items() if key != part}
            self.problems = others | ({part: problem} if problem else {})

    def _has_sources(self) -> bool:
        """This and `_read` are for a subclass that has more sources than the files."""
        return bool(self.settings.sources)

    def _read(self) -> Edition:
        return Edition(self.settings, Files.read(self.settings), self._state)

    def _edition(self, state: State) -> Edition:
        return self.live if state is self.live.state else replace(self.live, state=state)

    def _commit(self, written: Sequence[Version], author: str, reason: str, gated: bool) -> Change | None:
        candidate = self._edition(self._state.after(written))
        if not candidate.skills:
            raise Conflict("that would leave the catalogue empty. Publish another skill first.")
        candidate.prepare(multilingual=self._multilingual)
        verdict = admit(candidate, self.live) if gated else None
        change = Change(candidate.state.number, now(), author, reason, summary(written), candidate.router.revision)
        if not changes.commit(self.store, change, written):
            return None
        self._latest, self._state = change, candidate.state
        self._swap(candidate, verdict)
        return change

    def _catch_up(self) -> None:
        """What is in the store has passed the gate. The whole change is compared, to notice a restored backup."""
        if (latest := changes.latest(self.store)) != self._latest:
            self._latest, self._state = latest, changes.state_at(self.store, latest.id if latest else 0)
        if (candidate := self._edition(self._state)) is self.live:
            return
        self._retry_at = monotonic() + _RETRY_SECONDS
        try:
            candidate.prepare(multilingual=self._multilingual)
        except SkillpickError as error:
            self.note("latest change", f"Change {self._state.number} is not live here: {error}")
        else:
            self._swap(candidate, None)

    def _swap(self, edition: Edition, verdict: Verdict | None) -> None:
        # An edit to the files that was refused may pass on top of this change.
        self._files_wait = "files" in self.problems and edition.state is not self.live.state
        self.live = edition
        self.note("latest change", None)
        log.info("Revision %s is live, with %d skills.", edition.revision, len(edition.skills))
        if verdict:
            with suppress(Unavailable):
                evaluations.add(self.store, report(verdict))
