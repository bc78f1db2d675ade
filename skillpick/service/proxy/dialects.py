"""Where Chat Completions and Responses keep a conversation and the names of tools."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from skillpick.service.proxy.body import RawBody
from skillpick.skills.case import Message
from skillpick.skills.run import ChatMessage
from skillpick.skills.writers import Platform

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant", "tool": "tool"}
_KEPT_BY_THE_PROVIDER = ("previous_response_id", "conversation", "prompt")


class Dialect(NamedTuple):
    platform: Platform
    turns: Callable[[RawBody], list[ChatMessage] | None]
    """None if the request does not hold its whole conversation."""


def _chat_turns(body: RawBody) -> list[ChatMessage]:
    return [
        _turn(message["role"], message.get("content"), *map(tool_name, message.get("tool_calls") or ()))
        for message in body["messages"]
        if message["role"] in _ROLES
    ]


def _responses_turns(body: RawBody) -> list[ChatMessage] | None:
    if any(body[key] for key in _KEPT_BY_THE_PROVIDER):
        return None
    items = body["input"] or []
    turns = [_turn("system", instructions)] if isinstance(instructions := body["instructions"], str) else []
    if isinstance(items, str):
        return [*turns, _turn("user", items)]
    for item in items:
        match item.get("type") or ("message" if "role" in item else "item_reference"):
            case "message" if item["role"] in _ROLES:
                turns.append(_turn(item["role"], item.get("content")))
            case "function_call" | "custom_tool_call":
                turns.append(_turn("assistant", None, tool_name(item)))
            case "function_call_output" | "custom_tool_call_output":
                turns.append(_turn("tool", item.get("output")))
            case "item_reference" | "compaction":
                return None
    return turns


CHAT = Dialect("openai", _chat_turns)
RESPONSES = Dialect("openai-responses", _responses_turns)


def tool_name(entry: dict[str, Any]) -> str:
    """In a call or a `tool_choice` of either dialect."""
    return str((entry.get("function") or entry.get("custom") or entry).get("name") or "")


def named_by(choice: Any) -> Iterator[str]:
    """The tools that a `tool_choice` names."""
    if isinstance(choice, dict):
        yield from map(tool_name, choice.get("allowed_tools", choice).get("tools") or [choice])


def _turn(role: str, content: Any, *called: str) -> ChatMessage:
    text = content if isinstance(content, str) else Message(role=role, content=content).content
    return ChatMessage(_ROLES[role], text.strip(), called)
