"""What every answer gets: a request id, a revision, a log line and metrics."""

import logging
import random
import re
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skillpick.service.errors import failure
from skillpick.service.logs import request_id
from skillpick.service.state import Service

log = logging.getLogger("skillpick")

_PLAIN_ID = re.compile(rb"[\w.:-]{1,64}")
_UNLOGGED = ("/healthz", "/readyz", "/metrics", "/v1/status")


class Observer:
    """Leaves the live release in `request.state.release`, so that one request sees one revision from start to end."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = perf_counter(), 0
        state = scope.setdefault("state", {})
        state.update(service=self._service, release=self._service.live.release)
        identifier = _identifier(scope)
        request_id.set(identifier.decode())

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                revision = (state["release"].revision or "none").encode()
                ours = [(b"x-skillpick-request-id", identifier), (b"x-skillpick-revision", revision)]
                message["headers"] = [*message.get("headers", ()), *ours]
            await send(message)

        try:
            await self._app(scope, receive, stamped)
        except Exception:
            log.exception("A request failed.")
            if status:
                raise
            await failure(500, f"this is a bug. The log has it under {identifier.decode()}.")(scope, receive, stamped)
        finally:
            self._report(scope, status, perf_counter() - start)

    def _report(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern, since a path or a query is the caller's own text.
        path, state = getattr(scope.get("route"), "path", "other"), scope["state"]
        self._service.metrics.answers(path, status).inc()
        self._service.metrics.seconds(path).observe(seconds)
        if path not in _UNLOGGED:
            fields = {
                "method": scope["method"],
                "path": path,
                "status": status,
                "ms": round(seconds * 1000, 2),
                "caller": state["caller"].name if "caller" in state else None,
                "revision": state["release"].revision,
            }
            log.info("Answered.", extra={"fields": fields})


def _identifier(scope: Scope) -> bytes:
    sent: bytes = next((value for name, value in scope["headers"] if name == b"x-request-id"), b"")
    return sent if _PLAIN_ID.fullmatch(sent) else b"%016x" % random.getrandbits(64)
