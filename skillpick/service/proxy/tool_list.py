"""A request's tools, each kept as the bytes that were sent."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any

import msgspec
from msgspec import Raw, Struct

from skillpick.router.essential import essential
from skillpick.router.knowledge import Knowledge, UserOnlyTools
from skillpick.service.tokens import Caller
from skillpick.skills.writers import Platform

_MARKER = "cache_control"


class _Named(Struct):
    name: str = ""
    description: Any = None


class _Heading(_Named):
    """A function's name is one level down in Chat Completions."""

    type: str | None = None
    function: _Named | None = None
    custom: _Named | None = None
    defer_loading: bool | None = None
    input_schema: Raw = Raw()
    cache_control: Any = None

    @property
    def named(self) -> _Named:
        return self.function or self.custom or self

    @property
    def is_routed(self) -> bool:
        """A "custom" tool is a function to Anthropic, and takes free text at OpenAI."""
        is_function = self.type in (None, "function") or (self.type == "custom" and len(self.input_schema) > 0)
        return is_function and bool(self.named.name.strip()) and not self.defer_loading


_ENTRIES = msgspec.json.Decoder(list[Raw] | None)
_HEADING = msgspec.json.Decoder(_Heading)
_FIELDS = msgspec.json.Decoder(dict[str, Raw])


class ToolList:
    def __init__(self, sent: bytes, knowledge: Knowledge) -> None:
        self.functions: dict[str, list[Raw]] = {}
        """What can be left out, by name. Namesakes stay or go together, for the upstream to judge."""
        self.fixed: list[Raw] = []
        """The provider's own tools, those that it searches itself, and any kind that we do not know."""
        self.fixed_names: list[str] = []
        self.added: set[str] = set()
        self.user_only = UserOnlyTools()
        self._knowledge, self._markers, descriptions = knowledge, list[Any](), {}
        for entry in _ENTRIES.decode(sent) or ():
            heading = _HEADING.decode(entry)
            name = heading.named.name
            if heading.cache_control:
                self._markers.append(heading.cache_control)
                entry = _changed(entry, **{_MARKER: None})
            if (skill := knowledge.find(name)) and skill.user_only:
                self.user_only[name] = skill
            if (hidden := knowledge.hides(name) or name in self.user_only) or heading.is_routed:
                self.functions.setdefault(name, []).append(entry)
                if not hidden:
                    descriptions[name] = str(heading.named.description or "")
            else:
                self.fixed.append(entry)
                self.fixed_names.append(name or heading.type or "")
        self.count = len(self.fixed) + sum(map(len, self.functions.values()))
        """How many the caller sent."""
        self.namesakes = self.count - len(self.fixed) - len(self.functions)
        self.shown = list(descriptions)
        self.essential = cache(partial(essential, descriptions))

    def add_catalogue(self, platform: Platform, caller: Caller) -> None:
        """Adds the caller's skills, but not one that the request has under any of its names."""
        names = {*self.functions, *self.fixed_names}
        present = {skill.full_name for name in names if (skill := self._knowledge.find(name))}
        for skill, name, tool in self._knowledge.written(platform):
            if caller.may_use(skill) and skill.full_name not in present and name not in names:
                self.functions[name] = [tool]
                self.added.add(name)
                if skill.user_only:
                    self.user_only[name] = skill
                else:
                    self.shown.append(name)

    def entries(self, names: Iterable[str], search: Raw | None = None, deferred: Iterable[str] = ()) -> list[Raw]:
        """The search and the fixed tools come first, so that the list only ever grows at its end.

        A cache marker covers the tools up to it, so the markers go to the last ones. A deferred tool may not have one.
        """
        entries = [*([search] if search else ()), *self.fixed, *self._of(names)]
        loaded = (at for at in reversed(range(len(entries))) if not _HEADING.decode(entries[at]).defer_loading)
        for marker, at in zip(reversed(self._markers), loaded, strict=False):
            entries[at] = _changed(entries[at], **{_MARKER: marker})
        return [*entries, *(_changed(entry, defer_loading=True) for entry in self._of(deferred))]

    def _of(self, names: Iterable[str]) -> Iterator[Raw]:
        return (entry for name in names for entry in self.functions[name])


def _changed(entry: Raw, **fields: Any) -> Raw:
    """None removes a field."""
    changed = _FIELDS.decode(entry) | fields
    return Raw(msgspec.json.encode({key: value for key, value in changed.items() if value is not None}))
