"""Slow work that goes on while the service answers."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any, Generic

from anyio import to_thread

from skillpick.errors import SkillpickError
from skillpick.service.queues import Value

log = logging.getLogger("skillpick")


class Build(Generic[Value]):
    """Of an index. It runs once, however many wait for it and even if they all leave, and again only if it failed."""

    def __init__(self, work: Callable[[], Coroutine[Any, Any, Value]]) -> None:
        self._work = work
        self._task: asyncio.Task[Value] | None = None

    async def result(self) -> Value:
        if not self._task or (self._task.done() and self._task.exception()):
            self._task = asyncio.create_task(self._work())
            self._task.add_done_callback(_log_failure)
        return await asyncio.shield(self._task)


async def aside(work: Callable[[], Value]) -> Value:
    """On a thread that nothing waits for at shutdown."""
    return await to_thread.run_sync(work, abandon_on_cancel=True)


def _log_failure(task: asyncio.Task[object]) -> None:
    if not task.cancelled() and (error := task.exception()):
        cause = error if isinstance(error, SkillpickError) else type(error).__name__
        log.warning("An index could not be built: %s", cause)
