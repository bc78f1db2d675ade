"""Tasks. They are queued, and any replica may run them."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import Header, HTTPException, Path, Request
from pydantic import Field
from sqlalchemy import inspect

from skillpick.extras import MissingExtra, require
from skillpick.router.router import Router
from skillpick.runtime.runner import Runner
from skillpick.runtime.tasks import Reply, TaskResult, Tasks
from skillpick.runtime.tasks.state import LONGEST_TEXT
from skillpick.service.api.common import QUEUED, RUN, Body, endpoints
from skillpick.service.runs import Runs
from skillpick.service.state import Service, caller_of

log = logging.getLogger("skillpick")
api = endpoints("tasks")

_EACH: dict[str, Any] = {"dependencies": [*RUN, *QUEUED], "response_model_exclude_none": True}


class TaskBody(Body):
    request: str | None = Field(
        None, max_length=LONGEST_TEXT, description="What the user wants, for the chat model to plan."
    )
    plan: dict[str, Any] | None = Field(None, description="The `steps` to run, in place of a request.")


class ReplyBody(Reply):
    question: str = Field(max_length=100, description="The id of the question that this answers.")


class Worker:
    """This replica's part in running tasks, on the live catalogue."""

    def __init__(self, service: Service, runs: Runs, *, wanted: bool) -> None:
        self._service, self._runs, self._wanted = service, runs, wanted
        self.tasks = Tasks(self, service.settings, worker=True)

    @property
    def runner(self) -> Runner:
        return self._runs.runner(self._service.live.release)

    @property
    def router(self) -> Router:
        return self._service.live.release.router

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        if self._wanted and self._has_had_tasks():
            try:
                await asyncio.to_thread(self.tasks.open)
            except MissingExtra as error:
                log.warning("The store has had tasks, and this service will run none of them. %s", error)
        try:
            yield
        finally:
            await asyncio.to_thread(self.tasks.close)

    def _has_had_tasks(self) -> bool:
        store = self._service.store
        with store.reading() as connection:
            return inspect(connection).has_table("workflow_status", "dbos" if store.shared else None)


@api.post("/tasks", summary="Start a task", **_EACH)
def start(
    body: TaskBody,
    request: Request,
    idempotency_key: Annotated[
        str | None, Header(max_length=300, description="Sent again, it gives the same task and starts no other.")
    ] = None,
) -> TaskResult:
    """Its status is `running` until it ends or asks. With one Idempotency-Key, it runs once."""
    caller = caller_of(request)
    return _tasks(request).run(
        body.request, plan=body.plan, key=idempotency_key, queue=True, owner=caller.name, only=caller.limit
    )


@api.get("/tasks/{task}", summary="A task's result so far", **_EACH)
def result(task: Annotated[str, Path(description="The task's id.")], request: Request) -> TaskResult:
    return _tasks(request).result(task, wait=False, owner=caller_of(request).name)


@api.post("/replies", summary="Reply to a task's question", **_EACH)
def reply(body: ReplyBody, request: Request) -> TaskResult:
    return _tasks(request).reply(**body.model_dump(), queue=True, owner=caller_of(request).name)


def _tasks(request: Request) -> Tasks:
    try:
        require("dbos")
    except MissingExtra as error:
        raise HTTPException(501, str(error)) from None
    worker: Worker = request.app.state.worker
    return worker.tasks
