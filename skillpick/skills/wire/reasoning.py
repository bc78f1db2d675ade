"""Signed reasoning. Current Claude models bind a thinking block to the tools and messages that came before it.

A request that brings such a block back is refused if the tools have changed, or if a search has gone from between.
"""

import re
from typing import Any

from skillpick.skills.wire.body import RawBody

_CLAUDE = re.compile(r"claude\D*(\d{1,2})(?:[-.](\d)(?!\d))?", re.IGNORECASE)
_THINKS_UNASKED, _SEARCHES = (5, 0), (4, 5)
"""The first versions of Claude that do."""
_BLOCKS = ("thinking", "redacted_thinking")
_FIELDS = ("thinking_blocks", "reasoning_details")
"""Where gateways put those blocks in a message of Chat Completions."""
_COMPLAINT = re.compile(rb"signature|thinking.{0,3} block|required following item", re.IGNORECASE)


def is_signed(body: RawBody, *, by_any_model: bool) -> bool:
    """Only the model and its settings have a say, so that all requests of a conversation get one answer."""
    version, thinking = _claude(body), body["thinking"]
    if isinstance(thinking, dict):
        return thinking.get("type") != "disabled" and (by_any_model or bool(version))
    return bool(version and (version >= _THINKS_UNASKED or body["reasoning"] or body["reasoning_effort"]))


def has_tool_search(body: RawBody) -> bool:
    return (_claude(body) or (0, 0)) >= _SEARCHES


def without_reasoning(body: RawBody, key: str, complaint: bytes) -> bytes | None:
    """The request without the reasoning in its history, if the upstream has refused that. It is valid without."""
    if not _COMPLAINT.search(complaint) or not isinstance(history := body[key], list):
        return None
    kept = [_bare(each) for each in history if each.get("type") != "reasoning"]
    if kept == history:
        return None
    # An item of Responses that has an id must come with its reasoning.
    kept = [{k: v for k, v in each.items() if k != "id" or not {"role", "call_id"} & each.keys()} for each in kept]
    return body.changed(**{key: [each for each in kept if each.get("content") != []]})


def _bare(message: dict[str, Any]) -> dict[str, Any]:
    message = {key: value for key, value in message.items() if key not in _FIELDS}
    if isinstance(content := message.get("content"), list):
        message["content"] = [block for block in content if block.get("type") not in _BLOCKS]
    return message


def _claude(body: RawBody) -> tuple[int, int] | None:
    found = _CLAUDE.search(str(body["model"])[:200])
    return (int(found[1]), int(found[2] or 0)) if found else None
