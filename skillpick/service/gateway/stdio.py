"""The gateway on standard input and output."""

import asyncio
import os
import signal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anyio
from mcp.server.lowlevel import NotificationOptions
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.types import CallToolResult, Tool
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.live.servers import MirroredCatalogue
from skillpick.runtime.servers.configured import servers_of
from skillpick.service.background import aside
from skillpick.service.gateway.gateway import PATIENCE, Gateway, failure
from skillpick.service.gateway.protocol import Context, server
from skillpick.service.gateway.tools import SEARCH
from skillpick.service.runs import Runs
from skillpick.service.state import Service
from skillpick.service.tokens import Caller
from skillpick.settings import Settings
from skillpick.store.database import Store

_OWNER = Caller("local", runs=True)
_WATCH_SECONDS = 0.2


def serve_stdio(settings: Settings) -> None:
    """Until the client closes our input, or a signal comes."""
    if not (settings.sources or settings.mcp.servers):
        raise SkillpickError("name your mcpServers with --servers, a source of skills with -c, or both.")
    # A client starts us in any folder, so no store is left in this one.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, servers_of(settings) as servers:
        try:
            anyio.run(_Session(settings, servers, Store(Path(folder, "store.db"))).run)
        except ExceptionGroup as errors:
            raise _first(errors) from None


class _Session:
    """The handshake waits for nothing, the list and calls for the servers, and only a search for the model."""

    _gateway: Gateway

    def __init__(self, settings: Settings, servers: Servers, store: Store) -> None:
        self._settings, self._servers, self._store = settings, servers, store
        self._opened, self._prepared = asyncio.Event(), asyncio.Event()
        self._bus = InMemorySubscriptionBus()
        self._client: ServerSession | None = None

    async def run(self) -> None:
        protocol = server(self._tools, self._call, on_subscriptions_listen=ListenHandler(self._bus))
        options = protocol.create_initialization_options(NotificationOptions(tools_changed=True))
        loop = asyncio.get_running_loop()
        async with anyio.create_task_group() as tasks, stdio_server(_Input()) as (incoming, outgoing):
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(
                    number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(tasks.cancel_scope.cancel)
                )
            tasks.start_soon(self._open)
            await protocol.run(incoming, outgoing, options)
            tasks.cancel_scope.cancel()

    async def _open(self) -> None:
        live = await aside(lambda: MirroredCatalogue(self._settings, self._store, self._servers))
        service = Service(live)
        runs = Runs(service, self._servers, wanted=True)
        self._gateway = Gateway(service, self._servers, runs)
        async with runs.running():
            self._opened.set()
            await aside(live.start)
            async with service.running():
                self._prepared.set()
                await self._announce_changes()

    async def _announce_changes(self) -> None:
        told = self._gateway.tools(_OWNER)
        while True:
            await anyio.sleep(_WATCH_SECONDS)
            if (tools := self._gateway.tools(_OWNER)) != told:
                told = tools
                await self._bus.publish(ToolsListChanged())
                if self._client:
                    await self._client.send_tool_list_changed()

    async def _tools(self, context: Context) -> list[Tool]:
        if context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
            self._client = context.session
        await self._opened.wait()
        return self._gateway.tools(_OWNER)

    async def _call(self, _: Context, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        await self._opened.wait()
        if tool == SEARCH.name:
            with anyio.move_on_after(PATIENCE):
                await self._prepared.wait()
            if not self._prepared.is_set():
                return failure(SkillpickError("the model is still being downloaded. Search again in a moment."))
        return await self._gateway.call(_OWNER, tool, arguments)


class _Input(anyio.AsyncFile[str]):
    """The SDK's own reader cannot be cancelled, so a signal or an error would wait for the client's next line."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(0), encoding="utf-8", errors="replace"))

    async def readline(self) -> str:
        return await aside(self.wrapped.readline)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
