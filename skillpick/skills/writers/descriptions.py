"""What a model is told about a skill."""

import re

from skillpick.skills.skill import Skill


def describe(skill: Skill, limit: int | None) -> str:
    """The description, constraints and scenarios in at most `limit` characters; never empty."""
    summary = skill.description.strip() or re.sub(r"[\W_]+", " ", skill.name).strip() or "A tool."
    notes = _section("Constraints", skill.constraints) + _section("Use when", skill.scenarios)
    if limit is None:
        return summary + notes
    # A long description must not push out what the skill is not for.
    summary = _shorten(summary, max(limit - len(notes), (limit + 1) // 2))
    return _shorten(summary + notes, limit)


def _section(title: str, lines: tuple[str, ...]) -> str:
    bullets = "".join(f"\n- {line.strip()}" for line in lines if line.strip())
    return bullets and f"\n\n{title}:{bullets}"


def _shorten(text: str, limit: int) -> str:
    # textwrap.shorten would drop a whole Chinese paragraph as one long word.
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
