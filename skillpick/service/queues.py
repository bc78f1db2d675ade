"""Where work waits. Every queue is short: past its end, the caller is told to come back."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from skillpick.store.errors import Unavailable

Value = TypeVar("Value")
LONGEST_WAIT = 5
"""Seconds."""
_BUSY = "the service is busy. Try again in a moment."


class ConcurrencyLimit:
    """A semaphore that refuses where it would wait. For the event loop's use only, so it needs no lock."""

    def __init__(self, count: int) -> None:
        self._free = count

    @contextmanager
    def take(self) -> Iterator[None]:
        if not self._free:
            raise Unavailable(_BUSY)
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1


class OnTheLoop:
    """For work of a millisecond or so, where handing it to a thread and back would be much of the cost."""

    def __init__(self, most_waiting: int) -> None:
        self._limit, self._turn = ConcurrencyLimit(most_waiting + 1), asyncio.Lock()

    async def run(self, work: Callable[[], Value]) -> Value:
        with self._limit.take():
            arrived = monotonic()
            async with self._turn:
                # One job for each pass of the loop, so that health checks and refusals get in between.
                await asyncio.sleep(0)
                return _in_time(work, arrived)


class OnThreads:
    def __init__(self, threads: int, most_waiting: int) -> None:
        self._limit, self._threads = ConcurrencyLimit(threads + most_waiting), CapacityLimiter(threads)

    async def run(self, work: Callable[[], Value]) -> Value:
        with self._limit.take():
            return await to_thread.run_sync(_in_time, work, monotonic(), limiter=self._threads)


def _in_time(work: Callable[[], Value], arrived: float) -> Value:
    if monotonic() - arrived > LONGEST_WAIT:
        raise Unavailable(_BUSY)
    return work()
