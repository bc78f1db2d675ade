"""Calling Python code, sync or async, with a time limit. A thread cannot be killed, so one that hangs is abandoned."""

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future
from contextvars import copy_context
from functools import cache, partial
from queue import SimpleQueue
from threading import Thread
from time import monotonic
from typing import Any, TypeVar

from skillpick.runtime.result import Failed, raised, timed_out

T = TypeVar("T")
_Inbox = SimpleQueue[Callable[[], None]]

_MOST_IDLE = 16
_idle: list[_Inbox] = []
if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_idle.clear)


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Runs `work` on an idle or new daemon thread. In a pool, calls that hang would hold up the others and our exit."""
    future = Future[T]()
    future.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    try:
        inbox = _idle.pop()
    except IndexError:
        Thread(target=_serve, args=(inbox := _Inbox(),), daemon=True).start()
    inbox.put(partial(copy_context().run, settle))
    return future


def _serve(inbox: _Inbox) -> None:
    while True:
        inbox.get()()
        if len(_idle) >= _MOST_IDLE:
            return
        _idle.append(inbox)


class TimedCall:
    """One call with a time limit. A coroutine runs on `loop`, the caller's own, where its connections live."""

    def __init__(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self._loop = loop
        self._task: Future[Any] | None = None
        self._cancelled = False

    def run(self, work: Callable[[], Any], seconds: float) -> Any:
        """What `work` returns, or the failure that it ends in."""
        deadline = monotonic() + seconds
        try:
            is_async = inspect.iscoroutinefunction(work)  # Calling it runs none of its code, so it needs no thread.
            value = _caught(work) if is_async else in_thread(lambda: _caught(work)).result(seconds)
            if inspect.isawaitable(value):
                self._task = asyncio.run_coroutine_threadsafe(_awaited(value), self._loop or _own_loop())
                if self._cancelled:
                    self.cancel()
                value = self._task.result(deadline - monotonic())
        except TimeoutError:
            self.cancel()
            raise timed_out(seconds) from None
        except CancelledError:
            raise Failed("CRASHED", "The skill was cancelled.") from None
        return value

    def cancel(self) -> None:
        self._cancelled = True
        if self._task:
            self._task.cancel()


def _caught(work: Callable[[], Any]) -> Any:
    try:
        return work()
    except BaseException as error:
        return raised(error)


async def _awaited(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        return raised(error)


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    """The event loop of all sync callers, so that a handler can keep a connection between calls."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop
