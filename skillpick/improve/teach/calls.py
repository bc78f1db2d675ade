"""Having an endpoint answer the batches, several at once."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from time import monotonic

from skillpick.clients.chat import ChatClient
from skillpick.clients.connection import EndpointError
from skillpick.improve.teach.intake import take
from skillpick.improve.teach.prompts import Batch
from skillpick.improve.teach.replies import Answer, answers_in
from skillpick.improve.teach.rounds import Rounds

log = logging.getLogger("skillpick")

_MOST_FAILURES_IN_A_ROW = 6
_BATCH_REFUSED = (400, 413, 422)
"""Statuses that fault one batch, as a content filter does. Any other failure may be the whole endpoint's."""
_SAVING_SHARE = 0.1
"""Of the time. Each save rewrites the file, so a large one is not saved after every call."""

FinishedCall = tuple[Batch, str | Exception]


class Calls:
    def __init__(self, rounds: Rounds, chat: ChatClient, parallel: int, progress: Callable[[int, int], None]) -> None:
        self._rounds, self._chat, self._parallel, self._progress = rounds, chat, parallel, progress
        self._teaching, self._tally = rounds.teaching, rounds.teaching.tally
        self._failures_in_a_row = 0

    def make(self, most: int | None) -> None:
        """Asks for each thing once. What a failed call leaves open waits for the next run."""
        take(self._teaching, [])  # So that a file that cannot be written costs no call.
        for batches in (self._rounds.first, self._rounds.second, self._rounds.labels):
            self._answer(batches()[: most and most - self._tally["calls"]])
            if self._is_down():
                log.warning("Stopped, because %d calls in a row failed.", self._failures_in_a_row)
                return

    def _answer(self, batches: Sequence[Batch]) -> None:
        unsaved: list[Answer] = []
        next_save = 0.0
        try:
            for done, (batch, reply) in enumerate(self._finished(batches), 1):
                unsaved += (answers := self._answers(batch, reply))
                self._tally.update(calls=1, calls_failed=not answers)
                if unsaved and (start := monotonic()) >= next_save:
                    take(self._teaching, unsaved)
                    unsaved, next_save = [], start + (monotonic() - start) / _SAVING_SHARE
                self._progress(done, len(batches))
        finally:
            if unsaved:
                take(self._teaching, unsaved)

    def _answers(self, batch: Batch, reply: str | Exception) -> list[Answer]:
        if isinstance(reply, str):
            self._failures_in_a_row = 0
            # Only what this batch asked for, so that a description cannot have the model write for other skills.
            if answers := [answer for answer in answers_in(reply) if answer["id"] in batch.ids]:
                return answers
            reply = self._chat.failure(f"gave none of the answers, but said {reply[:100]!r}")
        elif not isinstance(reply, EndpointError):
            raise reply
        elif reply.status not in _BATCH_REFUSED:
            self._failures_in_a_row += 1
        log.warning("A batch is left for the next run: %s", reply)
        return []

    def _is_down(self) -> bool:
        return self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW

    def _finished(self, batches: Sequence[Batch]) -> Iterator[FinishedCall]:
        """As they come. The threads are daemons, so that Ctrl-C does not wait for a slow model."""
        waiting, finished, running = deque(batches), SimpleQueue[FinishedCall](), 0
        while True:
            while waiting and running < self._parallel and not self._is_down():
                threading.Thread(target=self._call, args=(waiting.popleft(), finished), daemon=True).start()
                running += 1
            if not running:
                return
            yield finished.get()
            running -= 1

    def _call(self, batch: Batch, finished: SimpleQueue[FinishedCall]) -> None:
        try:
            finished.put((batch, self._chat.ask(batch.instructions, batch.question)))
        except Exception as error:
            finished.put((batch, error))
