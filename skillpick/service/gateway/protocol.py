"""The gateway as a server of the MCP SDK, whatever the transport."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial
from importlib.metadata import version
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ServerEvent
from mcp.shared.subscriptions import event_to_notification

from skillpick.clients.mcp.exchange import wire
from skillpick.clients.mcp.listing import Kind
from skillpick.clients.mcp.servers import Servers
from skillpick.service.gateway.client import Context, Relay, is_modern, session_of
from skillpick.service.gateway.gateway import Gateway
from skillpick.service.gateway.notices import MOST_WATCHED, Notices
from skillpick.service.gateway.tools import INSTRUCTIONS
from skillpick.service.tokens import Caller

MOST_LISTENERS = 1000


class Door(ABC):
    """A transport says who is calling, and when the gateway is open."""

    def __init__(self, servers: Servers, caller: Callable[[Context], Caller]) -> None:
        self._servers, self._caller, self._relay = servers, caller, Relay()
        self._sessions: dict[str | None, Notices] = {}
        self._listeners: set[ListenHandler] = set()
        self.server = Server[Any](
            "skillpick",
            version=version("skillpick"),
            instructions=INSTRUCTIONS,
            on_list_tools=self._tools,
            on_call_tool=self._call,
            on_subscriptions_listen=self._listen,
        )
        self.server.middleware = [self._handshake]  # Without the SDK's own, which makes a span that nothing exports.
        self.server.add_notification_handler("notifications/initialized", types.NotificationParams, self._follow)
        if servers.names:
            add = self.server.add_request_handler
            for kind in (Kind.PROMPT, Kind.RESOURCE, Kind.TEMPLATE):
                add(kind.method, types.PaginatedRequestParams, partial(self._list, kind))
            add("prompts/get", types.GetPromptRequestParams, self._prompt)
            add("resources/read", types.ReadResourceRequestParams, self._read)
            add("resources/subscribe", types.SubscribeRequestParams, self._subscribe)
            add("resources/unsubscribe", types.UnsubscribeRequestParams, self._unsubscribe)
            add("completion/complete", types.CompleteRequestParams, self._complete)

    @abstractmethod
    async def gateway(self) -> Gateway: ...

    async def instructions(self, context: Context) -> str:
        return (await self.gateway()).instructions(self._caller(context))

    def stop_listening(self) -> None:
        for listener in self._listeners:
            listener.close()

    async def _handshake(self, ctx: Context, call_next: Callable[[Context], Awaitable[Any]]) -> Any:
        result = await call_next(ctx)
        if ctx.method not in ("initialize", "server/discover"):
            return result
        if not is_modern(ctx):
            can, notifies = result["capabilities"], session_of(ctx) is not None
            for kind in can.keys() & {"tools", "prompts", "resources"}:
                can[kind] = {"listChanged": notifies} | ({"subscribe": notifies} if kind == "resources" else {})
        return result | {"instructions": await self.instructions(ctx)}

    async def _tools(self, context: Context, _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=(await self.gateway()).tools(self._caller(context)))

    async def _call(self, context: Context, params: types.CallToolRequestParams) -> Any:
        gateway, caller = await self.gateway(), self._caller(context)
        return await self._relay.run(
            caller, context, partial(gateway.call, caller, params.name, params.arguments or {})
        )

    async def _list(self, kind: Kind, context: Context, _: object) -> Any:
        items = await (await self.gateway()).library(self._caller(context)).listed(kind)
        return _LISTS[kind].model_validate({kind.field: items})

    async def _prompt(self, context: Context, params: types.GetPromptRequestParams) -> Any:
        library = (await self.gateway()).library(caller := self._caller(context))
        return await self._relay.run(caller, context, partial(library.prompt, params.name, params.arguments))

    async def _read(self, context: Context, params: types.ReadResourceRequestParams) -> Any:
        library = (await self.gateway()).library(caller := self._caller(context))
        return await self._relay.run(caller, context, partial(library.read, params.uri))

    async def _complete(self, context: Context, params: types.CompleteRequestParams) -> Any:
        library = (await self.gateway()).library(caller := self._caller(context))
        asked = {key: value for key, value in wire(params).items() if key != "_meta"}
        return await self._relay.run(caller, context, partial(library.complete, asked))

    async def _follow(self, context: Context, _: object) -> None:
        """Notices for a client before 2026. The SDK cancels this when the session ends."""
        if (session := session_of(context)) is None or session in self._sessions:
            return

        async def send(event: ServerEvent) -> None:
            await context.session.send_notification(event_to_notification(event, {}))

        with closing(Notices(await self.gateway(), self._caller(context))) as notices:
            if self._sessions.setdefault(session, notices) is notices:
                try:
                    await notices.tell(send)
                finally:
                    del self._sessions[session]

    async def _subscribe(self, context: Context, params: types.SubscribeRequestParams) -> types.EmptyResult:
        await (await self._notices(context)).watch(params.uri)
        return types.EmptyResult()

    async def _unsubscribe(self, context: Context, params: types.UnsubscribeRequestParams) -> types.EmptyResult:
        (await self._notices(context)).unwatch(params.uri)
        return types.EmptyResult()

    async def _notices(self, context: Context) -> Notices:
        await self.gateway()
        if not (notices := self._sessions.get(session_of(context))):
            raise MCPError(types.INVALID_REQUEST, "A subscription needs a session. Connect again.")
        return notices

    async def _listen(self, context: Context, params: types.SubscriptionsListenRequestParams) -> Any:
        uris = params.notifications.resource_subscriptions or []
        if len(self._listeners) >= MOST_LISTENERS or len(uris) > MOST_WATCHED:
            limits = f"{MOST_LISTENERS:,} clients, each with {MOST_WATCHED:,} resources"
            raise MCPError(types.INVALID_REQUEST, f"The limit for subscriptions is {limits}.")
        self._listeners.add(listener := ListenHandler(bus := InMemorySubscriptionBus()))
        try:
            with closing(Notices(await self.gateway(), self._caller(context))) as notices:
                for uri in uris:
                    with suppress(MCPError):  # As the protocol has it, an unknown resource just never changes.
                        await notices.watch(uri)
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(notices.tell, bus.publish)
                    result = await listener(context, params)
                    tasks.cancel_scope.cancel()
                return result
        finally:
            self._listeners.remove(listener)


_LISTS: dict[Kind, type[types.Result]] = {
    Kind.PROMPT: types.ListPromptsResult,
    Kind.RESOURCE: types.ListResourcesResult,
    Kind.TEMPLATE: types.ListResourceTemplatesResult,
}
