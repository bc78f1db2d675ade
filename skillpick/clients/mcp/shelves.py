"""A server's prompts, resources and templates. They can be many, so they are listed only when a client asks."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable

from skillpick.clients.mcp.listing import Item, Kind

_PATIENCE = 5
"""Seconds that one slow server may hold up the lists of all."""


class Shelves:
    def __init__(self, fetch: Callable[[Kind], Awaitable[list[Item] | None]]) -> None:
        """`fetch` gives None if the server has no list to give now."""
        self._fetch = fetch
        self.changes = Counter[str]()
        """By capability. It grows whenever a client should list again."""
        self._lists: dict[Kind, list[Item]] = {}
        self._as_of: dict[Kind, int] = {}
        self._fetching: dict[Kind, asyncio.Task[None]] = {}
        self._overdue: set[Kind] = set()

    async def get(self, kind: Kind, *, fresh: bool) -> list[Item]:
        """The last whole list, which is fetched again if it has changed or is wanted `fresh`."""
        if fresh or self._as_of.get(kind) != self.changes[kind.capability]:
            if kind not in self._fetching:
                self._fetching[kind] = asyncio.create_task(self._refill(kind))
            if kind not in self._overdue and (await asyncio.wait([self._fetching[kind]], timeout=_PATIENCE))[1]:
                self._overdue.add(kind)
        return self._lists.get(kind, [])

    async def _refill(self, kind: Kind) -> None:
        as_of, before = self.changes[kind.capability], self._lists.get(kind, [])
        try:
            if (items := await self._fetch(kind)) is not None:
                self._lists[kind] = items
            # A list that comes late, or that was overtaken by a notice, is news to whoever asked.
            if items not in (None, before) and (kind in self._overdue or as_of != self.changes[kind.capability]):
                self.changes[kind.capability] += 1
            self._as_of[kind] = as_of
        finally:
            del self._fetching[kind]
            self._overdue.discard(kind)
