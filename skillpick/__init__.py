"""A skill router for AI agents."""

from skillpick.errors import SkillpickError
from skillpick.router.route import Route
from skillpick.router.router import Router
from skillpick.skills.skill import Skill

__all__ = ["Route", "Router", "Skill", "SkillpickError"]
