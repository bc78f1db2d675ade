"""Keeping requests, and giving them back as a file for `label` and `--traffic`."""

from collections import deque
from collections.abc import Iterator
from time import monotonic
from typing import Any

from skillpick.eval.copies import Originals
from skillpick.live.gate import configured_cases
from skillpick.router.query.identity import identity
from skillpick.settings import Recording, Settings
from skillpick.store import feedback, requests
from skillpick.store.changes import History
from skillpick.store.database import Store

LONGEST_RECORDED = 10_000
_MOST_WAITING = 10_000
_PRUNE_SECONDS = 60


class Recorder:
    """A request never waits for the store. While that is down, the oldest that are not yet written are dropped."""

    def __init__(self, store: Store, limits: Recording) -> None:
        self._store, self._limits = store, limits
        self._waiting: deque[dict[str, Any]] = deque(maxlen=_MOST_WAITING)
        self._prune_at = 0.0

    def add(self, request: str, called: list[str] | None = None) -> None:
        """`called` names the skills that a model chose for it."""
        if self._limits.enabled and len(request) <= LONGEST_RECORDED:
            label = {} if called is None else {"expected": called, "labelled_by": "model"}
            self._waiting.append({"request": request} | label)

    def flush(self) -> None:
        """Old requests are deleted even after recording has been switched off."""
        if rows := [self._waiting.popleft() for _ in range(len(self._waiting))]:
            try:
                requests.add(self._store, rows)
            except Exception:
                self._waiting.extend(rows)
                raise
        if rows or monotonic() > self._prune_at:
            requests.prune(self._store, self._limits)
            self._prune_at = monotonic() + _PRUNE_SECONDS


def recorded(history: History, settings: Settings) -> Iterator[dict[str, Any]]:
    """Each once. Test cases and feedback are left out, so that no request ends up both learnt and tested."""
    requests.prune(history.store, settings.recording)
    sent = [*feedback.listed(history, "accepted"), *feedback.listed(history, "pending")]
    seen, tests = {identity(each.case.request) for each in sent}, Originals(configured_cases(settings))
    for row in requests.newest_first(history.store):
        if (key := identity(row["request"])) not in seen and not tests.copied_by(row["request"]):
            seen.add(key)
            yield row
