"""Which tools a model called, read from its answer."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from skillpick.service.proxy.dialects import tool_name


def called_in(answer: bytes) -> list[str]:
    """In either dialect, streamed or not. One that is cut short or malformed gives the calls up to there."""
    names: dict[object, str] = {}
    with suppress(ValueError, AttributeError, TypeError):
        for document in map(json.loads, _documents(answer)):
            for call, piece in _pieces(document):
                # A stream may split a name, or repeat it whole in every chunk.
                if piece != (so_far := names.get(call, "")):
                    names[call] = so_far + piece
    return list(dict.fromkeys(names.values()))


def _documents(answer: bytes) -> list[bytes]:
    if answer.lstrip().startswith(b"{"):
        return [answer]
    return [line[5:] for line in answer.splitlines() if line.startswith(b"data:") and b'"name"' in line]


def _pieces(document: dict[str, Any]) -> Iterator[tuple[object, str]]:
    for choice in document.get("choices") or ():
        for call in (choice.get("delta") or choice.get("message") or {}).get("tool_calls") or ():
            yield (choice.get("index"), call.get("index", call.get("id"))), tool_name(call)
    for item in document.get("output") or [document.get("item") or {}]:
        if item.get("type") in ("function_call", "custom_tool_call"):
            yield item.get("call_id"), tool_name(item)
