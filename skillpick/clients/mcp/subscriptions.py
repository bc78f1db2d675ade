"""Asking a server for its notices: that a list has changed, or a resource."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import anyio
from mcp import Client, MCPError
from mcp.client.subscriptions import SubscriptionLost
from mcp.types import EmptyResult
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from skillpick.clients.mcp.exchange import RawRequest

_LISTEN_AGAIN_SECONDS = 5
_PATIENCE = 5


class Subscriptions:
    """They outlast a connection. The notices themselves reach the client's message handler."""

    def __init__(self) -> None:
        self.watchers: dict[str, list[Callable[[], None]]] = {}
        """By the URI of a resource."""
        self._changed, self._told = asyncio.Event(), asyncio.Event()

    async def watch(self, uri: str, heard: Callable[[], None]) -> None:
        """Returns when the server knows, unless it is slow or down."""
        self.watchers.setdefault(uri, []).append(heard)
        if len(self.watchers[uri]) == 1:
            self._told.clear()
            self._changed.set()
            with anyio.move_on_after(_PATIENCE):
                await self._told.wait()

    def unwatch(self, uri: str, heard: Callable[[], None]) -> None:
        if heard in self.watchers.get(uri, ()):
            self.watchers[uri].remove(heard)
            if not self.watchers[uri]:
                del self.watchers[uri]
                self._changed.set()

    async def keep(self, client: Client, on_gap: Callable[[], None]) -> None:
        """For as long as one connection lasts. `on_gap` hears that a notice about a list may have been missed."""
        resources, held = client.server_capabilities.resources, set[str]()
        while True:
            self._changed.clear()
            wanted = set(self.watchers) if resources and resources.subscribe else set()
            async with anyio.create_task_group() as tasks:
                if client.protocol_version in MODERN_PROTOCOL_VERSIONS:
                    tasks.start_soon(self._listen, client, wanted, on_gap)
                else:
                    await _subscribe(client, wanted, held)
                    self._note_told()
                held = wanted
                await self._changed.wait()
                tasks.cancel_scope.cancel()

    async def _listen(self, client: Client, uris: set[str], on_gap: Callable[[], None]) -> None:
        has = client.server_capabilities
        tools, prompts, resources = (bool(it and it.list_changed) for it in (has.tools, has.prompts, has.resources))
        with suppress(MCPError):
            while tools or prompts or resources or uris:
                with suppress(SubscriptionLost, TimeoutError):
                    async with client.listen(
                        tools_list_changed=tools,
                        prompts_list_changed=prompts,
                        resources_list_changed=resources,
                        resource_subscriptions=sorted(uris),
                    ) as events:
                        self._note_told()
                        on_gap()
                        async for _ in events:
                            pass
                await anyio.sleep(_LISTEN_AGAIN_SECONDS)
        self._note_told()

    def _note_told(self) -> None:
        if not self._changed.is_set():
            self._told.set()


async def _subscribe(client: Client, wanted: set[str], held: set[str]) -> None:
    """Servers before 2026 send notices about their lists unasked."""
    for uri in wanted ^ held:
        method = "resources/subscribe" if uri in wanted else "resources/unsubscribe"
        with suppress(MCPError, ValidationError):
            await client.session.send_request(RawRequest(method=method, params={"uri": uri}), EmptyResult, _PATIENCE)
