"""Keeping requests, and giving them back as a file for `label` and `--traffic`."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import Any, get_args

from skillpick.eval.copies import Originals
from skillpick.live.files import configured_cases
from skillpick.router.query.identity import Identity, identity
from skillpick.settings import Recording, Settings
from skillpick.skills.case import Case
from skillpick.store import feedback, requests
from skillpick.store.changes import History
from skillpick.store.errors import Conflict

LONGEST_RECORDED = 10_000
SECOND_OPINION = "second opinion"
_MOST_WAITING = 10_000
_MOST_SUGGESTED = 1000
"""Past this much pending feedback, the rest of the room is left to people."""
_PRUNE_SECONDS = 60


class Recorder:
    """A request never waits for the store. While that is down, the oldest that are not yet written are dropped."""

    def __init__(self, history: History, limits: Recording) -> None:
        self._history, self._limits = history, limits
        self._waiting: deque[dict[str, Any]] = deque(maxlen=_MOST_WAITING)
        self._suggestions: deque[Case] = deque(maxlen=_MOST_WAITING)
        self._prune_at = 0.0

    def add(self, request: str, called: list[str] | None = None) -> None:
        """`called` names the skills that a model chose for it."""
        if self._keeps(request):
            label = {} if called is None else {"expected": called, "labelled_by": "model"}
            self._waiting.append({"request": request} | label)

    def suggest(self, request: str, full_name: str) -> None:
        """A second opinion's sure answer becomes feedback. Once that is accepted, the router need not ask again."""
        if self._keeps(request):
            self._suggestions.append(Case(request=request, expected=(full_name,), labelled_by="model"))

    def flush(self) -> None:
        """Old requests are deleted even after recording has been switched off."""
        store = self._history.store
        if rows := [self._waiting.popleft() for _ in range(len(self._waiting))]:
            try:
                requests.add(store, rows)
            except Exception:
                self._waiting.extend(rows)
                raise
        while self._suggestions:
            self._add_feedback(self._suggestions.popleft())
        if rows or monotonic() > self._prune_at:
            requests.prune(store, self._limits)
            feedback.prune(store, SECOND_OPINION, self._limits)
            self._prune_at = monotonic() + _PRUNE_SECONDS

    def _keeps(self, request: str) -> bool:
        return self._limits.enabled and len(request) <= LONGEST_RECORDED

    def _add_feedback(self, case: Case) -> None:
        if (key := identity(case.request)) not in self._with_feedback:
            with suppress(Conflict):
                feedback.add(self._history, case, SECOND_OPINION, most_pending=_MOST_SUGGESTED)
                self._with_feedback.add(key)

    @cached_property
    def _with_feedback(self) -> set[Identity]:
        statuses: tuple[feedback.Status, ...] = get_args(feedback.Status)
        return {identity(each.case.request) for status in statuses for each in feedback.listed(self._history, status)}


def recorded(history: History, settings: Settings) -> Iterator[dict[str, Any]]:
    """Each once. Test cases and feedback are left out, so that no request ends up both learnt and tested."""
    requests.prune(history.store, settings.recording)
    pending = (each for each in feedback.listed(history, "pending") if each.author != SECOND_OPINION)
    sent = [*feedback.listed(history, "accepted"), *pending]
    seen, tests = {identity(each.case.request) for each in sent}, Originals(configured_cases(settings))
    for row in requests.newest_first(history.store):
        if (key := identity(row["request"])) not in seen and not tests.copied_by(row["request"]):
            seen.add(key)
            yield row
