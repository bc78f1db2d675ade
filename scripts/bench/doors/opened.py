"""Every door onto one catalogue, open at once."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import httpx2
import msgspec
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from bench.doors.workload import RUNNABLE
from bench.shared.clients import Http, Reply, Upstream, as_tools, asking, gateway
from bench.shared.data import Row, read_rows
from bench.shared.processes import serving, skillpick
from skillpick import Router

ADMIN, RUN = secrets.token_hex(), secrets.token_hex()


class NotYet(Exception):
    """An index is still being built."""


@dataclass
class Doors:
    folder: Path
    router: Router
    skills: list[Row]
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

    def command(self, *arguments: object, stdin: str = "") -> None:
        skillpick(*arguments, cwd=self.folder, stdin=stdin)

    async def http(self, line: str, document: object = None, token: str = ADMIN) -> Reply:
        reply = await self._connections[self.service].send(line, document, token)
        if reply.status == 503:
            raise NotYet(reply.body)
        assert reply.status < 300, reply
        return reply

    async def chat(self, messages: list[Row], tools: list[Row] | None = None, *, stream: bool = False) -> None:
        reply = await self._connections[self.proxy].chat(messages, tools or self.tools, stream=stream)
        if b"x-skillpick-outcome: trimmed" not in reply.head:
            raise NotYet(reply.head)

    async def chat_directly(self, messages: list[Row], *, stream: bool = False) -> None:
        await self._connections[self.upstream].chat(messages, self.tools, stream=stream)

    async def route(self, door: str, request: str) -> None:
        match door:
            case "Python":
                self.router.route(request)
            case "command line":
                self.command("route", "-", stdin=request)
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
    router, skills = Router.load(settings=folder / "skillpick.toml"), read_rows(folder / "skills.jsonl")
    starts = dict[str, float]()

    @contextmanager
    def starting(door: str) -> Iterator[None]:
        before = perf_counter()
        yield
        starts[door] = perf_counter() - before

    (bare := folder / "bare").mkdir()
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        upstream = await enter(Upstream().running())
        with starting("HTTP"):
            service, _ = stack.enter_context(serving(cwd=folder, SKILLPICK_ADMIN_TOKEN=ADMIN, SKILLPICK_RUN_TOKEN=RUN))
        with starting("proxy"):
            proxy, _ = stack.enter_context(serving("--upstream", upstream.url, "-k", 5))
        with starting("MCP"):
            stdio = await enter(gateway(bare, skills, "-c", RUNNABLE))
        authorised = await enter(httpx2.AsyncClient(headers={"Authorization": f"Bearer {RUN}"}, timeout=60))
        remote = await enter(Client(streamable_http_client(f"http://127.0.0.1:{service}/mcp", http_client=authorised)))
        tools = msgspec.Raw(json.dumps(as_tools(skills)))
        yield Doors(folder, router, skills, tools, service, proxy, upstream.port, stdio, remote, starts)
