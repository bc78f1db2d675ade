"""The gateway at /mcp."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import cast

import anyio
from fastapi import FastAPI, Request
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from sse_starlette.sse import AppStatus
from starlette.types import Message, Receive, Scope, Send

from skillpick.clients.mcp.servers import Servers
from skillpick.schema.values import strict_json
from skillpick.service.bodies import LARGEST_BODY, read_body
from skillpick.service.gateway.client import SESSION
from skillpick.service.gateway.gateway import Gateway
from skillpick.service.gateway.protocol import MOST_LISTENERS, Door
from skillpick.service.runs import Runs
from skillpick.service.state import Service, caller_of


class HttpGateway(Door):
    """The service's guard has checked Host, Origin and the token.

    A client before 2026 can be asked or notified only in a session, so it gets one unless there may be replicas. No
    request depends on it: without a live session, a request is answered on its own.
    """

    def __init__(self, service: Service, servers: Servers, runs: Runs) -> None:
        super().__init__(servers, lambda context: caller_of(cast(Request, context.request)))
        self._gateway = Gateway(service, servers, runs)
        self._gateway.prepared.set()
        self._keeps_sessions = not service.store.shared
        manager = partial(StreamableHTTPSessionManager, self.server, max_request_body_size=LARGEST_BODY)
        self._plain = manager(stateless=True, json_response=True, json_cancel_on_disconnect=True)
        self._streaming, self._in_session = manager(stateless=True), manager(max_sessions=MOST_LISTENERS)
        self._streams: set[anyio.CancelScope] = set()
        AppStatus.enable_automatic_graceful_drain = False  # Or SIGTERM would cut off the calls under way.

    def add_to(self, app: FastAPI) -> None:
        app.router.add_route("/mcp", self, include_in_schema=False)  # type: ignore[arg-type]
        app.state.gateway = self

    async def gateway(self) -> Gateway:
        return self._gateway

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with self._servers:
            async with AsyncExitStack() as stack:
                for manager in (self._plain, self._streaming, self._in_session):
                    await stack.enter_async_context(manager.run())
                yield

    def stop_listening(self) -> None:
        """Streams of notices never end by themselves, and would hold up the service's end."""
        super().stop_listening()
        for stream in self._streams:
            stream.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body, streams = await read_body(request), "text/event-stream" in request.headers.get("accept", "")
        if self._keeps_sessions and ("mcp-session-id" in request.headers or (streams and _opens_session(body))):
            caller = AuthenticatedUser(AccessToken(token="", client_id=caller_of(request).name, scopes=[]))
            if await self._by_session({**scope, SESSION: True, "user": caller}, _again(body, receive), send):
                return
        manager = self._streaming if streams and b'"progressToken"' in body else self._plain
        await manager.handle_request(scope, _again(body, receive), send)

    async def _by_session(self, scope: Scope, receive: Receive, send: Send) -> bool:
        """False, with nothing sent, if the session is unknown or another token's, or there is no room for one."""
        status = 0

        async def unless_refused(message: Message) -> None:
            nonlocal status
            if (status := message.get("status", status)) not in (404, 503):
                await send(message)

        with self._stream(endless=scope["method"] == "GET") as stream:
            await self._in_session.handle_request(scope, receive, unless_refused)
        if stream.cancelled_caught and status:
            await send({"type": "http.response.body"})
        return status not in (404, 503)

    @contextmanager
    def _stream(self, *, endless: bool) -> Iterator[anyio.CancelScope]:
        with anyio.CancelScope() as scope:
            self._streams.update([scope] if endless else [])
            try:
                yield scope
            finally:
                self._streams.discard(scope)


def _opens_session(body: bytes) -> bool:
    with suppress(ValueError, AttributeError):
        return b'"initialize"' in body and strict_json(body).get("method") == "initialize"
    return False


def _again(body: bytes, receive: Receive) -> Receive:
    """Gives the body that was read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
