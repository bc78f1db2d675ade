"""A skill router for AI agents."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skillpick.errors import SkillpickError
    from skillpick.router.route import Route
    from skillpick.router.router import Router
    from skillpick.runtime.registry import SkillRegistry
    from skillpick.skills.skill import Skill

__all__ = ["Route", "Router", "Skill", "SkillRegistry", "SkillpickError"]

_MODULES = {
    "Route": "router.route",
    "Router": "router.router",
    "Skill": "skills.skill",
    "SkillRegistry": "runtime.registry",
    "SkillpickError": "errors",
}


def __getattr__(name: str) -> object:
    """Those who only route do not wait for the runtime to be imported, and the hook sets its own order of imports."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
