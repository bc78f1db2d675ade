"""Skills, written as the tools that each platform accepts."""

from skillpick.skills.writers.platforms import Platform
from skillpick.skills.writers.toolbox import Toolbox

__all__ = ["Platform", "Toolbox"]
