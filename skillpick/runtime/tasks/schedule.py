"""Running a task's steps, with a checkpoint for each result. After a crash, these give the order in which steps ended.

A write is called only once its intent is stored: its exact arguments, and which execution is about to call it.
Stored tasks are replayed, so a change here must still ask for the checkpoints that they hold, in their order.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from graphlib import TopologicalSorter
from itertools import islice
from queue import SimpleQueue
from typing import Any
from uuid import uuid4

from skillpick.runtime.tasks.calls import Call, Outcome
from skillpick.runtime.tasks.plan import Transformed
from skillpick.runtime.tasks.state import Checked, Task, stored
from skillpick.runtime.waiting import in_thread

Checkpoint = Callable[[str, Callable[[], Any]], Any]
"""Does the named work unless it has been done, and gives its JSON."""

_AT_ONCE = 16


class Schedule:
    def __init__(self, task: Task, checkpoint: Checkpoint, call: Callable[[Checked], Call]) -> None:
        self._task, self._checkpoint, self._call = task, checkpoint, call
        self._life = uuid4().hex
        """Tells this execution's intents from those of one that died."""
        self._order = TopologicalSorter({step.id: step.needs for step in task.steps})
        waiting = {question.step for question in task.questions}
        self._steps = {step.id: step for step in task.steps if step.id not in waiting}
        self._ready: deque[Checked] = deque()
        self._intents: dict[str, Any] = {}
        self._running: set[str] = set()
        self._to_start: dict[str, Callable[[], Outcome]] = {}
        self._finished: SimpleQueue[Future[Outcome]] = SimpleQueue()

    def run(self) -> None:
        settled = {*self._task.data, *self._task.skipped}
        self._order.prepare()
        self._go_past()
        while True:
            while self._ready and self._room():
                if (step := self._ready.popleft()).id in settled:
                    self._go_past(step.id)
                else:
                    self._begin(step)
            if not self._running:
                return
            self._end_one()

    def _room(self) -> int:
        return 0 if self._task.failure else _AT_ONCE - len(self._running)

    def _go_past(self, *names: str) -> None:
        self._order.done(*names)
        self._ready.extend(self._steps[name] for name in self._order.get_ready() if name in self._steps)

    def _begin(self, step: Checked) -> None:
        call = self._call(step)
        if _needs_intent(step):
            life, fields = self._intents.pop(step.id, None) or self._checkpoint("intent", partial(self._intent, step))
            if (ready := Outcome.model_validate(fields)).arguments is None:
                self._settle(ready)
                return
            # An execution that stored its intent and no result may have made the call.
            is_safe = life == self._life or step.repeatable
            self._to_start[step.id] = partial(call.run if is_safe else call.unknown, ready.arguments)
        else:
            self._to_start[step.id] = call.whole
        self._running.add(step.id)

    def _intent(self, step: Checked) -> Any:
        return [self._life, stored(self._call(step).prepared())]

    def _end_one(self) -> None:
        found = self._checkpoint("result", self._result)
        fields, intents = found if isinstance(found, list) else (found, {})
        self._intents |= intents
        if fields["step"] in self._running:  # It ended before the crash.
            self._settle(Outcome.model_validate(fields))

    def _result(self) -> Any:
        """The next outcome, with the intents of the writes that start right after it, which saves each a checkpoint."""
        self._settle(outcome := self._next_outcome())
        # A transform is the user's code, and may hang or crash: the outcome must be stored before it runs.
        writes = [step for step in islice(self._ready, self._room()) if _needs_intent(step) and not _transforms(step)]
        # A list, and not one more field: a worker of a release that overlooked the field would repeat the write.
        return [stored(outcome), {step.id: self._intent(step) for step in writes}] if writes else stored(outcome)

    def _next_outcome(self) -> Outcome:
        """Calls start here, so those whose results are stored never start again."""
        if len(self._running) == len(self._to_start) == 1:
            return self._to_start.popitem()[1]()
        for work in self._to_start.values():
            in_thread(work).add_done_callback(self._finished.put)
        self._to_start.clear()
        return self._finished.get().result()

    def _settle(self, outcome: Outcome) -> None:
        task = self._task
        self._running.discard(outcome.step)
        self._to_start.pop(outcome.step, None)
        if outcome.question:
            task.questions.append(outcome.question)
        elif outcome.failure:
            task.failure = task.failure or outcome.failure
        else:
            if outcome.skipped:
                task.skipped.append(outcome.step)
            else:
                task.data[outcome.step] = outcome.data
                task.secrets = sorted({*task.secrets, *outcome.secrets})
            self._go_past(outcome.step)


def _needs_intent(step: Checked) -> bool:
    return step.guarded or not step.repeatable


def _transforms(step: Checked) -> bool:
    return any(isinstance(source, Transformed) for source in step.inputs.values())
