"""Telling a client that a list has changed, or a resource that it watches."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
from mcp import MCPError
from mcp.server.subscriptions import (
    PromptsListChanged,
    ResourcesListChanged,
    ResourceUpdated,
    ServerEvent,
    ToolsListChanged,
)
from mcp.types import INVALID_PARAMS

from skillpick.service.gateway.gateway import Gateway
from skillpick.service.tokens import Caller

MOST_WATCHED = 1000
_LOOK_SECONDS = 0.2


class Notices:
    """For one client. It hears only of what its caller may use."""

    def __init__(self, gateway: Gateway, caller: Caller) -> None:
        self._gateway, self._caller, self._library = gateway, caller, gateway.library(caller)
        self._told = self._lists()
        self._watched: dict[str, Callable[[], None]] = {}
        """What ends the subscription, by URI."""
        self._updated: set[str] = set()

    async def watch(self, uri: str) -> None:
        server, own = await self._library.owner(uri)
        if uri in self._watched:
            return
        if len(self._watched) >= MOST_WATCHED:
            raise MCPError(INVALID_PARAMS, f"A client can subscribe to at most {MOST_WATCHED:,} resources.")
        servers, loop = self._gateway.servers, asyncio.get_running_loop()
        subscriptions = servers.connections[server].subscriptions

        def heard() -> None:
            loop.call_soon_threadsafe(self._updated.add, uri)

        self._watched[uri] = lambda: servers.soon(subscriptions.unwatch, own, heard)
        await servers.run(subscriptions.watch, own, heard)

    def unwatch(self, uri: str) -> None:
        with suppress(KeyError):
            self._watched.pop(uri)()

    async def tell(self, send: Callable[[ServerEvent], Awaitable[None]]) -> None:
        """Until it is cancelled."""
        while True:
            await anyio.sleep(_LOOK_SECONDS)
            told, self._told = self._told, self._lists()
            updated, self._updated = self._updated & self._watched.keys(), set()
            changed = [event for event in told if told[event] != self._told[event]]
            for event in [*changed, *map(ResourceUpdated, sorted(updated))]:
                await send(event)

    def close(self) -> None:
        for uri in list(self._watched):
            self.unwatch(uri)

    def _lists(self) -> dict[ServerEvent, object]:
        return {
            ToolsListChanged(): self._gateway.tools(self._caller),
            PromptsListChanged(): self._library.changes("prompts"),
            ResourcesListChanged(): self._library.changes("resources"),
        }
