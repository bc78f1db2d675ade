"""Which tools a model called, read from its answer."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from skillpick.skills.wire.asked import tool_name


class _Piece(NamedTuple):
    slot: str
    id: str
    name: str


def called_in(answer: bytes, tools: Collection[str]) -> list[str]:
    """The tool of each call, in any dialect, streamed or not. A name that is not among `tools` is left out.

    A stream may split a name, or repeat it whole in every chunk. Some servers send all parallel calls at one index,
    with or without ids, so a piece continues a name only if the two together begin the name of a tool.
    """
    latest_id: dict[str, str] = {}
    calls = defaultdict[tuple[str, str], list[str]](list)
    for piece in _all_pieces(answer):
        latest_id[piece.slot] = piece.id or latest_id.get(piece.slot, "")
        names = calls[piece.slot, latest_id[piece.slot]]
        if names and any(tool.startswith(names[-1] + piece.name) for tool in tools):
            names[-1] += piece.name
        elif piece.name not in names:
            names.append(piece.name)
    return [name for names in calls.values() for name in names if name in tools]


def _all_pieces(answer: bytes) -> Iterator[_Piece]:
    """An answer that is cut short or malformed gives those that can be read."""
    if b'"name"' not in answer:
        return
    events = (line[5:] for line in answer.splitlines() if line.startswith(b"data:") and b'"name"' in line)
    for document in [answer] if answer.lstrip().startswith(b"{") else events:
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            yield from (piece for piece in _pieces(json.loads(document)) if piece.name)


def _pieces(document: dict[str, Any]) -> Iterator[_Piece]:
    for choice in document.get("choices") or ():
        calls = (choice.get("delta") or choice.get("message") or {}).get("tool_calls") or ()
        for position, call in enumerate(calls):
            slot = f"{choice.get('index')}.{call.get('index', position)}"
            yield _Piece(slot, str(call.get("id") or ""), tool_name(call))
    for item in (document.get("response") or document).get("output") or [document.get("item") or {}]:
        if item.get("type") in ("function_call", "custom_tool_call"):
            yield _Piece("", str(item.get("call_id") or ""), tool_name(item))
    for block in document.get("content") or [document.get("content_block") or {}]:
        if block.get("type") == "tool_use":
            yield _Piece("", str(block.get("id") or ""), tool_name(block))
