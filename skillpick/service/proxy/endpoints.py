"""The proxy's paths."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import aiohttp
from fastapi import FastAPI, HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from skillpick.service.api.common import ADMIN, endpoints
from skillpick.service.bodies import read_body
from skillpick.service.proxy.calls import called_in
from skillpick.service.proxy.dialects import CHAT, MESSAGES, RESPONSES, Dialect
from skillpick.service.proxy.exchange import Exchange
from skillpick.service.proxy.offer import Offer
from skillpick.service.proxy.reply import Reply
from skillpick.service.proxy.report import Report
from skillpick.service.proxy.splice.responses import unmarked
from skillpick.service.proxy.stored import Stored
from skillpick.service.proxy.trimmer import Trimmer
from skillpick.service.proxy.upstream import Upstream
from skillpick.service.state import Service, caller_of, release_of

LARGEST_BODY = 64_000_000
"""Images and files travel in it."""
TRIMMED = {
    "/v1/chat/completions": CHAT,
    "/v1/responses": RESPONSES,
    "/v1/messages": MESSAGES,
    "/v1/messages/count_tokens": MESSAGES,
}
PASSED_ON = {
    "/v1/models": ["GET"],
    "/v1/models/{model:path}": ["GET"],
    "/v1/embeddings": ["POST"],
    "/v1/responses/{rest:path}": ["GET", "POST", "DELETE"],
    "/v1/conversations": ["POST"],
    "/v1/conversations/{rest:path}": ["GET", "POST", "DELETE"],
}


class Proxy:
    def __init__(self, service: Service, upstream: Upstream) -> None:
        self._settings, self._upstream = service.settings.proxy, upstream
        self._trimmer, self._report = Trimmer(service), Report(service)
        self._stored = Stored()

    def add_to(self, app: FastAPI) -> None:
        for path, dialect in TRIMMED.items():
            app.router.routes.append(Route(path, Handler(path, partial(self._trim, dialect)), methods=["POST"]))
        for path, methods in PASSED_ON.items():
            app.router.routes.append(Route(path, Handler(path, self._pass_on), methods=methods))

        api = endpoints("proxy")
        api.get("/proxy", summary="What the proxy has done since it started", dependencies=ADMIN)(self._report.summary)
        app.include_router(api)

    async def _pass_on(self, request: Request, body: bytes, send: Send) -> None:
        await self._relay(request, unmarked(body)[0], Reply(send))

    async def _trim(self, dialect: Dialect, request: Request, body: bytes, send: Send) -> None:
        body, earlier = self._stored.resumed(body) if dialect is RESPONSES else (body, ())
        offer, shadow = await self._offer(dialect, request, body, earlier), self._settings.shadow
        sent, headers = (
            (body, offer.headers | {"x-skillpick-shadow": "true"}) if shadow else (offer.body or body, offer.headers)
        )
        if request.scope["path"].endswith("/count_tokens"):
            return await self._relay(request, sent, Reply(send, headers))

        self._report.offered(offer)
        reply = Reply(send, headers, copied=shadow or offer.is_routed)
        exchange = Exchange(
            self._upstream, request, dialect, sent, reply, offer.was_trimmed or offer.outcome != "whole"
        )
        try:
            if shadow:
                await self._relay(request, sent, reply)
            else:
                with self._unless_broken(reply):
                    await (exchange.run(offer.searchable) if offer.searchable else exchange.pass_on())
        finally:
            answer = bytes(reply.copy)
            self._report.answered(offer, called_in(answer, {*offer.names, *offer.left_out}), exchange.searches)
            if dialect is RESPONSES and offer.is_routed and not shadow:
                names = offer.searchable.names if offer.searchable else offer.names
                self._stored.note(answer, exchange.last_id, exchange.open_searches, names)

    async def _offer(self, dialect: Dialect, request: Request, body: bytes, earlier: Sequence[str]) -> Offer:
        if "content-encoding" in request.headers:
            return Offer("unseen_history")
        asked = request.headers.get("x-skillpick-add-catalogue", "").lower() == "true"
        adding_for = caller_of(request) if asked or self._settings.add_catalogue else None
        return await self._trimmer.offer(body, dialect, release_of(request), adding_for, earlier)

    async def _relay(self, request: Request, body: bytes, reply: Reply) -> None:
        with self._unless_broken(reply):
            async with await self._upstream.ask(request, body) as answer:
                await reply.relay(answer)

    @contextmanager
    def _unless_broken(self, reply: Reply) -> Iterator[None]:
        """An answer that has begun is left unfinished, so that the client cannot take half of it for the whole."""
        try:
            yield
        except aiohttp.ClientError:
            problem = self._upstream.broke_off()
            if not reply.started:
                raise problem from None


class Handler:
    """Reads the body, and stops the work when the client leaves."""

    def __init__(self, path: str, handle: Callable[[Request, bytes, Send], Coroutine[Any, Any, None]]) -> None:
        self.path, self._handle = path, handle

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["route"] = self  # The log and the metrics go by its path.
        request = Request(scope, receive)
        try:
            body = await read_body(request, LARGEST_BODY)
            await _unless(receive(), self._handle(request, body, send))
        except HTTPException as error:
            if TRIMMED.get(self.path) is not MESSAGES:
                raise
            problem = {
                "type": "api_error" if error.status_code >= 500 else "invalid_request_error",
                "message": error.detail,
            }
            await JSONResponse({"type": "error", "error": problem}, error.status_code)(scope, receive, send)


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
