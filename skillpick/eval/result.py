"""What the router made of one case."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from skillpick.router.route import Decision
from skillpick.skills.case import Case
from skillpick.skills.triggers import avoided

Selection = Literal["right", "wrong", "none"]


@dataclass(slots=True)
class Result:
    case: Case
    expected: tuple[str, ...]
    """The case's skills, as the catalogue names them."""
    decision: Decision
    first: str
    confidence: float
    offered: Collection[str]
    ranked: tuple[int, ...]
    """The catalogue positions of the best matches, further down than the route's own."""
    k: int
    """How many of them are offered beside the core skills, if there is no `target_recall`."""

    top1: bool = field(init=False)
    recalled: bool = field(init=False)
    right: bool = field(init=False)
    """As `accuracy` counts it."""

    def __post_init__(self) -> None:
        self.top1 = self.first in self.expected
        self.recalled = self.served_by(self.offered)
        if self.avoided:
            self.right = not (self.decision == "select" and self.first in self.avoided)
        elif not self.expected:
            self.right = self.decision == "none"
        else:
            self.right = self.recalled if self.case.needs_all else self.top1 and self.decision != "none"

    def served_by(self, names: Collection[str]) -> bool:
        """Whether these skills hold what the case needs."""
        found = map(names.__contains__, self.expected)
        return bool(self.expected) and (all(found) if self.case.needs_all else any(found))

    @property
    def avoided(self) -> tuple[str, ...]:
        """The skills that a near miss must not select. It does not say what is right, so only `accuracy` counts it."""
        return avoided(self.case)

    @property
    def wanted(self) -> tuple[str, ...]:
        """What the case asks for, in words."""
        return self.expected or tuple(f"not {name}" for name in self.avoided)

    @property
    def selection(self) -> Selection:
        if self.avoided and self.right:
            return "none"
        return "none" if self.decision != "select" else "right" if self.top1 else "wrong"

    @property
    def got(self) -> str | None:
        """The first match, unless the router said that no skill fits."""
        return None if self.decision == "none" else self.first

    def to_dict(self) -> dict[str, Any]:
        return {
            "request": self.case.request,
            "expected": list(self.expected),
            "first": self.first,
            "decision": self.decision,
            "confidence": self.confidence,
            "recalled": self.recalled,
            "place": self.case.place,
        } | ({"not_expected": list(self.avoided)} if self.avoided else {})
