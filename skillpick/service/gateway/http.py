"""The gateway at /mcp."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

from fastapi import FastAPI, Request
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import CallToolResult, Tool
from starlette.types import Receive, Scope, Send

from skillpick.clients.mcp.servers import Servers
from skillpick.service.bodies import LARGEST_BODY
from skillpick.service.gateway.gateway import Gateway
from skillpick.service.gateway.protocol import Context, server
from skillpick.service.runs import Runs
from skillpick.service.state import Service, caller_of
from skillpick.service.tokens import Caller


class HttpGateway:
    """The service's guard has checked Host, Origin and the token. There are no sessions, and no streams."""

    def __init__(self, service: Service, servers: Servers, runs: Runs) -> None:
        self._gateway, self._servers = Gateway(service, servers, runs), servers
        self._manager = StreamableHTTPSessionManager(
            server(self._tools, self._call),
            stateless=True,
            json_response=True,
            json_cancel_on_disconnect=True,
            max_request_body_size=LARGEST_BODY,
        )

    def add_to(self, app: FastAPI) -> None:
        app.router.add_route("/mcp", self, include_in_schema=False)  # type: ignore[arg-type]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with self._servers:
            async with self._manager.run():
                yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._manager.handle_request(scope, receive, send)

    async def _tools(self, context: Context) -> list[Tool]:
        return self._gateway.tools(_caller(context))

    async def _call(self, context: Context, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        return await self._gateway.call(_caller(context), tool, arguments)


def _caller(context: Context) -> Caller:
    return caller_of(cast(Request, context.request))
