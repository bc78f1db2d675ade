"""The tools that callers have sent lately, each read once."""

import json
import threading
from collections.abc import Iterable
from typing import NamedTuple

from cachetools import LRUCache
from msgspec import Raw

from skillpick.router.router import Router
from skillpick.skills.skill import Skill

_BUDGET, _LEAST_BYTES = 32_000_000, 800


class Definition(NamedTuple):
    skill: Skill
    tokens: int
    size: int


class Definitions:
    """A new list has mostly old tools, and reading them again would take longer than all the rest of its indexing."""

    def __init__(self, router: Router) -> None:
        self._router, self._lock = router, threading.Lock()
        self._known = LRUCache[int, Definition](_BUDGET, lambda each: min(max(each.size, _LEAST_BYTES), _BUDGET))

    def of(self, name: str, namesakes: Iterable[Raw]) -> Definition:
        """The first of the tools with this name, and the tokens of them all."""
        sent = tuple(map(bytes, namesakes))
        with self._lock:
            try:
                return self._known[key := hash(sent)]
            except KeyError:
                self._known[key] = definition = self._read(name, sent)
                return definition

    def _read(self, name: str, sent: tuple[bytes, ...]) -> Definition:
        tools = list(map(json.loads, sent))
        fields = tools[0].get("function") or tools[0]
        about, schema = fields.get("description"), fields.get("parameters") or fields.get("input_schema")
        skill = Skill(
            name=name,
            description=about if isinstance(about, str) else "",
            input_schema=schema if isinstance(schema, dict) else None,
        )
        return Definition(skill, sum(map(self._router.count_tokens, tools)), sum(map(len, sent)))
