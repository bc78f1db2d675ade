"""Taking a task as far as it goes without a person.

After a crash this runs again from the top, and each checkpoint gives what it gave before. So whatever could come out
differently happens inside one, and the order in which steps finish is itself read from checkpoints.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from graphlib import TopologicalSorter
from queue import SimpleQueue
from typing import Any
from uuid import uuid4

from skillpick.runtime.result import Failure
from skillpick.runtime.runner import Runner
from skillpick.runtime.tasks.calls import Call, Outcome, Transforms
from skillpick.runtime.tasks.planner import Planner
from skillpick.runtime.tasks.state import MOST_TURNS, Checked, Reply, Task
from skillpick.runtime.waiting import in_thread

Checkpoint = Callable[[str, Callable[[], Any]], Any]
"""Does the named work unless it has been done, and gives its JSON."""

_AT_ONCE = 16


class Turn:
    def __init__(
        self, task: Task, checkpoint: Checkpoint, runner: Runner, planner: Planner, transforms: Transforms
    ) -> None:
        self._task, self._checkpoint, self._planner = task, checkpoint, planner
        self._call = partial(Call, task=task, runner=runner, transforms=transforms)
        self._life = uuid4().hex
        """Tells this execution's checkpoints from those of one that died."""
        self._running: set[str] = set()
        self._to_start: dict[str, Callable[[], Outcome]] = {}
        self._finished: SimpleQueue[Any] = SimpleQueue()

    def take(self, reply: Reply | None) -> Task:
        task = self._task
        if reply:
            self._follow(reply)
        if not task.steps and not task.failure:
            planned = Task.model_validate(self._checkpoint("plan", lambda: self._planner.plan(task).model_dump()))
            task.steps, task.questions, task.failure = planned.steps, planned.questions, planned.failure
        self._run_steps()
        if task.waits and task.turn + 1 == MOST_TURNS:
            task.failure = Failure(code="TOO_MANY_QUESTIONS", message=f"The task has asked {task.turn} questions.")
        if task.request and not task.questions and not task.failure:
            task.message = self._checkpoint("answer", partial(self._planner.answer, task))
        return task

    def _follow(self, reply: Reply) -> None:
        task = self._task
        question = task.questions[0]
        if reply.action == "stop":
            task.failure = Failure(code="STOPPED", message="The user stopped the task.")
            return
        del task.questions[0]
        if question.kind == "request":
            task.dialogue.append({"question": question.message, "answer": reply.text or ""})
        elif reply.action == "skip":
            task.skipped.append(question.step)
        elif reply.action == "done":
            task.data[question.step] = {} if reply.data is None else reply.data
        else:
            read = self._checkpoint("read", partial(self._planner.read, question, reply.text)) if reply.text else {}
            if read is None:
                task.questions.insert(0, question)
                return
            task.given[question.step] = question.arguments | read | reply.arguments
            if question.kind == "approval" and not reply.text:  # Words may well say no.
                task.approved[question.step] = question.arguments

    def _run_steps(self) -> None:
        task = self._task
        steps = {step.id: step for step in task.steps}
        settled, waiting = {*task.data, *task.skipped}, {question.step for question in task.questions}
        order = TopologicalSorter({step.id: step.needs for step in task.steps})
        order.prepare()
        ready: deque[str] = deque()
        while True:
            ready.extend(name for name in order.get_ready() if name not in waiting)
            if ready and len(self._running) < _AT_ONCE and not task.failure:
                if (name := ready.popleft()) in settled:
                    order.done(name)
                    continue
                outcome = self._begin(steps[name])
            elif self._running:
                outcome = Outcome.model_validate(self._checkpoint("result", self._next_result))
                self._running.remove(outcome.step)
                self._to_start.pop(outcome.step, None)
            else:
                return
            if outcome and self._settle(outcome):
                order.done(outcome.step)

    def _begin(self, step: Checked) -> Outcome | None:
        """Its outcome, if that is known without calling the skill."""
        call = self._call(step)
        if step.repeatable and not step.guarded:
            self._to_start[step.id] = call.whole
        else:
            life, fields = self._checkpoint("intent", lambda: [self._life, call.prepared().model_dump()])
            if (ready := Outcome.model_validate(fields)).arguments is None:
                return ready
            # An execution that stored its intent and no result may have made the call.
            is_safe = life == self._life or step.repeatable
            self._to_start[step.id] = partial(call.run if is_safe else call.unknown, ready.arguments)
        self._running.add(step.id)
        return None

    def _next_result(self) -> Any:
        """Calls start here, so those whose results are stored never start again."""
        for work in self._to_start.values():
            in_thread(work).add_done_callback(self._finished.put)
        self._to_start.clear()
        return self._finished.get().result().model_dump()

    def _settle(self, outcome: Outcome) -> bool:
        """Whether the steps that wait for this one may go on."""
        task = self._task
        if outcome.question:
            task.questions.append(outcome.question)
        elif outcome.failure:
            task.failure = task.failure or outcome.failure
        elif outcome.skipped:
            task.skipped.append(outcome.step)
        else:
            task.data[outcome.step] = outcome.data
        return not (outcome.question or outcome.failure)
