"""The answer to a request."""

from dataclasses import dataclass, field
from typing import Any, Literal

from skillpick.skills.skill import Skill
from skillpick.skills.writers import Platform, Toolbox

Decision = Literal["select", "ask", "none"]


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
    """What came of the second opinion, if one was sought."""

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
