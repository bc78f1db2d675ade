"""A request's tools, each kept as the bytes that were sent."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from skillpick.service.proxy.knowledge import Knowledge
from skillpick.service.tokens import Caller
from skillpick.skills.writers import Platform


class _Named(Struct):
    name: str = ""


class _Heading(_Named):
    """A function's name is here in Responses, and one level down in Chat Completions."""

    type: str = "function"
    function: _Named | None = None
    custom: _Named | None = None
    defer_loading: bool | None = None

    @property
    def called(self) -> str:
        return (self.function or self.custom or self).name


_ENTRIES = msgspec.json.Decoder(list[Raw] | None)
_HEADING = msgspec.json.Decoder(_Heading)


class ToolList:
    def __init__(self, sent: bytes, knowledge: Knowledge) -> None:
        self.functions: dict[str, list[Raw]] = {}
        """What can be left out, by name. Namesakes stay or go together, for the upstream to judge."""
        self.fixed: list[Raw] = []
        """The provider's own tools, those that it searches itself, and any kind that we do not know."""
        self.fixed_names: list[str] = []
        self.added: set[str] = set()
        self._knowledge = knowledge
        for entry in _ENTRIES.decode(sent) or ():
            heading = _HEADING.decode(entry)
            is_routed = heading.type == "function" and heading.called.strip() and not heading.defer_loading
            if is_routed or knowledge.hides(heading.called):
                self.functions.setdefault(heading.called, []).append(entry)
            else:
                self.fixed.append(entry)
                self.fixed_names.append(heading.called or heading.type)
        self.count = len(self.entries(self.functions))
        """How many the caller sent."""
        self.namesakes = self.count - len(self.fixed) - len(self.functions)
        self.shown = [name for name in self.functions if not knowledge.hides(name)]

    def add_catalogue(self, platform: Platform, caller: Caller) -> None:
        """Adds the caller's skills, but not one that the request has under any of its names."""
        names = {*self.functions, *self.fixed_names}
        present = {skill.full_name for name in names if (skill := self._knowledge.find(name))}
        for skill, name, tool in self._knowledge.written(platform):
            if caller.may_use(skill) and skill.full_name not in present and name not in names:
                self.functions[name] = [tool]
                self.added.add(name)
                self.shown.append(name)

    def entries(self, names: Iterable[str]) -> list[Raw]:
        """The fixed tools come first, so that the list only ever grows at its end."""
        return [*self.fixed, *(entry for name in names for entry in self.functions[name])]

    def definitions(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for name in self.shown:
            tool = json.loads(bytes(self.functions[name][0]))
            yield name, tool.get("function") or tool
