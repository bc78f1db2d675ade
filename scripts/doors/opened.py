"""Every door onto one catalogue, open at once."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

import httpx2
import msgspec
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from doors.clients import Http, Json, Reply, Upstream, as_tools, asking, command, gateway, serving
from doors.workload import RUNNABLE
from skillpick import Router
from skillpick.skills.sources import load_catalogue

ADMIN, RUN = secrets.token_hex(), secrets.token_hex()
Value = TypeVar("Value")


class NotYet(Exception):
    """An index is still being built."""


@dataclass
class Doors:
    folder: Path
    router: Router
    tools: msgspec.Raw
    """The whole catalogue, as a client of the proxy sends it."""
    service: int
    proxy: int
    upstream: int
    stdio: Client
    remote: Client
    starts: dict[str, float]
    """Seconds, by door."""

    def __post_init__(self) -> None:
        self._connections: dict[int, Http] = {}

    async def reconnect(self) -> None:
        """A server closes a connection that has been idle for long."""
        self._connections = {port: await Http.to(port) for port in (self.service, self.proxy, self.upstream)}

    async def command(self, *arguments: object, given: str = "") -> None:
        await command(self.folder, *arguments, given=given)

    async def http(self, line: str, document: object = None, token: str = ADMIN) -> Reply:
        reply = await self._connections[self.service].send(line, document, token)
        if reply.status == 503:
            raise NotYet(reply.body)
        assert reply.status < 300, reply
        return reply

    async def chat(self, messages: list[Json], tools: list[Json] | None = None, *, stream: bool = False) -> None:
        reply = await self._connections[self.proxy].chat(messages, tools or self.tools, stream=stream)
        if b"x-skillpick-outcome: trimmed" not in reply.head:
            raise NotYet(reply.head)

    async def chat_directly(self, messages: list[Json], *, stream: bool = False) -> None:
        await self._connections[self.upstream].chat(messages, self.tools, stream=stream)

    async def route(self, door: str, request: str) -> None:
        match door:
            case "Python":
                self.router.route(request)
            case "command line":
                await self.command("route", "-", given=request)
            case "HTTP":
                await self.http("POST /v1/route", {"request": request})
            case "proxy":
                await self.chat(asking(request))
            case _:
                await call(self.stdio if door == "MCP" else self.remote, "search_skills", request=request)

    async def await_index(self, door: str, request: str) -> None:
        async with asyncio.timeout(600):
            while True:
                with suppress(NotYet):
                    return await self.route(door, request)
                await asyncio.sleep(0.1)


async def call(client: Client, tool: str, /, **arguments: Any) -> None:
    if (result := await client.call_tool(tool, arguments)).is_error:
        raise NotYet(result.content) if tool == "search_skills" else AssertionError(result.content)


@asynccontextmanager
async def opened(folder: Path) -> AsyncIterator[Doors]:
    """The proxy has no catalogue, and the gateway on stdio has its skills from a server."""
    router = Router.load(settings=folder / "skillpick.toml")
    (bare := folder / "bare").mkdir()
    async with AsyncExitStack() as stack:
        enter, starts = stack.enter_async_context, dict[str, float]()

        async def start(door: str, process: AbstractAsyncContextManager[Value]) -> Value:
            before = perf_counter()
            started = await enter(process)
            starts[door] = perf_counter() - before
            return started

        upstream = await enter(Upstream().running())
        service = await start("HTTP", serving(folder, SKILLPICK_ADMIN_TOKEN=ADMIN, SKILLPICK_RUN_TOKEN=RUN))
        proxy = await start("proxy", serving(bare, "--upstream", f"http://127.0.0.1:{upstream.port}", "-k", 5))
        stdio = await start("MCP", gateway(bare, load_catalogue([folder / "skills.jsonl"]), "-c", RUNNABLE))
        authorised = await enter(httpx2.AsyncClient(headers={"Authorization": f"Bearer {RUN}"}, timeout=60))
        remote = await enter(Client(streamable_http_client(f"http://127.0.0.1:{service}/mcp", http_client=authorised)))
        tools = msgspec.Raw(json.dumps(as_tools(router.catalogue)))
        yield Doors(folder, router, tools, service, proxy, upstream.port, stdio, remote, starts)
