"""The servers' prompts and resources, as one caller sees them."""

import asyncio
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from cachetools import LRUCache
from mcp import MCPError, types

from skillpick.clients.mcp.connection import NoAnswer
from skillpick.clients.mcp.listing import Item, Kind
from skillpick.clients.mcp.requester import Requester
from skillpick.clients.mcp.servers import Servers
from skillpick.service.gateway.addresses import Lists, Uris, prompts_by_name, qualified, unqualified
from skillpick.service.queues import ConcurrencyLimit
from skillpick.store.errors import Unavailable

_MOST_LINKS = 10_000
_NOT_FOUND_BEFORE_2026 = -32002


class Library:
    """To it, a server that the caller may not use does not exist."""

    def __init__(
        self, servers: Servers, allowed: Callable[[], Collection[str]], limit: Callable[[str], ConcurrencyLimit]
    ) -> None:
        self._servers, self._allowed, self._limit = servers, allowed, limit
        self._uris = Uris({}, {})
        self._links = LRUCache[str, str](_MOST_LINKS)
        """The server of each URI that came in a result, since that need not be in any list."""

    def changes(self, capability: str) -> dict[str, int]:
        """A value that changes when the list of "prompts" or of "resources" does."""
        return {name: self._servers.connections[name].shelves.changes[capability] for name in self._having(capability)}

    async def listed(self, kind: Kind) -> list[Item]:
        lists = await self._lists(kind, fresh=True)
        if kind is Kind.PROMPT:
            return [prompt | {"name": name} for name, (_, prompt) in prompts_by_name(lists).items()]
        uris = await self._addresses() if len(lists) > 1 else Uris({}, {})
        shown = uris.shown if kind is Kind.RESOURCE else uris.shown_template
        return [item | {kind.key: shown(server, item[kind.key])} for server in lists for item in lists[server]]

    async def prompt(self, name: str, arguments: dict[str, str] | None, requester: Requester) -> Any:
        server, own = await self._prompt_called(name)
        params = {"name": own} | ({} if arguments is None else {"arguments": arguments})
        result = await self._request(server, "prompts/get", params, requester)
        if isinstance(result, types.GetPromptResult):
            await self.adopt_links(server, [message.content for message in result.messages])
        return result

    async def read(self, uri: str, requester: Requester) -> Any:
        server, own = await self.owner(uri, _not_found(requester))
        result = await self._request(server, "resources/read", {"uri": own}, requester)
        if isinstance(result, types.ReadResourceResult):
            result.cache_scope = "private"  # What a server shows to anyone, the gateway may not.
            for content in result.contents:
                content.uri = uri if content.uri == own else await self._linked(server, content.uri)
        return result

    async def complete(self, params: Item, requester: Requester) -> Any:
        if params["ref"]["type"] == "ref/prompt":
            key, (server, own) = "name", await self._prompt_called(params["ref"]["name"])
        else:
            key, (server, own) = "uri", await self.owner(params["ref"]["uri"])
        if server not in self._having("completions"):
            return types.CompleteResult(completion=types.Completion(values=[]))
        return await self._request(
            server, "completion/complete", params | {"ref": params["ref"] | {key: own}}, requester
        )

    async def adopt_links(self, server: str, blocks: list[types.ContentBlock]) -> None:
        """Sees to it that reading a URI in a server's result reaches that server."""
        for block in blocks:
            link = block.resource if isinstance(block, types.EmbeddedResource) else block
            if hasattr(link, "uri") and server in self._having("resources"):
                link.uri = await self._linked(server, link.uri)

    async def owner(self, uri: str, code: int = types.INVALID_PARAMS) -> tuple[str, str]:
        """The server and its own URI. No server is tried on the off chance, since a URI can be private."""
        servers = self._having("resources")
        if named := unqualified(uri):
            owners, own = {named[0]}, named[1]
        elif len(servers) < 2:
            owners, own = set(servers), uri
        else:
            uris, linked = await self._addresses(), {self._links[uri]} if uri in self._links else None
            owners, own = uris.claimants(uri) or linked or uris.likely(uri), uri
        match sorted(owners.intersection(servers)):
            case [server]:
                return server, own
            case []:
                raise MCPError(code, f'There is no resource "{uri:.300}".', {"uri": uri})
            case several:
                options = " or ".join(f'"{qualified(server, uri):.400}"' for server in several[:10])
                raise MCPError(
                    code, f"It is not clear which server has this resource. Ask for {options}.", {"uri": uri}
                )

    async def _linked(self, server: str, uri: str) -> str:
        if len(self._having("resources")) < 2 and not unqualified(uri):
            return uri
        shown = (await self._addresses()).shown(server, uri)
        return qualified(server, uri) if shown == uri and self._links.setdefault(uri, server) != server else shown

    async def _prompt_called(self, name: str) -> tuple[str, str]:
        for fresh in (False, True):
            lists = await self._lists(Kind.PROMPT, fresh=fresh)
            named = {shown: (server, prompt["name"]) for shown, (server, prompt) in prompts_by_name(lists).items()}
            in_full = {joint.join(each): each for each in named.values() for joint in ("/", "__")}
            if found := named.get(name) or in_full.get(name):
                return found
        raise MCPError(types.INVALID_PARAMS, f'There is no prompt "{name:.300}".')

    async def _addresses(self) -> Uris:
        lists = await asyncio.gather(self._lists(Kind.RESOURCE), self._lists(Kind.TEMPLATE))
        if tuple(lists) != self._uris.lists:
            self._uris = Uris(*lists)
        return self._uris

    async def _lists(self, kind: Kind, *, fresh: bool = False) -> Lists:
        servers = self._having(kind.capability)
        getters = (partial(self._servers.connections[name].shelves.get, kind, fresh=fresh) for name in servers)
        return dict(zip(servers, await asyncio.gather(*map(self._servers.run, getters)), strict=True))

    async def _request(self, server: str, method: str, params: Item, requester: Requester) -> Any:
        try:
            with self._limit(server).take():
                return await self._servers.request(server, method, params, requester)
        except (NoAnswer, Unavailable) as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None

    def _having(self, capability: str) -> list[str]:
        return [name for name in self._allowed() if capability in self._servers.connections[name].offers]


def _not_found(requester: Requester) -> int:
    return types.INVALID_PARAMS if requester.retries else _NOT_FOUND_BEFORE_2026
