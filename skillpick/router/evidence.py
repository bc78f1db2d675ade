"""What speaks for each skill."""

from enum import IntEnum
from typing import NamedTuple

from skillpick.index.arrays import Floats

EXCLUDED = -100.0
"""The score of a skill that the caller may not have."""


class Schooling(IntEnum):
    """What a skill's score mostly rests on. Each kind spreads differently, so confidence treats them apart."""

    DESCRIPTION = 0
    EXAMPLES = 1
    TRAFFIC = 2


class Evidence(NamedTuple):
    """One entry for each skill of the catalogue."""

    scores: Floats
    """About 0 for an unrelated skill, and from 0.5 up for a close one."""
    similarity: Floats
    keywords: Floats
    outside: float = 0.0
    """How much the request is like the examples that expect nothing."""
    from_history: float = 0.0
    """The share of the earlier turns in all this."""
