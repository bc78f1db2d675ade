"""A server's tools, and word that they have changed."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
from mcp import Client, MCPError
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost

from skillpick.errors import SkillpickError

log = logging.getLogger("skillpick")

Tool = dict[str, Any]
MOST_TOOLS = 100_000
_MOST_PAGES = 10_000
_LISTEN_AGAIN_SECONDS = 5


async def all_tools(client: Client, server: str) -> list[Tool]:
    """Every page, or an error: half a list would look as if tools had been removed."""
    if not client.server_capabilities.tools:
        return []
    tools: dict[str, Tool] = {}
    cursor, seen = None, set[str]()
    while len(tools) <= MOST_TOOLS and len(seen) < _MOST_PAGES:
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            tools.setdefault(tool.name, tool.model_dump(mode="json", by_alias=True, exclude_none=True))
        if (cursor := page.next_cursor) in seen:
            log.warning('The MCP server "%s" repeats a page of its tools. The list ends there.', server)
        if cursor is None or cursor in seen:
            return [tools[name] for name in sorted(tools)]
        seen.add(cursor)
    raise SkillpickError(f"it lists more than the limit of {MOST_TOOLS:,} tools or {_MOST_PAGES:,} pages.")


async def subscribe(client: Client, on_change: Callable[[], None]) -> None:
    """Servers of earlier revisions send their notices unasked."""
    if not ((tools := client.server_capabilities.tools) and tools.list_changed):
        return
    with suppress(ListenNotSupportedError, MCPError):
        while True:
            with suppress(SubscriptionLost, TimeoutError):
                async with client.listen(tools_list_changed=True) as changes:
                    on_change()  # For what changed while nobody listened.
                    async for _ in changes:
                        on_change()
            await anyio.sleep(_LISTEN_AGAIN_SECONDS)
