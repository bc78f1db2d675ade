"""Durable execution with DBOS. Each turn of a task is a workflow, whose id is TASK.TURN.

Stored tasks hold the names of the workflow, its steps and the queue, so those never change.
"""

import logging
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any
from uuid import uuid4

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetWorkflowID, WorkflowStatus

from skillpick.errors import SkillpickError
from skillpick.runtime.tasks.liveness import try_lock
from skillpick.runtime.tasks.scheduler import Checkpoint
from skillpick.runtime.tasks.state import EXPIRED, MOST_TURNS, Reply, Task, stored
from skillpick.settings import Settings
from skillpick.store.database import Store
from skillpick.store.errors import Unavailable

log = logging.getLogger("skillpick")
# Without a handler, DBOS adds one that writes past the program's own logging.
logging.getLogger("dbos").addHandler(logging.NullHandler())

_VERSION = "1"
"""The application version. DBOS's default is a hash of the code, so any release would strand tasks."""
MOST_QUEUED = 10_000
MOST_TAKEOVERS = 10
_QUEUE = "skillpick"
_CONCURRENCY = 8
_POLL_SECONDS = 0.1
_WATCH_SECONDS = 2
_WATCHES_A_SWEEP = 300
_GRACE_SECONDS = 20
_ONE_A_PROCESS = threading.Lock()


