"""The gateway on standard input and output."""

import asyncio
import os
import signal
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anyio
from mcp import types
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server

from skillpick.clients.mcp.requester import Requester, ask_nobody
from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.live.servers import MirroredCatalogue
from skillpick.runtime.servers.configured import servers_of
from skillpick.service.background import aside
from skillpick.service.gateway.client import Context, ask, called_from_afar, is_modern, passable
from skillpick.service.gateway.gateway import Gateway
from skillpick.service.gateway.protocol import Door
from skillpick.service.gateway.tools import INSTRUCTIONS
from skillpick.service.runs import Runs
from skillpick.service.state import Service
from skillpick.service.tokens import Caller
from skillpick.settings import Settings
from skillpick.store.database import Store

_OWNER = Caller("local", runs=True)
_FIRST_MESSAGE_SECONDS = 2
"""How long the servers' start waits to learn what the client can do."""
_LONGEST_HANDSHAKE = 6
"""Seconds. Codex, and the Python client's probe, give up at 10."""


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


class _Session(Door):
    """The list and calls wait for the servers, and only a search for the model."""

    _gateway: Gateway

    def __init__(self, settings: Settings, servers: Servers, store: Store) -> None:
        super().__init__(servers, lambda _: _OWNER)
        self._settings, self._store = settings, store
        self._met, self._initialized, self._opened = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.server.middleware.insert(0, self._meet)

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        async with anyio.create_task_group() as tasks, stdio_server(_Input()) as (incoming, outgoing):
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(
                    number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(tasks.cancel_scope.cancel)
                )
            tasks.start_soon(self._open)
            await self.server.run(incoming, outgoing, self.server.create_initialization_options())
            tasks.cancel_scope.cancel()

    async def gateway(self) -> Gateway:
        await self._opened.wait()
        return self._gateway

    async def instructions(self, context: Context) -> str:
        """The handshake waits for the servers, as the list of tools that follows it would."""
        with anyio.move_on_after(_LONGEST_HANDSHAKE):
            return await super().instructions(context)
        return INSTRUCTIONS

    async def _open(self) -> None:
        with anyio.move_on_after(_FIRST_MESSAGE_SECONDS):
            await self._met.wait()
        live = await aside(lambda: MirroredCatalogue(self._settings, self._store, self._servers))
        service = Service(live)
        runs = Runs(service, self._servers, wanted=True)
        self._gateway = Gateway(service, self._servers, runs)
        async with runs.running():
            self._opened.set()
            await aside(live.start)
            async with service.running():
                self._gateway.prepared.set()
                await anyio.sleep_forever()

    async def _meet(self, ctx: Context, call_next: Callable[[Context], Awaitable[Any]]) -> Any:
        """There is one client, so the servers are told what it can do, and may ask it at any time."""
        if ctx.method == "initialize":
            hello = types.InitializeRequestParams.model_validate(ctx.params)
            self._introduce(passable(hello.capabilities), called_from_afar(partial(self._ask, ctx.session)))
        elif ctx.method == "notifications/initialized":
            self._initialized.set()
        elif ctx.method == "notifications/roots/list_changed":
            for each in self._servers.connections.values():
                self._servers.soon(each.notify, types.RootsListChangedNotification())
        elif is_modern(ctx) and not self._met.is_set():
            # Servers ask for roots as they start, and since 2026 a client can be asked only during a request.
            self._introduce(passable(ctx.session.client_capabilities).model_copy(update={"roots": None}), ask_nobody)
        return await call_next(ctx)

    def _introduce(self, capabilities: types.ClientCapabilities, asking: Callable[..., Awaitable[Any]]) -> None:
        self._servers.serve(Requester("stdio", capabilities, ask=asking))
        self._met.set()

    async def _ask(self, session: ServerSession, question: types.InputRequest) -> Any:
        await self._initialized.wait()
        return await ask(session, question)


class _Input(anyio.AsyncFile[str]):
    """The SDK's own reader cannot be cancelled, so a signal or an error would wait for the client's next line."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(0), encoding="utf-8", errors="replace"))

    async def readline(self) -> str:
        return await aside(self.wrapped.readline)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
