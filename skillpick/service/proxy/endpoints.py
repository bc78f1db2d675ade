"""The proxy's paths."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

from fastapi import FastAPI
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from skillpick.service.api.common import ADMIN, endpoints
from skillpick.service.bodies import read_body
from skillpick.service.proxy.calls import called_in
from skillpick.service.proxy.dialects import CHAT, RESPONSES, Dialect
from skillpick.service.proxy.offer import Offer
from skillpick.service.proxy.report import Report
from skillpick.service.proxy.trimmer import Trimmer
from skillpick.service.proxy.upstream import Upstream
from skillpick.service.state import Service, caller_of, release_of

_LARGEST_BODY = 64_000_000
"""Images and files travel in it."""
_TRIMMED = {"/v1/chat/completions": CHAT, "/v1/responses": RESPONSES}
_PASSED_ON = {
    "/v1/models": ["GET"],
    "/v1/models/{model:path}": ["GET"],
    "/v1/embeddings": ["POST"],
    "/v1/responses/{rest:path}": ["GET", "POST", "DELETE"],
}


class Proxy:
    def __init__(self, service: Service, upstream: Upstream) -> None:
        self._settings, self._upstream = service.settings.proxy, upstream
        self._trimmer, self._report = Trimmer(service), Report(service)

    def add_to(self, app: FastAPI) -> None:
        for path, dialect in _TRIMMED.items():
            app.router.routes.append(Route(path, Handler(path, partial(self._trim, dialect)), methods=["POST"]))
        for path, methods in _PASSED_ON.items():
            app.router.routes.append(Route(path, Handler(path, self._pass_on), methods=methods))

        api = endpoints("operations")
        api.get("/proxy", summary="What the proxy has done since it started", dependencies=ADMIN)(self._report.summary)
        app.include_router(api)

    async def _pass_on(self, request: Request, body: bytes, send: Send) -> None:
        await self._upstream.relay(request, body, send, {})

    async def _trim(self, dialect: Dialect, request: Request, body: bytes, send: Send) -> None:
        if "content-encoding" in request.headers:
            offer = Offer("unseen_history")
        else:
            asked = request.headers.get("x-skillpick-add-catalogue", "").lower() == "true"
            adding_for = caller_of(request) if asked or self._settings.add_catalogue else None
            offer = await self._trimmer.offer(body, dialect, release_of(request), adding_for)
        self._report.offered(offer)
        if not self._settings.shadow:
            self._report.answered(offer, ())
            return await self._upstream.relay(request, offer.body or body, send, offer.headers)
        answer = bytearray()
        try:
            await self._upstream.relay(request, body, send, offer.headers | {"x-skillpick-shadow": "true"}, answer)
        finally:
            self._report.answered(offer, called_in(bytes(answer), {*offer.names, *offer.left_out}))


class Handler:
    """Reads the body, and stops the work when the client leaves."""

    def __init__(self, path: str, handle: Callable[[Request, bytes, Send], Coroutine[Any, Any, None]]) -> None:
        self.path, self._handle = path, handle

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["route"] = self  # The log and the metrics go by its path.
        request = Request(scope, receive)
        body = await read_body(request, _LARGEST_BODY)
        await _unless(receive(), self._handle(request, body, send))


async def _unless(leaving: Awaitable[object], work: Coroutine[Any, Any, None]) -> None:
    working, watching = asyncio.create_task(work), asyncio.ensure_future(leaving)
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        watching.cancel()
    await asyncio.wait([working])
    if not working.cancelled():
        working.result()
