"""A team's live catalogue: each new release is built aside, gated, numbered, and swapped in whole."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from skillpick.errors import SkillpickError
from skillpick.live.diff import summary, with_replaced
from skillpick.live.files import Files
from skillpick.live.gate import admit, report
from skillpick.live.imports import warnings
from skillpick.live.release import Release
from skillpick.settings import Settings
from skillpick.store import evaluations
from skillpick.store.changes import Change, History, State, Version
from skillpick.store.errors import Conflict, Unavailable
from skillpick.store.tables import now

log = logging.getLogger("skillpick")

Plan = Callable[[Release], Sequence[Version]]
"""From what is live to the versions that would change it."""

RETRY_SECONDS = 10
_ATTEMPTS = 10


class Applied(NamedTuple):
    release: Release
    change: Change | None
    """None if there was nothing to change."""


class LiveCatalogue:
    """It serves the latest change of its history, and nothing else."""

    def __init__(self, settings: Settings, history: History) -> None:
        self.settings, self.history, self.store = settings, history, history.store
        self.problems: dict[str, str] = {}
        """Why what is served is not the latest, by the part at fault."""
        self._lock = threading.RLock()
        self._multilingual = False
        self._retry_at = 0.0
        self._latest = history.latest()
        self._state = history.state_after(self._latest)
        self.release = Release(settings, self._state)

    def start(self) -> None:
        """Does the slow part of opening, which needs the model."""
        self.prepare()

    def prepare(self, *, multilingual: bool = False) -> None:
        """Builds the live router now. Once other languages have been asked for, every later one is built for them."""
        with self._lock:
            self.release.prepare(multilingual=multilingual)
            self._multilingual |= multilingual

    def refresh(self) -> None:
        """Follows the store. What cannot be served is noted in `problems`, and not raised."""
        try:
            behind = self.release.state is not self._state and monotonic() > self._retry_at
            if self.history.latest() != self._latest or behind:
                with self._lock:
                    self._catch_up()
            self.note("store", None)
        except Unavailable as error:
            self.note("store", f"Routing goes on, but changes must wait: {error}")

    def change(
        self, plan: Plan, author: str, reason: str, *, gated: bool = True, accepting: int | None = None
    ) -> Applied:
        """When this returns, the change is on disk and live. `accepting` is the number of the feedback it accepts."""
        return self._apply(plan, author, reason, gated=gated, accepting=accepting)

    def note(self, part: str, problem: str | None) -> None:
        if problem != self.problems.get(part):
            log.log(logging.WARNING if problem else logging.INFO, problem or f"The problem with the {part} is over.")
            others = {key: value for key, value in self.problems.items() if key != part}
            self.problems = others | ({part: problem} if problem else {})

    def _apply(
        self,
        plan: Plan,
        author: str,
        reason: str,
        *,
        gated: bool,
        accepting: int | None = None,
        files: Files | None = None,
    ) -> Applied:
        """If another writer takes the next number first, the plan is made again from what that one wrote."""
        with self._lock:
            for _ in range(_ATTEMPTS):
                self._catch_up()
                if not (written := plan(before := self._release(self._state))):
                    return Applied(self.release, None)
                candidate = Release(
                    self.settings, self._state.after(written, self._state.number + 1), files or self.release.files
                )
                if gated and self.release.skills and not candidate.skills:
                    raise Conflict("that would leave the catalogue empty. Publish another skill first.")
                candidate.prepare(multilingual=self._multilingual)
                verdict = admit(candidate, self.release) if gated else None
                if change := self._commit(candidate, written, author, reason, accepting):
                    self._swap(candidate)
                    for warning in warnings(before.state, written):
                        log.warning(warning)
                    if verdict:
                        with suppress(Unavailable):
                            evaluations.add(self.history, report(verdict))
                    return Applied(candidate, change)
        raise Unavailable("other changes keep coming first. Try again.")

    def _commit(
        self, release: Release, written: Sequence[Version], author: str, reason: str, accepting: int | None = None
    ) -> Change | None:
        written = [with_replaced(version, self._state) for version in written]
        change = Change(release.state.number, now(), author, reason, summary(written), release.revision or "")
        if not self.history.commit(change, written, accepting):
            return None
        self._latest, self._state = change, release.state
        return change

    def _release(self, state: State) -> Release:
        return self.release if state is self.release.state else Release(self.settings, state, self.release.files)

    def _catch_up(self) -> None:
        """What is in the store has passed the gate. The whole change is compared, to notice a restored backup."""
        if (latest := self.history.latest()) != self._latest:
            self._latest, self._state = latest, self.history.state_after(latest)
        if self._state is self.release.state:
            return
        self._retry_at = monotonic() + RETRY_SECONDS
        try:
            (candidate := self._release(self._state)).prepare(multilingual=self._multilingual)
        except SkillpickError as error:
            self.note("latest change", f"Change {self._state.number} is not live here: {error}")
        else:
            self._swap(candidate)

    def _swap(self, release: Release) -> None:
        self.release = release
        self.note("latest change", None)
        log.info("Revision %s is live, with %d skills.", release.revision, len(release.skills))
