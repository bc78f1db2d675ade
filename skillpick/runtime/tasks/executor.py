"""Executing one turn of a task: from its start or a reply, until it ends or asks.

After a crash this runs again from the top, and each checkpoint gives what it gave before. So whatever could come out
differently happens inside one.
"""

from functools import partial

from skillpick.runtime.result import Failure
from skillpick.runtime.runner import Runner
from skillpick.runtime.tasks.planner import Planner
from skillpick.runtime.tasks.scheduler import Checkpoint, Scheduler
from skillpick.runtime.tasks.state import MOST_TURNS, Reply, Task
from skillpick.runtime.tasks.steps import StepCall, Transforms


class TurnExecutor:
    def __init__(
        self, task: Task, checkpoint: Checkpoint, runner: Runner, planner: Planner, transforms: Transforms
    ) -> None:
        self._task, self._checkpoint, self._planner = task, checkpoint, planner
        self._secrets = runner.secrets
        self._call = partial(StepCall, task=task, runner=runner, transforms=transforms)

    def run(self, reply: Reply | None) -> Task:
        task = self._task
        self._secrets.add(*task.secrets)
        if reply:
            self._apply_reply(reply)
        if not task.steps and not task.failure:
            planned = Task.model_validate(self._checkpoint("plan", lambda: self._planner.plan(task).model_dump()))
            task.steps, task.questions, task.failure = planned.steps, planned.questions, planned.failure
        Scheduler(task, self._checkpoint, self._call).run()
        if task.waits and task.turn + 1 == MOST_TURNS:
            task.failure = Failure(code="TOO_MANY_QUESTIONS", message=f"The task has asked {task.turn} questions.")
        task.share_secrets(self._secrets)
        if task.request and not task.questions and not task.failure:
            task.message = self._checkpoint("answer", partial(self._planner.answer, task))
        return task

    def _apply_reply(self, reply: Reply) -> None:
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
