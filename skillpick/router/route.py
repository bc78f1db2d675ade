"""The answer to a request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from skillpick.index.terms import spaced
from skillpick.router.query.language import Language
from skillpick.skills.skill import Skill
from skillpick.skills.writers import Platform, Toolbox

Decision = Literal["select", "ask", "none"]

PROVISIONAL = (
    "The request seems not to be in English, and the model for other languages is not ready, so these matches are a "
    "guess. Try again later, or in English."
)

_FIRST_CLAUSE = re.compile(r"[.!?;:](?:\s|$)|[\n。！？；：(（]")
_LONGEST_HINT = 70


@dataclass(frozen=True, slots=True)
class Match:
    name: str
    confidence: float
    """The probability that this skill is the right one."""
    skill: Skill = field(repr=False)


@dataclass(frozen=True, slots=True, repr=False)
class Route:
    decision: Decision
    """For callers who act without a model."""
    matches: list[Match]
    offered: list[Skill]
    """What a model should see, whatever the decision: it can ignore a tool, but cannot call one that it never saw."""
    question: str | None
    """On "ask", a sentence that offers the alternatives."""
    _toolbox: Toolbox = field(compare=False)
    note: str | None = None
    """What came of the second opinion, if one was sought, or that the route is provisional."""
    intents: int = 1
    """How many of the first matches each answer a part of the request."""

    @property
    def provisional(self) -> bool:
        """Whether the English model stood in for the multilingual one."""
        return self.note == PROVISIONAL

    def tools(self, platform: Platform, *, max_description: int | None = None) -> Any:
        """The offered skills, ready for that platform's `tools`."""
        return self._toolbox.write(self.offered, platform, max_description=max_description)

    def to_dict(self) -> dict[str, Any]:
        """As `skillpick route --json` prints it."""
        return {
            "decision": self.decision,
            "matches": [{"name": match.name, "confidence": match.confidence} for match in self.matches],
            "offered": [skill.name for skill in self.offered],
            "question": self.question,
        } | ({"note": self.note} if self.note else {})

    def __repr__(self) -> str:
        return f"Route({', '.join(f'{key}={value!r}' for key, value in self.to_dict().items())})"


def clarifying_question(matches: Sequence[Match], language: Language) -> str:
    """One sentence that offers the best two matches, and the third unless it is far behind."""
    plausible = [*matches[:2], *(third for third in matches[2:3] if third.confidence > matches[0].confidence / 4)]
    *others, last = (_choice(match.name, match.skill.description) for match in plausible)
    if language == "chinese":
        return f"您是想用 {'、'.join(others)}，还是 {last}？" if others else f"您是想用 {last} 吗？"
    return f"Do you mean {', '.join(others)} or {last}?" if others else f"Do you mean {last}?"


@lru_cache(maxsize=4096)
def _choice(name: str, description: str) -> str:
    hint = _FIRST_CLAUSE.split(description.strip(), maxsplit=1)[0].strip()
    if len(hint) > _LONGEST_HINT:
        hint = hint[:_LONGEST_HINT].rsplit(" ", 1)[0].rstrip(",，、") + "…"
    if not hint or hint.casefold() == spaced(name).casefold():
        return name
    return f"{name} ({hint[0].lower() + hint[1:] if hint.split()[0].istitle() else hint})"
