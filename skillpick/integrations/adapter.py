"""What the adapters for agent frameworks share: from a step's tools and messages to the tools that the model gets.

A search is an ordinary call, and its result stays in the run's messages. So an adapter keeps nothing about a run, and
a run can be resumed in another process.
"""

import json
import logging
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice
from os import PathLike
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from skillpick.errors import SkillpickError
from skillpick.index.pieces import ends, well_formed
from skillpick.router.essential import essential
from skillpick.router.knowledge import Knowledge, Notes, UserOnlyTools, routing_settings
from skillpick.router.router import Router
from skillpick.router.search import MOST_SEARCHES, ToolSearch
from skillpick.router.steps import RunPolicy, needs_no_routing
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.readers.frameworks import framework_tools
from skillpick.skills.readers.tools import tool_fields
from skillpick.skills.run import ChatMessage
from skillpick.skills.skill import Skill
from skillpick.skills.wire.asked import Asked
from skillpick.skills.wire.body import RawBody
from skillpick.skills.wire.reasoning import has_tool_search, is_signed

log = logging.getLogger("skillpick")

SEARCH = "search_more_tools"
"""A framework must know the name before the first step, and "search_tools" is taken by pydantic-ai's own search."""

_MOST_TOOLS = 20_000
"""In all the lists whose routers are kept."""
_MOST_LISTS = 128
_LONGEST_HINT = 1000
_OF_REASONING = ("thinking", "reasoning", "reasoning_effort")

Tool = TypeVar("Tool")


class Heading(NamedTuple):
    """All that is read of a tool at each step. Its schema is slow to write, and is read once for each heading."""

    name: str
    description: str


@dataclass
class Step(Generic[Tool]):
    tools: list[Tool]
    """Those to send, without the search."""
    search: Skill | None = None
    """Set if the search is to be sent too."""
    offered: Collection[str] = ()
    deferred: Sequence[Tool] = ()
    """Those to send for the provider's own search to find, where the list must never change."""


class _Index:
    def __init__(self, router: Router, descriptions: Mapping[str, str]) -> None:
        self.policy, self.search = RunPolicy(router), ToolSearch(router)
        self.skill = self.search.skill.revised(name=SEARCH)
        self.essential = cache(lambda must_call: essential(descriptions, must_call=must_call))


class _Listed:
    """A list of tools. Its index is built once, however many threads ask."""

    def __init__(self, headings: Iterable[Heading], knowledge: Knowledge) -> None:
        described = {name: description for name, description in headings if not knowledge.hides(name)}
        self.user_only = UserOnlyTools(
            {name: of for name in described if (of := knowledge.find(name)) and of.user_only}
        )
        self.shown = {name: description for name, description in described.items() if name not in self.user_only}
        self.lock = threading.Lock()
        self.index: _Index | None = None


