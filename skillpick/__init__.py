"""A skill router for AI agents."""

from typing import TYPE_CHECKING

from skillpick.errors import SkillpickError
from skillpick.router.route import Route
from skillpick.router.router import Router
from skillpick.skills.skill import Skill

if TYPE_CHECKING:
    from skillpick.runtime.registry import SkillRegistry

__all__ = ["Route", "Router", "Skill", "SkillRegistry", "SkillpickError"]


def __getattr__(name: str) -> object:
    """Those who only route do not wait for the runtime to be imported."""
    if name == "SkillRegistry":
        from skillpick.runtime.registry import SkillRegistry

        return SkillRegistry
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
