"""What the parts of a running service share, and how an endpoint gets at it."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from starlette.requests import HTTPConnection

from skillpick.live.catalogue import LiveCatalogue
from skillpick.live.recording import Recorder
from skillpick.live.release import Release
from skillpick.router.calibrate.second_opinion import CHOSE
from skillpick.router.route import Route
from skillpick.service.metrics import Metrics
from skillpick.service.queues import ConcurrencyLimit
from skillpick.service.routing import Routing
from skillpick.service.tokens import Caller
from skillpick.store.errors import Unavailable

log = logging.getLogger("skillpick")

_FOLLOW_SECONDS = 0.2
_FLUSH_SECONDS = 1
_MOST_STORE_CALLS = 32


class Service:
    def __init__(self, live: LiveCatalogue) -> None:
        self.live, self.settings = live, live.settings
        self.store, self.history = live.store, live.history
        self.routing = Routing(live)
        self.recorder = Recorder(self.history, self.settings.recording)
        self.metrics = Metrics(live)
        self.store_calls = ConcurrencyLimit(_MOST_STORE_CALLS)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        stopping = threading.Event()
        for seconds, job in ((_FOLLOW_SECONDS, self.live.refresh), (_FLUSH_SECONDS, self._flush)):
            threading.Thread(target=_repeat, args=(job, seconds, stopping), daemon=True).start()
        try:
            yield
        finally:
            stopping.set()
            await asyncio.to_thread(self._flush)
            self.store.close()

    def routed(self, request: str, route: Route, *, follows_up: bool = False) -> None:
        self.metrics.routes(route.decision).inc()
        self.recorder.add(request)
        if route.note == CHOSE and not follows_up:
            self.recorder.suggest(request, route.matches[0].skill.full_name)

    def _flush(self) -> None:
        with suppress(Unavailable):  # The live catalogue has noted it.
            self.recorder.flush()


def service_of(connection: HTTPConnection[Any]) -> Service:
    service: Service = connection.scope["state"]["service"]
    return service


def caller_of(connection: HTTPConnection[Any]) -> Caller:
    caller: Caller = connection.scope["state"]["caller"]
    return caller


def release_of(connection: HTTPConnection[Any]) -> Release:
    """What was live when the request came in."""
    release: Release = connection.scope["state"]["release"]
    return release


def _repeat(job: Callable[[], None], seconds: float, stopping: threading.Event) -> None:
    while not stopping.wait(seconds):
        try:
            job()
        except Exception:
            log.exception("A background job failed, and will run again.")
            stopping.wait(_FLUSH_SECONDS)
