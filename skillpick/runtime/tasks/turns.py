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


def run_turn(
    task: Task, reply: Reply | None, checkpoint: Checkpoint, runner: Runner, planner: Planner, transforms: Transforms
) -> Task:
    runner.secrets.add(*task.secrets)
    if reply:
        _apply_reply(reply, task, checkpoint, planner)
    if not task.steps and not task.failure:
        planned = Task.model_validate(checkpoint("plan", lambda: planner.plan(task).model_dump()))
        task.steps, task.questions, task.failure = planned.steps, planned.questions, planned.failure
    Scheduler(task, checkpoint, partial(StepCall, task=task, runner=runner, transforms=transforms)).run()
    if task.waits and task.turn + 1 == MOST_TURNS:
        task.failure = Failure(code="TOO_MANY_QUESTIONS", message=f"The task has asked {task.turn} questions.")
    task.share_secrets(runner.secrets)
    if task.request and not task.questions and not task.failure:
        task.message = checkpoint("answer", partial(planner.answer, task))
    return task


def _apply_reply(reply: Reply, task: Task, checkpoint: Checkpoint, planner: Planner) -> None:
    if reply.action == "stop":
        task.failure = Failure(code="STOPPED", message="The user stopped the task.")
        return
    question = task.questions.pop(0)
    if question.kind == "request":
        task.dialogue.append({"question": question.message, "answer": reply.text or ""})
    elif reply.action == "skip":
        task.skipped.append(question.step)
    elif reply.action == "done":
        task.data[question.step] = {} if reply.data is None else reply.data
    elif (read := checkpoint("read", partial(planner.read, question, reply.text)) if reply.text else {}) is None:
        task.questions.insert(0, question)
    else:
        task.given[question.step] = question.arguments | read | reply.arguments
        if question.kind == "approval" and not reply.text:  # Words may well say no.
            task.approved[question.step] = question.arguments
