"""Running a task's steps, with a checkpoint for each result. After a crash, these give the order in which steps ended.

A write is called only once its intent is logged ahead: its exact arguments, and which execution will call it.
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

from skillpick.runtime.backends.threads import in_thread
from skillpick.runtime.tasks.plan import Transformed
from skillpick.runtime.tasks.state import ResolvedStep, Task, stored
from skillpick.runtime.tasks.steps import StepCall, StepResult

Checkpoint = Callable[[str, Callable[[], Any]], Any]
"""Does the named work unless it has been done, and gives its JSON."""

_CONCURRENCY = 16


class Scheduler:
    def __init__(self, task: Task, checkpoint: Checkpoint, call: Callable[[ResolvedStep], StepCall]) -> None:
        self._task, self._checkpoint, self._call = task, checkpoint, call
        self._execution = uuid4().hex
        """Tells this execution's intents from those of one that died."""
        self._order = TopologicalSorter({step.id: step.needs for step in task.steps})
        waiting = {question.step for question in task.questions}
        self._steps = {step.id: step for step in task.steps if step.id not in waiting}
        self._ready: deque[ResolvedStep] = deque()
        self._intents: dict[str, Any] = {}
        self._running: set[str] = set()
        self._to_start: dict[str, Callable[[], StepResult]] = {}
        self._finished: SimpleQueue[Future[StepResult]] = SimpleQueue()

    def run(self) -> None:
        settled = {*self._task.data, *self._task.skipped}
        self._order.prepare()
        self._mark_done()
        while True:
            while self._ready and self._free_slots():
                if (step := self._ready.popleft()).id in settled:
                    self._mark_done(step.id)
                else:
                    self._begin(step)
            if not self._running:
                return
            self._finish_one()

    def _free_slots(self) -> int:
        return 0 if self._task.failure else _CONCURRENCY - len(self._running)

    def _mark_done(self, *names: str) -> None:
        self._order.done(*names)
        self._ready.extend(self._steps[name] for name in self._order.get_ready() if name in self._steps)

    def _begin(self, step: ResolvedStep) -> None:
        call = self._call(step)
        if _needs_intent(step):
            execution, fields = self._intents.pop(step.id, None) or self._checkpoint(
                "intent", partial(self._intent, step)
            )
            if (ready := StepResult.model_validate(fields)).arguments is None:
                self._apply(ready)
                return
            # An execution that stored its intent and no result may have made the call.
            is_safe = execution == self._execution or step.repeatable
            self._to_start[step.id] = partial(call.run if is_safe else call.outcome_unknown, ready.arguments)
        else:
            self._to_start[step.id] = call.map_and_run
        self._running.add(step.id)

    def _intent(self, step: ResolvedStep) -> Any:
        return [self._execution, stored(self._call(step).prepared())]

    def _finish_one(self) -> None:
        found = self._checkpoint("result", self._result_with_intents)
        fields, intents = found if isinstance(found, list) else (found, {})
        self._intents |= intents
        if fields["step"] in self._running:  # It ended before the crash.
            self._apply(StepResult.model_validate(fields))

    def _result_with_intents(self) -> Any:
        """The next result, with the intents of the writes that start right after it, which saves each a checkpoint."""
        self._apply(result := self._next_result())
        # A transform is the user's code, and may hang or crash: the result must be stored before it runs.
        writes = [
            step for step in islice(self._ready, self._free_slots()) if _needs_intent(step) and not _transforms(step)
        ]
        # A list, and not one more field: a worker of a release that overlooked the field would repeat the write.
        return [stored(result), {step.id: self._intent(step) for step in writes}] if writes else stored(result)

    def _next_result(self) -> StepResult:
        """Starts the waiting calls, and gives the first result. So a call whose result is stored never restarts."""
        if len(self._running) == len(self._to_start) == 1:
            return self._to_start.popitem()[1]()
        for work in self._to_start.values():
            in_thread(work).add_done_callback(self._finished.put)
        self._to_start.clear()
        return self._finished.get().result()

    def _apply(self, result: StepResult) -> None:
        task = self._task
        self._running.discard(result.step)
        self._to_start.pop(result.step, None)
        if result.question:
            task.questions.append(result.question)
        elif result.failure:
            task.failure = task.failure or result.failure
        else:
            if result.skipped:
                task.skipped.append(result.step)
            else:
                task.data[result.step] = result.data
                task.secrets = sorted({*task.secrets, *result.secrets})
            self._mark_done(result.step)


def _needs_intent(step: ResolvedStep) -> bool:
    return step.guarded or not step.repeatable


def _transforms(step: ResolvedStep) -> bool:
    return any(isinstance(source, Transformed) for source in step.inputs.values())
