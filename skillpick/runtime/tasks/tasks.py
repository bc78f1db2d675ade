"""Starting tasks, replying to them and reading their results."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Collection, Mapping
from os import PathLike
from pkgutil import resolve_name
from threading import Lock
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from skillpick.errors import SkillpickError
from skillpick.extras import require
from skillpick.index.pieces import well_formed
from skillpick.runtime.result import Failure
from skillpick.runtime.secrets import Secrets
from skillpick.runtime.tasks.plan import Plan, json_data, read_plan, validated
from skillpick.runtime.tasks.planner import Planner, Skills
from skillpick.runtime.tasks.scheduler import Checkpoint
from skillpick.runtime.tasks.state import EXPIRED, LONGEST_TEXT, Reply, Task, TaskResult
from skillpick.runtime.tasks.steps import Transforms
from skillpick.runtime.tasks.turns import run_turn
from skillpick.runtime.tasks.validation import PlanValidator
from skillpick.settings import Settings
from skillpick.store.errors import Conflict, NotFound

if TYPE_CHECKING:
    from dbos import WorkflowStatus

    from skillpick.runtime.tasks.durable import Durable

_POLL_SECONDS = 0.05
_ID = re.compile(r"[0-9a-f]{24}(\.\d{1,3})?")


class Tasks:
    """Safe to share between threads. The store is opened, and DBOS started, when first needed.

    A `worker` also runs queued tasks, and those of dead workers. With `masked=False`, the data in results keeps its
    secrets. `overrides` are keys of the settings.
    """

    def __init__(
        self,
        skills: Skills,
        settings: Settings | None = None,
        *,
        transforms: Transforms | None = None,
        worker: bool = False,
        masked: bool = True,
        **overrides: Any,
    ) -> None:
        self._settings = Settings.load(**dict(settings or ()) | overrides)
        self._skills, self._worker, self._masked = skills, worker, masked
        named = {name: _imported(name, path) for name, path in self._settings.tasks.transforms.items()}
        self._transforms = named | dict(transforms or {})
        self._planner = Planner(skills, self._settings, self._transforms)
        self._durable: Durable | None = None
        self._lock = Lock()

    def run(
        self,
        request: str | None = None,
        *,
        plan: Plan | Mapping[str, Any] | str | PathLike[str] | None = None,
        key: str | None = None,
        queue: bool = False,
        owner: str = "",
        only: Collection[str] | None = None,
        on_start: Callable[[], object] = lambda: None,
    ) -> TaskResult:
        """Runs a request or a plan until it ends or asks; with `queue`, leaves it to a worker.

        One `key` is one task, however often it is given. It belongs to its `owner`, and may use `only` these skills.
        `on_start` is called once the input has been accepted, before any step.
        """
        if (request is None) == (plan is None):
            raise SkillpickError("give a request or a plan, and not both.")
        if key == "":
            raise SkillpickError("the key is empty. Give each task its own, or none.")
        place = str(plan) if isinstance(plan, str | PathLike) else "plan"
        if plan is not None and not isinstance(plan, Plan):
            plan = read_plan(plan) if isinstance(plan, str | PathLike) else Plan.of(plan)
        task = Task(
            id=_digest([owner, key or uuid4().hex]),
            fingerprint=_digest([request, plan and plan.model_dump()]),
            owner=owner,
            only=None if only is None else sorted(only),
            request=None if request is None else self._checked_text(request),
            steps=self._validator(only, place, queue).resolve(plan) if plan else [],
        )
        self.open()
        on_start()
        return self._start(task, None, queue, "this key belongs to another request or plan. Give each task its own.")

    def reply(
        self, question: str, action: str | None = None, *, queue: bool = False, owner: str = "", **fields: Any
    ) -> TaskResult:
        """Goes on from the question with this id. `action` and `fields` are those of a Reply.

        Arguments or words need no `action`, unless it would repeat a call.
        """
        reply = validated(Reply, json_data({"action": action or "run", **fields}, "reply"), "reply")
        turn = self._owned(self.open().turn(question) if _ID.fullmatch(question) else None, owner)
        if not (turn and turn.output and (task := Task.model_validate(turn.output)).waits):
            raise NotFound(f'there is no question "{question:.60}". Its id is in the result that asked it.')
        asked = task.questions[0]
        if asked.kind == "request" and reply.action != "stop" and not reply.text:
            raise SkillpickError("this question is the model's. Reply in words, or stop.")
        if not action and (asked.kind in ("unknown_outcome", "error") or not (reply.arguments or reply.text)):
            raise SkillpickError(f'say what to do with step "{asked.step}": run, done, skip or stop.')
        if reply.text is not None:
            self._checked_text(reply.text)
        task.turn, task.fingerprint = task.turn + 1, _digest(reply.model_dump())
        if not self.open().turn(task.turn_id):
            self._check_runnable(task, reply, queue=queue)
        self._secrets.add(*task.secrets)
        try:
            reply.arguments = self._secrets.restored(reply.arguments, asked.arguments)
        except ValueError as error:
            raise SkillpickError(f"reply: {error}") from None
        return self._start(task, reply, queue, "this question has had another reply, or has expired.")

    def result(self, task: str, *, wait: bool = True, owner: str = "") -> TaskResult:
        """Waits until the task ends or asks, and resumes it if its process has died."""
        durable = self.open()
        while turn := self._owned(durable.last_turn(task) if _ID.fullmatch(task) else None, owner):
            if turn.output:
                return self._result_of(Task.model_validate(turn.output))
            if turn.status not in ("PENDING", "ENQUEUED"):
                return TaskResult(task=task, **_failure_of(turn).model_dump()).masked(self._secrets, data=True)
            if not wait:
                return TaskResult(status="running", task=task, message="The task has not ended yet.")
            if turn.status == "PENDING" and turn.input and not durable.is_alive(str(turn.executor_id)):
                given, reply = turn.input["args"]
                if planned := durable.planned(turn.workflow_id):
                    self._check_runnable(planned, None)
                else:
                    self._check_runnable(Task.model_validate(given), reply and Reply.model_validate(reply))
                durable.take_over(str(turn.executor_id), turn.workflow_id)
            time.sleep(_POLL_SECONDS)
        raise NotFound(f'there is no task "{task:.60}". One that has ended is kept only for a time.')

    def open(self) -> "Durable":
        """Opens the store and starts DBOS. A worker works from now on."""
        require("dbos")
        from skillpick.runtime.tasks.durable import Durable

        with self._lock:
            self._durable = self._durable or Durable(self._settings, self._execute, worker=self._worker)
            return self._durable

    def close(self) -> None:
        with self._lock:
            if self._durable:
                self._durable.close()
            self._durable = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, task: Task, reply: Reply | None, queue: bool, conflict: str) -> TaskResult:
        durable = self.open()
        if not durable.turn(task.turn_id):
            task.share_secrets(self._secrets)
            task.secrets += sorted(self._secrets.found_in(reply and reply.model_dump()))
            if queue:
                durable.queue(task, reply)
            elif (taken := durable.run(task, reply)).fingerprint == task.fingerprint:
                return self._result_of(taken)
        # Read back, since another process may have got in first.
        if (turn := durable.turn(task.turn_id)) and _input_of(turn)["fingerprint"] != task.fingerprint:
            raise Conflict(conflict)
        return self.result(task.id, wait=not queue, owner=task.owner)

    def _check_runnable(self, task: Task, reply: Reply | None, *, queue: bool = False) -> None:
        """Refuses a turn that needs a skill, a secret or a model that is not here: it would fail the task for good."""
        settled = {*task.data, *task.skipped}
        if reply and reply.action == "stop":
            return
        if reply and reply.action != "run":
            settled.add(task.questions[0].step)
        if not task.steps and not task.questions and not task.failure:
            _ = self._planner.chat
        validator = self._validator(None, "the task cannot go on here", queue)
        validator.check_runnable([step for step in task.steps if step.id not in settled])

    def _validator(self, only: Collection[str] | None, place: str, queue: bool) -> PlanValidator:
        return PlanValidator(
            self._skills.runner, self._transforms, only, place=place, elsewhere=queue and not self._worker
        )

    @property
    def _secrets(self) -> Secrets:
        return self._skills.runner.secrets

    def _result_of(self, task: Task) -> TaskResult:
        self._secrets.add(*task.secrets)
        return task.result().masked(self._secrets, data=self._masked)

    def _execute(self, task: Task, reply: Reply | None, checkpoint: Checkpoint) -> Task:
        return run_turn(task, reply, checkpoint, self._skills.runner, self._planner, self._transforms)

    def _checked_text(self, text: str) -> str:
        if not text.strip() or len(text) > LONGEST_TEXT:
            raise SkillpickError(f"write from 1 to {LONGEST_TEXT:,} characters.")
        _ = self._planner.chat, self._planner.examples  # Bad settings are told now, and not as a failed task.
        return well_formed(text)

    @staticmethod
    def _owned(turn: "WorkflowStatus | None", owner: str) -> "WorkflowStatus | None":
        return turn if turn and _input_of(turn)["owner"] == owner else None


def _input_of(turn: "WorkflowStatus") -> Any:
    assert turn.input
    return turn.input["args"][0]


def _failure_of(turn: "WorkflowStatus") -> Failure:
    if turn.status == "CANCELLED":
        return EXPIRED
    cause = turn.error or "worker after worker died while running it"
    message = f"The task broke off ({cause}), and some of its steps may have run."
    return Failure(code="CRASHED", message=message, suggestion="Check them.")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _imported(name: str, path: str) -> Any:
    try:
        return resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise SkillpickError(f'the transform "{name}": {error}. Write "module:function", on PYTHONPATH.') from None