class Adapter(Generic[Tool]):
    """Safe to share between threads. Its methods may take long, so an event loop calls them on a thread."""

    def __init__(
        self,
        heading: Callable[[Tool], Heading | None],
        settings: str | PathLike[str] | None = None,
        max_tools: int | None = None,
        **overrides: Any,
    ) -> None:
        """`heading` gives None for a tool that must always be sent, such as a provider's own."""
        chosen = Settings.load(Path(settings) if settings else None, **overrides)
        self._settings = chosen = chosen.model_copy(update={"sources": ()})
        self._max_tools = chosen.proxy.max_tools if max_tools is None else max_tools
        if not isinstance(self._max_tools, int) or self._max_tools < 1:
            raise SkillpickError(f"max_tools must be a whole number from 1 up, not {max_tools!r}.")
        self._heading, self._knowledge = heading, Knowledge(chosen, Notes(chosen), Catalogue([]))
        self._lists = LRUCache[tuple[Heading, ...], _Listed](_MOST_TOOLS, _weight)
        self._skills = LRUCache[Heading, Skill](_MOST_TOOLS)
        self._lock, self._has_saved = threading.Lock(), False

    def step(self, tools: Sequence[Tool], asked: Asked, beside: int = 0) -> Step[Tool]:
        """`beside` counts the tools that the framework adds later, such as those for output."""
        fixed, routed, listed = self._sorted(tools)
        called_for = listed.user_only.named_in(asked.deciding)
        fixed += [tool for at, tool in routed.items() if at.name in called_for]
        room = max(self._max_tools - len(fixed) - beside, 2)
        try:
            names = None if asked.is_fixed and not asked.can_defer else self._offer(listed, routed, asked, room)
        except Exception:
            log.exception("Routing failed, so the model gets all of its tools.")
            names = None
        if names is None or not listed.index:
            hidden = {id(tool) for at, tool in routed.items() if at.name not in listed.shown} - set(map(id, fixed))
            return Step([tool for tool in tools if id(tool) not in hidden], offered=listed.shown)
        by_name = {heading.name: tool for heading, tool in routed.items()}
        sent = [*fixed, *map(by_name.pop, names)]
        if asked.can_defer:
            return Step(sent, None, names, [tool for name, tool in by_name.items() if name in listed.shown])
        return Step(sent, listed.index.skill if _searches_in_a_row(asked.turns) < MOST_SEARCHES else None, names)

    def answer(self, tools: Sequence[Tool], offered: Collection[str], arguments: Any) -> str:
        """The result of a search among the tools that the run has now."""
        _, routed, listed = self._sorted(tools)
        try:
            found = self._index(listed, routed).search.find(ToolSearch.query_in(arguments), offered)
        except Exception:
            log.exception("A search failed, so it finds nothing.")
            found = []
        return ToolSearch.answer(found)

    def _offer(self, listed: _Listed, routed: Mapping[Heading, Tool], asked: Asked, room: int) -> list[str] | None:
        """None for the whole list."""
        shown, turns = listed.shown, asked.deciding
        fills = asked.obstacle is not None or _searches_in_a_row(turns) >= MOST_SEARCHES
        if needs_no_routing(len(shown), self._settings, room) or (fills and len(shown) <= room):
            return None
        index = self._index(listed, routed)
        # Each kind leaves room for the others. The latest come first.
        found = (name for turn in reversed(turns) for name in _found_in(turn) or ())
        kinds = asked.named, reversed(index.essential(asked.must_call)), found
        kept = [name for kind in kinds for name in islice(filter(shown.__contains__, kind), max(room // 3, 1))]
        names = index.policy.offer(turns, kept, room)
        if len(names) >= room and len(shown) > room:
            names = index.policy.offer(turns, kept, room - 1)
        if len(names) == len(shown):
            return None
        if fills:
            latest = next((turn.text for turn in reversed(turns) if turn.text), "")
            names += index.search.ranked(ends(latest, _LONGEST_HINT), room) if latest.strip() else []
        by_need = dict.fromkeys([*kept, *names, *(shown if fills else ())])
        chosen = dict.fromkeys(islice(by_need, room - 1))
        return [name for name in dict.fromkeys([*names, *chosen]) if name in chosen]

    def _sorted(self, tools: Sequence[Tool]) -> tuple[list[Tool], dict[Heading, Tool], _Listed]:
        """The tools that are always sent, and those that can be held back."""
        fixed, routed = [], {}
        for tool in tools:
            if heading := self._heading(tool):
                routed[heading] = tool
            else:
                fixed.append(tool)
        with self._lock:
            if not (listed := self._lists.get(key := tuple(routed))):
                listed = self._lists[key] = _Listed(key, self._knowledge)
        return fixed, routed, listed

    def _index(self, listed: _Listed, routed: Mapping[Heading, Tool]) -> _Index:
        with listed.lock:
            if not listed.index:
                shown = {at.name: self._skill(at, tool) for at, tool in routed.items() if at.name in listed.shown}
                catalogue, training = self._knowledge.taught(shown)
                settings = routing_settings(self._settings)
                # This one saves the vectors for the next start. Lists that come and go must not fill the disk.
                if not self._has_saved:
                    self._has_saved = True
                    Router(catalogue, settings, training).prepare()
                # A transient router searches exactly, so the tools of a step are the same in any process.
                listed.index = _Index(Router(catalogue, settings, training, transient=True), listed.shown)
            return listed.index

    def _skill(self, heading: Heading, tool: Any) -> Skill:
        with self._lock:
            skill = self._skills.get(heading)
        if not skill:
            [fields] = framework_tools(tool) or [tool_fields(tool)]
            skill = Skill(**heading._asdict(), input_schema=fields.get("input_schema"))
            with self._lock:
                self._skills[heading] = skill
        return skill


def body_of(fields: Mapping[str, Any]) -> RawBody:
    """For the readers that take a request as it would be sent."""
    return RawBody(well_formed(json.dumps(fields, ensure_ascii=False, default=_plain)).encode())


def signs_reasoning(model: object, *settings: Any, is_anthropic: bool = False) -> bool:
    """Whether the model binds its reasoning to the list of tools. Later `settings` win, and any may be None."""
    fields = {"model": str(model)}
    for each in settings:
        fields |= {key: value for key in _OF_REASONING if (value := (each or {}).get(key)) is not None}
    return is_signed(body_of(fields), by_any_model=is_anthropic)


def searches_itself(model: object) -> bool:
    """Whether this model, through Anthropic's API, can find deferred tools."""
    return has_tool_search(body_of({"model": str(model)}))


def _plain(value: Any) -> Any:
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else str(value)


def _weight(listed: _Listed) -> int:
    return min(max(len(listed.shown), _MOST_TOOLS // _MOST_LISTS), _MOST_TOOLS)


def _found_in(turn: ChatMessage) -> list[str] | None:
    """None unless this is the result of a search."""
    if turn.role != "tool":
        return None
    if turn.text == ToolSearch.answer([]):
        return []
    opening = ToolSearch.answer([""]).removesuffix(".")
    return turn.text.removeprefix(opening).removesuffix(".").split(", ") if turn.text.startswith(opening) else None


def _searches_in_a_row(turns: Sequence[ChatMessage]) -> int:
    """Searches that were made together count once."""
    rounds = 0
    for role, together in groupby(reversed(turns), lambda turn: turn.role):
        if role == "user" or (role == "tool" and any(_found_in(turn) is None for turn in together)):
            break
        rounds += role == "tool"
    return rounds
