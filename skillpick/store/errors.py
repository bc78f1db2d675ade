"""What can go wrong in reading or changing what a team has stored."""

from skillpick.errors import SkillpickError


class NotFound(SkillpickError):
    """There is no such skill, change or record."""


class Conflict(SkillpickError):
    """The edit would overwrite another, or contradict what is stored."""


class Unavailable(SkillpickError):
    """The same call may succeed in a moment."""
