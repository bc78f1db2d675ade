"""A request's JSON, opened no further than it has to be, so that what we leave alone goes on byte for byte."""

import json
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Raw

_FIELDS = msgspec.json.Decoder(dict[str, Raw])
_ENTRIES = msgspec.json.Decoder(list[Raw] | None)
_NEED_TOOLS = ("tools", "tool_choice", "parallel_tool_calls")
"""OpenAI refuses these in a request that has no tool."""


class RawBody:
    def __init__(self, sent: bytes) -> None:
        self._fields = _FIELDS.decode(sent)

    def __getitem__(self, key: str) -> Any:
        """None if it is absent."""
        return msgspec.json.decode(self._fields[key]) if key in self._fields else None

    @property
    def tools(self) -> bytes:
        return bytes(self._fields.get("tools", b"null"))

    def with_tools(self, tools: Iterable[Raw]) -> bytes:
        if listed := list(tools):
            return msgspec.json.encode(self._fields | {"tools": listed})
        return msgspec.json.encode({key: value for key, value in self._fields.items() if key not in _NEED_TOOLS})

    def history(self, key: str) -> list[Raw]:
        """The messages or items under that key. Responses takes a mere text too."""
        sent = self._fields.get(key, Raw(b"null"))
        if bytes(memoryview(sent)[:1]) == b'"':
            return [Raw(msgspec.json.encode({"role": "user", "content": sent}))]
        return _ENTRIES.decode(sent) or []

    def changed(self, **fields: Any) -> bytes:
        return msgspec.json.encode(self._fields | fields)


def as_raw(value: Any) -> Raw:
    """Unlike msgspec, `json` can write the half of an emoji that a model's answer may hold."""
    return Raw(json.dumps(value).encode())
