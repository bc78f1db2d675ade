"""The tools that go on with one request, as searches add to them."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import islice
from typing import TypeVar
from weakref import WeakKeyDictionary

from msgspec import Raw

from skillpick.router.search import ToolSearch
from skillpick.service.proxy.dialects import Dialect
from skillpick.service.proxy.lists import IndexedList
from skillpick.service.proxy.picker import Picker
from skillpick.service.proxy.tool_list import ToolList
from skillpick.service.routing import Routing
from skillpick.skills.wire.asked import Asked
from skillpick.skills.wire.body import as_raw
from skillpick.skills.writers import Toolbox

Value = TypeVar("Value")


class _SearchTool:
    def __init__(self, picker: Picker, tools: ToolList) -> None:
        self.search = ToolSearch(picker.router, taken=[*tools.functions, *tools.fixed_names])
        skill = self.search.skill
        self.written = cache(lambda platform: as_raw(Toolbox([skill]).write([skill], platform)[0]))
        self.tokens = picker.router.count_tokens(json.loads(bytes(self.written("openai"))))


_SEARCH_TOOLS = WeakKeyDictionary[Picker, _SearchTool]()


class Selection:
    def __init__(self, asked: Asked, listed: IndexedList, picker: Picker, routing: Routing, room: int) -> None:
        """`room` is the most functions that the upstream takes beside the fixed tools."""
        self._asked, self._listed, self._picker, self._routing, self._room = asked, listed, picker, routing, room
        self.tools = tools = listed.tools
        self._tool = _SEARCH_TOOLS.get(picker) or _SEARCH_TOOLS.setdefault(picker, _SearchTool(picker, tools))
        self.search, self.search_tokens = self._tool.search, self._tool.tokens
        # Hundreds of hand-offs are a catalogue like any other, and must leave room. Output tools come last.
        self._essential = tools.essential(must_call=asked.must_call and not asked.can_defer)[-max(room // 2, 1) :]
        self._allowed = None if asked.only is None and not asked.removed else set(filter(asked.allows, tools.shown))
        self.names: list[str] = []

    @property
    def held_back(self) -> list[str]:
        offered = set(self.names)
        return [name for name in self.tools.shown if name not in offered]

    def search_tool(self, dialect: Dialect) -> Raw:
        return self._tool.written(dialect.platform)

    def start(self, offer: Callable[[int], list[str]], *, spare: int) -> None:
        """From what the policy offers in a given room. If any tool is held back, `spare` places are kept free."""
        self.names = offer(self._room)
        if not self.held_back:
            return
        if len({*self._essential, *self.names}) > self._room - spare:
            self.names = offer(max(self._room - spare - len(self._essential), 1))
        self.names = list(dict.fromkeys([*self._essential, *self.names]))

    async def find(self, query: str) -> list[str]:
        """Searches, and adds what it finds."""
        found = await self._routed(query, partial(self.search.find, query, set(self.names), self._allowed))
        self._fit([*found, *reversed(self.names)], self._room - 1)
        return [name for name in found if name in self.names]

    async def ranked(self, text: str) -> list[str]:
        return await self._routed(text, partial(self.search.ranked, text, self._room, self._allowed)) if text else []

    def fill(self, preferred: Iterable[str]) -> None:
        """Adds as many tools as fit, and the `preferred` first."""
        shown = dict.fromkeys(filter(self._asked.allows, self.tools.shown))
        self._fit([*self.names, *(name for name in preferred if name in shown), *shown], self._room)

    def _fit(self, by_rank: Sequence[str], room: int) -> None:
        """Those that are offered already keep their order, and those that the request needs keep their place."""
        needed = {*self._essential, *self._asked.named, *self._asked.called[-max(room // 2, 1) :]}
        kept = [name for name in self.names if name in needed]
        chosen = dict.fromkeys(islice(dict.fromkeys([*kept, *by_rank]), max(room, len(kept))))
        self.names = list(dict.fromkeys([*(name for name in self.names if name in chosen), *chosen]))

    async def _routed(self, text: str, work: Callable[[], Value]) -> Value:
        router, multilingual = self._picker.router, self._listed.multilingual
        return await self._routing.run(
            router, [(text, None)] if text else [], work, len(text), multilingual=multilingual
        )
