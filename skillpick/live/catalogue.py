"""A team's live catalogue: each new release is built aside, gated, numbered, and swapped in whole."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from time import monotonic
from typing import NamedTuple

from skillpick.errors import SkillpickError
from skillpick.live.candidate import Candidate
from skillpick.live.diff import summary, with_replaced
from skillpick.live.effect import Effect
from skillpick.live.files import Files, gate_stamps
from skillpick.live.gate import Judgement, Refused, judge, report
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


class Activity(NamedTuple):
    author: str
    step: str


class LiveCatalogue:
    """It serves the latest change of its history, and nothing else."""

    def __init__(self, settings: Settings, history: History) -> None:
        self.settings, self.history, self.store = settings, history, history.store
        self.problems: dict[str, str] = {}
        """Why what is served is not the latest, by the part at fault."""
        self.activity: Activity | None = None
        """The slow step that a change or a preview is at."""
        self._previewed: Candidate | None = None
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
        if (previewed := self._previewed) and previewed.is_old:
            self._previewed = None
        try:
            behind = self.release.state is not self._state and monotonic() > self._retry_at
            if self.history.latest() != self._latest or behind:
                with self._lock:
                    self._catch_up()
            self.note("store", None)
        except Unavailable as error:
            self.note("store", f"Routing goes on, but changes must wait: {error}")

    def preview(self, plan: Plan, author: str, *, gated: bool = True) -> Candidate | None:
        """What `change` would do, or None if it would do nothing. The same change, made next, reuses this work."""
        with self._lock, self._working():
            plan = self._after_other_edits(plan)
            self._catch_up()
            if candidate := self._candidate(plan, author, gated=gated):
                # Going back has to work even if the cases cannot be read.
                with nullcontext() if gated else suppress(SkillpickError):
                    self._judge(candidate, author)
                self._previewed = candidate
            return candidate

    def change(self, plan: Plan, author: str, reason: str, *, gated: bool = True, accepting: bool = False) -> Applied:
        """When this returns, the change is on disk and live. It is `accepting` if it accepts feedback."""
        with self._lock:
            return self._apply(self._after_other_edits(plan), author, reason, gated=gated, accepting=accepting)

    def note(self, part: str, problem: str | None) -> None:
        if problem != self.problems.get(part):
            log.log(logging.WARNING if problem else logging.INFO, problem or f"The problem with the {part} is over.")
            others = {key: value for key, value in self.problems.items() if key != part}
            self.problems = others | ({part: problem} if problem else {})

    def _after_other_edits(self, plan: Plan) -> Plan:
        """For a catalogue that has another way in."""
        return plan

    def _apply(
        self, plan: Plan, author: str, reason: str, *, gated: bool, accepting: bool = False, files: Files | None = None
    ) -> Applied:
        """If another writer takes the next number first, the plan is made again from what that one wrote."""
        with self._lock, self._working():
            for _ in range(_ATTEMPTS):
                self._catch_up()
                if not (candidate := self._candidate(plan, author, gated=gated, files=files)):
                    return Applied(self.release, None)
                judgement = self._judge(candidate, author) if gated else candidate.judgement
                if gated and judgement and judgement.objections:
                    raise Refused(judgement.objections, judgement.verdict.broken)
                release, written, effect = candidate.release, candidate.written, judgement and judgement.effect
                if change := self._commit(release, written, author, reason, effect, accepting=accepting):
                    self._swap(release)
                    for warning in warnings(candidate.before, written):
                        log.warning(warning)
                    if judgement:
                        with suppress(Unavailable):
                            evaluations.add(self.history, report(judgement.verdict))
                    return Applied(release, change)
        raise Unavailable("other changes keep coming first. Try again.")

    def _candidate(self, plan: Plan, author: str, *, gated: bool, files: Files | None = None) -> Candidate | None:
        """With its router built."""
        if not (written := plan(self._release(self._state))):
            return None
        release = Release(
            self.settings, self._state.after(written, self._state.number + 1), files or self.release.files
        )
        candidate = Candidate(self._state, written, release, gate_stamps(self.settings))
        if (previewed := self._previewed) and previewed.is_same_as(candidate):
            candidate = previewed
        if gated and self.release.skills and not candidate.release.skills:
            raise Conflict("that would leave the catalogue empty. Publish another skill first.")
        self.activity = Activity(author, f"Building a router over {len(candidate.release.skills):,} skills")
        candidate.release.prepare(multilingual=self._multilingual)
        return candidate

    def _judge(self, candidate: Candidate, author: str) -> Judgement | None:
        def announce(step: str) -> None:
            self.activity = Activity(author, step)

        candidate.judgement = candidate.judgement or judge(candidate.release, self.release, announce)
        return candidate.judgement

    @contextmanager
    def _working(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.activity = None

    def _commit(
        self,
        release: Release,
        written: Sequence[Version],
        author: str,
        reason: str,
        effect: Effect | None = None,
        *,
        accepting: bool = False,
    ) -> Change | None:
        written = [with_replaced(version, self._state) for version in written]
        moved = (effect.fixed.total, effect.broken.total) if effect else (None, None)
        change = Change(release.state.number, now(), author, reason, summary(written), release.revision or "", *moved)
        if not self.history.commit(change, written, effect and effect.model_dump(mode="json"), accepting=accepting):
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
        self.release, self._previewed = release, None
        self.note("latest change", None)
        log.info("Revision %s is live, with %d skills.", release.revision, len(release.skills))
