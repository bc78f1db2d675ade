"""Slow work that goes on while the service answers."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from time import monotonic
from typing import Any, Generic

from anyio import to_thread

from skillpick.errors import SkillpickError
from skillpick.service.queues import Value

log = logging.getLogger("skillpick")

_RETRY_SECONDS = 60


class Build(Generic[Value]):
    """Of an index. It runs once, however many wait for it and even if they all leave, and again only if it failed."""

    def __init__(self, work: Callable[[], Coroutine[Any, Any, Value]]) -> None:
        self._work = work
        self._task: asyncio.Task[Value] | None = None
        self._began = self._ended = 0.0

    async def result(self) -> Value:
        return await asyncio.shield(self._started(pause=0))

    async def wait(self, patience: float) -> None:
        """Until it has ended, however, or has run for `patience` seconds. So only the first callers wait at all."""
        task = self._started(pause=_RETRY_SECONDS)
        if (left := self._began + patience - monotonic()) > 0:
            await asyncio.wait([task], timeout=left)

    def _started(self, pause: float) -> asyncio.Task[Value]:
        """After a failure, it starts again once `pause` seconds have passed."""
        if not self._task or (self._task.done() and self._task.exception() and monotonic() >= self._ended + pause):
            self._task, self._began = asyncio.create_task(self._timed()), monotonic()
            self._task.add_done_callback(_log_failure)
        return self._task

    async def _timed(self) -> Value:
        try:
            return await self._work()
        finally:
            self._ended = monotonic()


async def aside(work: Callable[[], Value]) -> Value:
    """On a thread that nothing waits for at shutdown."""
    return await to_thread.run_sync(work, abandon_on_cancel=True)


def _log_failure(task: asyncio.Task[object]) -> None:
    if not task.cancelled() and (error := task.exception()):
        cause = error if isinstance(error, SkillpickError) else type(error).__name__
        log.warning("An index could not be built: %s", cause)
