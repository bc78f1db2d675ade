"""The shape of a tool, and of a list of tools, on each platform."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from skillpick.schema.dialects.gemini import gemini_parameters
from skillpick.schema.dialects.names import NO_LEADING_DIGIT, PORTABLE, WORDS, legal_parameters
from skillpick.schema.dialects.portable import portable
from skillpick.schema.tree import Schema, Warn
from skillpick.skills.skill import Skill

Platform = Literal["openai", "openai-responses", "anthropic", "gemini", "bedrock", "mcp", "prompt"]
Tool = dict[str, Any]


@dataclass(frozen=True)
class Draft:
    """A skill with the name and description that it goes out under."""

    skill: Skill
    name: str
    description: str
    warn: Warn

    @property
    def heading(self) -> Tool:
        return {"name": self.name, "description": self.description}

    @property
    def schema(self) -> Schema:
        return portable(self.skill.input_schema or {}, self.warn)


def _openai(draft: Draft) -> Tool:
    return {"type": "function", "function": {**draft.heading, "parameters": draft.schema}}


def _openai_responses(draft: Draft) -> Tool:
    # Left out, `strict` is tried, and strict mode makes every optional parameter required.
    return {"type": "function", **draft.heading, "parameters": draft.schema, "strict": False}


def _anthropic(draft: Draft) -> Tool:
    return {**draft.heading, "input_schema": legal_parameters(draft.schema, draft.warn)}


def _gemini(draft: Draft) -> Tool:
    return draft.heading | gemini_parameters(draft.schema, draft.warn)


def _gemini_bundle(tools: list[Tool]) -> list[Tool]:
    return [{"functionDeclarations": tools}] if tools else []


def _bedrock(draft: Draft) -> Tool:
    return {"toolSpec": {**draft.heading, "inputSchema": {"json": legal_parameters(draft.schema, draft.warn)}}}


def _mcp(draft: Draft) -> Tool:
    skill = draft.skill
    tool = {**draft.heading, "inputSchema": draft.schema}
    # Clients of earlier revisions refuse the whole list over an output that is not an object.
    if skill.output_schema and skill.output_schema.get("type") == "object":
        tool["outputSchema"] = portable(skill.output_schema, draft.warn)
    if hints := _mcp_hints(skill):
        tool["annotations"] = hints
    return tool


def _mcp_hints(skill: Skill) -> dict[str, object]:
    # The hints that a skill has no field for, such as destructiveHint, decide whether a host asks before a call.
    kept = getattr(skill, "annotations", None)
    ours = {"readOnlyHint": skill.read_only, "idempotentHint": skill.idempotent}
    return kept | ours if isinstance(kept, dict) else {hint: True for hint, holds in ours.items() if holds}


def _prompt(draft: Draft) -> str:
    # On one line and escaped, a description can neither pose as another skill nor close the index.
    return f"- {draft.name}: {html.escape(' '.join(draft.description.split()), quote=False)}"


def _prompt_bundle(lines: list[str]) -> str:
    return "\n".join(["<available_skills>", *lines, "</available_skills>"])


@dataclass(frozen=True)
class Rules:
    """How one platform wants its tools."""

    tool: Callable[[Draft], object]
    bundle: Callable[[list[Any]], object] = list
    names: re.Pattern[str] = PORTABLE
    max_tools: int | None = None


PLATFORMS: dict[Platform, Rules] = {
    "openai": Rules(_openai, max_tools=128),
    "openai-responses": Rules(_openai_responses),
    "anthropic": Rules(_anthropic, max_tools=10_000),
    "gemini": Rules(_gemini, _gemini_bundle, NO_LEADING_DIGIT, max_tools=512),
    "bedrock": Rules(_bedrock),
    "mcp": Rules(_mcp),
    "prompt": Rules(_prompt, _prompt_bundle, WORDS),
}
