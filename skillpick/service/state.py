"""What the parts of a running service share, and how an endpoint gets at it."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from starlette.requests import HTTPConnection

from skillpick.library.edition import Edition
from skillpick.library.library import Library
from skillpick.library.recording import Recorder
from skillpick.router.route import Route
from skillpick.service.metrics import Metrics
from skillpick.service.queues import Places
from skillpick.service.routing import Routing
from skillpick.service.tokens import Caller
from skillpick.store.errors import Unavailable

log = logging.getLogger("skillpick")

_FOLLOW_SECONDS = 0.2
_FLUSH_SECONDS = 1
_MOST_STORE_CALLS = 32


class Service:
    def __init__(self, library: Library) -> None:
        self.library, self.settings = library, library.settings
        self.store, self.history = library.store, library.history
        self.routing = Routing(library)
        self.recorder = Recorder(self.store, self.settings.recording)
        self.metrics = Metrics(library)
        self.store_calls = Places(_MOST_STORE_CALLS)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        stopping = threading.Event()
        for seconds, job in ((_FOLLOW_SECONDS, self.library.refresh), (_FLUSH_SECONDS, self._flush)):
            threading.Thread(target=_repeat, args=(job, seconds, stopping), daemon=True).start()
        try:
            yield
        finally:
            stopping.set()
            await asyncio.to_thread(self._flush)
            self.store.close()

    def routed(self, request: str, route: Route) -> None:
        self.metrics.routes(route.decision).inc()
        self.recorder.add(request)

    def _flush(self) -> None:
        with suppress(Unavailable):  # The library has noted it.
            self.recorder.flush()


def service_of(connection: HTTPConnection[Any]) -> Service:
    service: Service = connection.scope["state"]["service"]
    return service


def caller_of(connection: HTTPConnection[Any]) -> Caller:
    caller: Caller = connection.scope["state"]["caller"]
    return caller


def edition_of(connection: HTTPConnection[Any]) -> Edition:
    """What was live when the request came in."""
    edition: Edition = connection.scope["state"]["edition"]
    return edition


def _repeat(job: Callable[[], None], seconds: float, stopping: threading.Event) -> None:
    while not stopping.wait(seconds):
        try:
            job()
        except Exception:
            log.exception("A background job failed, and will run again.")
            stopping.wait(_FLUSH_SECONDS)