class Durable:
    """Runs and queues turns. A `worker` also takes tasks from the queue, and those of workers that have died."""

    def __init__(
        self, settings: Settings, execute: Callable[[Task, Reply | None, Checkpoint], Task], *, worker: bool
    ) -> None:
        self._settings, self._execute, self._worker = settings, execute, worker
        self._active: list[str] = []
        self._stopping = threading.Event()
        self._may_work = threading.Event()
        """DBOS resumes turns as soon as it is launched, and those that have expired must be cancelled first."""
        if not _ONE_A_PROCESS.acquire(blocking=False):
            raise SkillpickError("a process can have only one Tasks open. Close the other, or share it.")
        with ExitStack() as stack:
            stack.callback(_ONE_A_PROCESS.release)
            self._store = Store(settings.store)
            stack.callback(self._store.close)
            self._name_lock = stack.enter_context(ExitStack())
            # A worker that starts again gets its old name. Others get a new one, so they resume nothing unasked.
            names = (f"{socket.gethostname()}-{number}" if worker else uuid4().hex for number in count(1))
            self.name = next(filter(self._lock_name, names))
            stack.callback(self._may_work.set)
            stack.callback(self._destroy)
            self._launch()
            self._sweep()
            if worker:
                (watcher := threading.Thread(target=self._watch, daemon=True)).start()
                stack.callback(watcher.join, _GRACE_SECONDS)
                stack.callback(self._stopping.set)
            self.close = stack.pop_all().close

    def run(self, task: Task, reply: Reply | None) -> Task:
        """Runs the turn on this thread. Whoever starts it second starts nothing, and gets what came of the first."""
        with SetWorkflowID(task.turn_id):
            return Task.model_validate(self._workflow(stored(task), reply and reply.model_dump()))

    def queue(self, task: Task, reply: Reply | None) -> None:
        """Queues the turn. A reply is accepted even if the queue is full, since its task has been."""
        if not reply and _turns(status="ENQUEUED", queue_name=_QUEUE, offset=MOST_QUEUED - 1, limit=1):
            raise Unavailable(f"{MOST_QUEUED:,} tasks are queued, which is the limit. Send it later, or add workers.")
        with SetWorkflowID(task.turn_id):
            DBOS.enqueue_workflow(_QUEUE, self._workflow, stored(task), reply and reply.model_dump())

    def turn(self, turn_id: str) -> WorkflowStatus | None:
        return DBOS.get_workflow_status(turn_id)

    def last_turn(self, task_id: str) -> WorkflowStatus | None:
        turns = _turns(workflow_ids=_turn_ids(task_id, MOST_TURNS))
        return self.turn(f"{task_id}.{len(turns) - 1}")

    def planned(self, turn_id: str) -> Task | None:
        """The task as the model planned it in this turn, if it got so far."""
        plans = (each["output"] for each in DBOS.list_workflow_steps(turn_id) if each["function_name"] == "plan")
        return next(map(Task.model_validate, filter(None, plans)), None)

    def is_alive(self, executor: str) -> bool:
        if executor == self.name:
            return True
        with try_lock(self._store, executor) as is_free:
            return not is_free

    def take_over(self, executor: str, turn_id: str | None = None) -> None:
        """If that process is dead, puts this turn, or all that it had, back to work.

        Were it only cut off from the store, DBOS would refuse its next checkpoint, and so its next step.
        """
        if executor == self.name:
            return
        with try_lock(self._store, executor) as is_dead:
            if is_dead and not turn_id:
                DBOS.recover_workflows([executor])  # Unlike resuming, it counts towards MOST_TAKEOVERS.
            elif is_dead and turn_id and _turns(status="PENDING", executor_id=executor, workflow_ids=[turn_id]):
                DBOS.resume_workflow(turn_id, queue_name=_QUEUE if self._worker else None)

    def _lock_name(self, name: str) -> bool:
        with ExitStack() as attempt:
            if is_free := attempt.enter_context(try_lock(self._store, name)):
                self._name_lock.close()
                self._name_lock.push(attempt.pop_all())
        return is_free

    def _launch(self) -> None:
        DBOS(config=_configuration(self._store, self.name))

        @DBOS.workflow(name="task", max_recovery_attempts=MOST_TAKEOVERS)
        def workflow(task: Any, reply: Any) -> Any:
            self._may_work.wait()
            self._active.append(task["id"])
            try:
                given = Task.model_validate(task), reply and Reply.model_validate(reply)
                return stored(self._execute(*given, lambda name, work: DBOS.run_step({"name": name}, lambda: work())))
            finally:
                self._active.remove(task["id"])

        self._workflow = workflow
        DBOS.listen_queues([_QUEUE] if self._worker else [])
        DBOS.launch()
        DBOS.register_queue(_QUEUE, worker_concurrency=_CONCURRENCY, polling_interval_sec=_POLL_SECONDS)

    def _destroy(self) -> None:
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=_GRACE_SECONDS if self._active else 0)

    def _watch(self) -> None:
        for number in count(1):
            if self._stopping.wait(_WATCH_SECONDS):
                return
            try:
                self._lock_name(self.name)  # The lock is lost if PostgreSQL restarts.
                for executor in {turn.executor_id for turn in _turns(status="PENDING", queue_name=_QUEUE)}:
                    self.take_over(str(executor))
                if number % _WATCHES_A_SWEEP == 0:
                    self._sweep()
            except Exception:
                log.exception("The watch over other workers failed, and will run again.")

    def _sweep(self) -> None:
        tasks, recording = self._settings.tasks, self._settings.recording
        self._cancel(cutoff := _ago(hours=24 * tasks.wait_days))
        self._may_work.set()
        self._expire(cutoff)
        self._delete(_ago(hours=max(tasks.keep_hours, 24 * recording.max_days if recording.enabled else 0)))

    def _cancel(self, cutoff: str) -> None:
        """Ends the turns that were queued or cut off, and that nobody is running."""
        for turn in _turns(status=["PENDING", "ENQUEUED"], end_time=cutoff):
            is_held_back = turn.executor_id == self.name and not self._may_work.is_set()
            if turn.status == "ENQUEUED" or is_held_back or not self.is_alive(str(turn.executor_id)):
                DBOS.cancel_workflow(turn.workflow_id)

    def _expire(self, cutoff: str) -> None:
        """Ends the tasks that nobody came back to. Deleting them here would free their keys without a word."""
        for turn in DBOS.list_workflows(name="task", completed_before=cutoff, load_input=False):
            if turn.output and (task := Task.model_validate(turn.output)).waits:
                task.turn, task.fingerprint, task.failure = task.turn + 1, EXPIRED.code, EXPIRED
                if not self.turn(task.turn_id):
                    self.run(task, None)

    def _delete(self, cutoff: str) -> None:
        for turn in DBOS.list_workflows(name="task", completed_before=cutoff, load_input=False):
            if not (turn.output and Task.model_validate(turn.output).waits):
                task_id, _, number = turn.workflow_id.partition(".")
                DBOS.delete_workflows(_turn_ids(task_id, int(number) + 1))


def _configuration(store: Store, executor: str) -> DBOSConfig:
    return {
        "name": "skillpick",
        "system_database_url": store.url.render_as_string(),
        "system_database_engine": store.engine,
        "executor_id": executor,
        "application_version": _VERSION,
        "serializer": DBOSPortableJSONSerializer(),
        "use_listen_notify": False,
        "notification_listener_polling_interval_sec": _POLL_SECONDS,  # Closing waits for one.
        "log_level": "ERROR",
    }


def _ago(hours: float) -> str:
    return (datetime.now(UTC) - timedelta(hours=hours)).isoformat()


def _turns(**filters: Any) -> list[WorkflowStatus]:
    return DBOS.list_workflows(name="task", load_input=False, load_output=False, **filters)


def _turn_ids(task_id: str, turns: int) -> list[str]:
    return [f"{task_id}.{number}" for number in range(turns)]
