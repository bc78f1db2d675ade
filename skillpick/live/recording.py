"""Keeping requests and runs, and giving them back as a file for `label`, `--traffic` and `--examples`."""

from collections import deque
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import Any, get_args

from skillpick.eval.copies import Originals
from skillpick.index.cache import fingerprint
from skillpick.live.files import configured_cases
from skillpick.router.query.identity import Identity, identity
from skillpick.settings import Recording, Settings
from skillpick.skills.case import Case
from skillpick.skills.messages import Call
from skillpick.skills.run import ChatMessage, Turn, run_row
from skillpick.store import feedback, requests
from skillpick.store.changes import History
from skillpick.store.errors import Conflict

LONGEST_RECORDED = 10_000
SECOND_OPINION = "second opinion"
_MOST_CALLED, _LONGEST_NAME = 100, 200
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

    def add_turn(self, messages: Sequence[ChatMessage], called: Sequence[str]) -> None:
        """The latest turn of a run, in which the model has just `called` these. Only requests and names are kept.

        A row holds one turn and the key of the one before it, so that a long run is not stored again at each step.
        """
        if not self._limits.enabled:
            return
        key = after = request = ""
        earlier: list[str] = []
        for message in messages:
            if message.role == "user" and message.text:
                key, after, request, earlier = fingerprint(key, message.text), key, message.text, []
            earlier += message.called
        if request and self._keeps(request) and (messages[-1].role == "user" or not set(called) <= set(earlier)):
            names = [name[:_LONGEST_NAME] for name in dict.fromkeys([*earlier, *called])][:_MOST_CALLED]
            self._waiting.append({"request": request, "called": names, "turn": key, "after": after})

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


def recorded(history: History, settings: Settings, *, as_runs: bool = False) -> Iterator[dict[str, Any]]:
    """Each once. Test cases and feedback are left out, so that no request ends up both learnt and tested.

    With `as_runs`, the turns of one conversation come together as a run, and not as requests.
    """
    requests.prune(history.store, settings.recording)
    pending = (each for each in feedback.listed(history, "pending") if each.author != SECOND_OPINION)
    sent = [*feedback.listed(history, "accepted"), *pending]
    seen, tests = {identity(each.case.request) for each in sent}, Originals(configured_cases(settings))
    rows = list(requests.newest_first(history.store))
    turns = {row["turn"]: row for row in reversed(rows) if "turn" in row}
    continued, withheld = {row["after"] for row in turns.values()}, frozenset(seen)

    def is_new(request: str, among: Container[Identity]) -> bool:
        return identity(request) not in among and not tests.copied_by(request)

    for row in rows:
        if "turn" not in row or not as_runs:
            if is_new(row["request"], seen):
                seen.add(identity(row["request"]))
                yield {"request": row["request"]} if "turn" in row else row
        elif turns[row["turn"]] is row and row["turn"] not in continued:
            run = [turn for turn in _run_up_to(row["turn"], turns) if is_new(turn.request, withheld)]
            if run:
                yield run_row(run)


def _run_up_to(key: str, turns: Mapping[str, dict[str, Any]]) -> list[Turn]:
    """It starts late if its first turns have been deleted."""
    run = []
    while row := turns.get(key):
        run.append(Turn(row["request"], [Call(name) for name in row["called"]]))
        key = row["after"]
    return run[::-1]
