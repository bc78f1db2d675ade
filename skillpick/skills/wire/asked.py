"""What a request says in Chat Completions, in Responses and in Anthropic's Messages."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from skillpick.skills.case import Message
from skillpick.skills.run import ChatMessage
from skillpick.skills.wire.body import RawBody

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant", "tool": "tool"}
_KEPT_BY_THE_PROVIDER = ("previous_response_id", "conversation", "prompt")
_BILLING = re.compile(r"\Ax-anthropic-billing-header:.*")
"""Claude Code opens its system prompt with this line. It changes with every request, and the tools must not."""

Obstacle = Literal["unseen_history", "signed_reasoning", "whole"]


@dataclass
class Asked:
    """What a request says about the tools that it needs."""

    turns: list[ChatMessage] = field(default_factory=list)
    named: list[str] = field(default_factory=list)
    """Tools that it refers to. The upstream would refuse it without them."""
    only: set[str] | None = None
    """If set, the model may call no other tools."""
    removed: set[str] = field(default_factory=set)
    must_call: bool = False
    obstacle: Obstacle | None = None
    """Why the proxy cannot hide a search. It is also the outcome, if the list goes on whole."""
    is_fixed: bool = False
    """Whether the list may never change in this conversation."""
    can_defer: bool = False
    """Whether the provider can do the searching instead."""

    @property
    def called(self) -> list[str]:
        return [name for turn in self.turns for name in turn.called]

    @property
    def deciding(self) -> list[ChatMessage]:
        """The turns that decide the tools. A list that must never change rests on those before the first answer."""
        return list(takewhile(lambda turn: turn.role != "assistant", self.turns)) if self.is_fixed else self.turns

    def allows(self, name: str) -> bool:
        return name not in self.removed and (self.only is None or name in self.only)

    def choose(self, choice: Any) -> None:
        """Takes in a `tool_choice`."""
        fields = (choice.get("allowed_tools") or choice) if isinstance(choice, dict) else {"type": choice}
        mode = fields.get("mode") or fields.get("type")
        named = [name for name in map(tool_name, fields.get("tools") or [fields]) if name]
        self.named += named
        self.must_call = mode in ("required", "any") and not named
        if named or mode == "none":
            self.only = set(named) if self.only is None else self.only & set(named)


def read_chat(body: RawBody) -> Asked:
    turns = [
        _turn(message["role"], message.get("content"), *map(tool_name, message.get("tool_calls") or ()))
        for message in body["messages"]
        if message["role"] in _ROLES
    ]
    # One of several choices may search while the others have answered.
    return Asked(turns, obstacle="whole" if (body["n"] or 1) != 1 else None)


def read_responses(body: RawBody) -> Asked:
    asked = Asked([_turn("system", text)] if isinstance(text := body["instructions"], str) else [])
    # A response in the background is fetched from the provider later.
    if any(body[key] for key in (*_KEPT_BY_THE_PROVIDER, "background")):
        asked.obstacle = "unseen_history"
    items = body["input"] or []
    if isinstance(items, str):
        items = [{"role": "user", "content": items}]
    for item in items:
        match item.get("type") or ("message" if "role" in item else "item_reference"):
            case "message" if item["role"] in _ROLES:
                asked.turns.append(_turn(item["role"], item.get("content")))
            case "function_call" | "custom_tool_call":
                asked.turns.append(_turn("assistant", None, tool_name(item)))
            case "function_call_output" | "custom_tool_call_output":
                asked.turns.append(_turn("tool", item.get("output")))
            case "configuration_update":
                _update(asked, item.get("tools") or {})
            case "item_reference" | "compaction":
                asked.obstacle = "unseen_history"
    return asked


def read_messages(body: RawBody) -> Asked:
    asked = Asked([_turn("system", system)] if (system := body["system"]) else [])
    for message in body["messages"]:
        content = message.get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
        results = [block for block in blocks if block["type"] == "tool_result"]
        asked.turns += [_turn("tool", result.get("content")) for result in results]
        texts = [block for block in blocks if block["type"] == "text"]
        if message["role"] in _ROLES and (texts or not results):
            called = (block["name"] for block in blocks if block["type"] == "tool_use")
            asked.turns.append(_turn(message["role"], texts, *called))
        asked.named += _references(blocks)
        for block in blocks:
            if block["type"] in ("tool_addition", "tool_removal"):
                _update(asked, {"add" if block["type"] == "tool_addition" else "remove": [block["tool"]]})
    return asked


def tool_name(entry: dict[str, Any]) -> str:
    """In a definition, a call or a reference of any dialect."""
    return str((entry.get("function") or entry.get("custom") or entry.get("reference") or entry).get("name") or "")


def _update(asked: Asked, update: dict[str, Any]) -> None:
    """Takes in a change of the tools, partway through a conversation."""
    replaced, added, removed = (list(map(tool_name, update.get(key) or ())) for key in ("replace", "add", "remove"))
    asked.named += [*replaced, *added, *removed]
    asked.removed = asked.removed.difference(replaced, added).union(removed)
    if update.get("replace") is not None:
        asked.only = set(replaced)
    elif asked.only is not None:
        asked.only.update(added)


def _references(blocks: Iterable[dict[str, Any]]) -> Iterator[str]:
    """The tools that a search of the caller's or the provider's has found."""
    for content in (block.get("content") for block in blocks):
        inner = content.get("tool_references") if isinstance(content, dict) else content
        if isinstance(inner, list):
            yield from (each["tool_name"] for each in inner if each.get("type") == "tool_reference")


def _turn(role: str, content: Any, *called: str) -> ChatMessage:
    """Some servers take an object as a tool's result."""
    if isinstance(content, list):
        content = Message(role=role, content=content).content
    text = content if isinstance(content, str) else "" if content is None else json.dumps(content)
    text = _BILLING.sub("", text) if _ROLES[role] == "system" else text
    return ChatMessage(_ROLES[role], text.strip(), called)
