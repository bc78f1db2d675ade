"""Which skills the hook names for a route, and in what words."""

import json
from collections.abc import Collection

from skillpick.router.route import Route
from skillpick.skills.instructions import kind_of
from skillpick.skills.skill import Skill

MOST_NAMED = 5
_WORTH_SPEAKING = 0.8
"""The least probability that one of the named skills is right. On val files, it gives one false alarm in ten."""
_WORTH_NAMING = 0.02
_LONGEST_DESCRIPTION = 240
_OPENING = (
    "These installed skills may fit this prompt, the likeliest first. If one does, use it or read its file before "
    "you start. Paths in a skill's instructions start from the folder of its file."
)


def fitting(route: Route, floor: float = _WORTH_SPEAKING) -> list[Skill]:
    """The agent chooses among them, so it is enough to be sure of the few together."""
    named = [each for at, each in enumerate(route.matches) if at < route.intents or each.confidence >= _WORTH_NAMING]
    return [each.skill for each in named] if sum(each.confidence for each in named) >= floor else []


def advice(skills: list[Skill], event: str, plugins: Collection[str]) -> str:
    """As Claude Code, Codex and Gemini CLI all take it."""
    context = "\n".join([_OPENING, *(_line(skill, plugins) for skill in skills)])
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}})


def _line(skill: Skill, plugins: Collection[str]) -> str:
    source, file, kind = skill.origin.source, skill.origin.file, kind_of(skill)
    name = f"{source}:{skill.bare_name}" if source in plugins else skill.bare_name
    notes = [*(["a subagent"] if kind == "agent" else []), *([str(file.absolute())] if file else [])]
    description = skill.description[:_LONGEST_DESCRIPTION] + "…" * (len(skill.description) > _LONGEST_DESCRIPTION)
    return " ".join(f"- {name} ({', '.join(notes)}): {description}".splitlines())
