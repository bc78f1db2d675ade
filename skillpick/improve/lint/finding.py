"""One thing to fix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from skillpick.skills.names import some
from skillpick.skills.skill import Skill

RULES = {
    "duplicate": "Skills that say the same",
    "overlap": "Skills that will be confused",
    "thin-description": "Descriptions that say too little",
    "no-when": "Descriptions that do not say when to use the skill",
    "vague-name": "Vague names",
    "parameter-description": "Parameters without a description",
    "parameter-format": "Parameters without a format or an example",
}
"""Those that cost the most right choices come first."""


@dataclass(frozen=True)
class Finding:
    rule: str
    skills: tuple[Skill, ...]
    problem: str
    fix: str
    weight: float = 0
    """Orders the findings of one rule."""

    def to_dict(self) -> dict[str, Any]:
        names, place = [skill.name for skill in self.skills], self.skills[0].place
        return {"rule": self.rule, "skills": names, "place": place, "problem": self.problem, "fix": self.fix}


def listed(words: Sequence[str]) -> str:
    return ", ".join(some([f'"{word}"' for word in words]))
