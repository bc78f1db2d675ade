"""The scores of all skills for one query."""

from enum import IntEnum
from typing import NamedTuple

from skillpick.index.arrays import Floats

EXCLUDED = -100.0
"""The score of a skill that the caller may not have."""


class Supervision(IntEnum):
    """What a skill's score was mostly learnt from. Each kind spreads differently, so each is calibrated apart."""

    DESCRIPTION = 0
    EXAMPLES = 1
    TRAFFIC = 2


class Scores(NamedTuple):
    """Each array has one entry for each skill of the catalogue."""

    fused: Floats
    """What skills are ranked by: about 0 for an unrelated skill, and from 0.5 up for a close one."""
    dense: Floats
    lexical: Floats
    out_of_scope: float = 0.0
    """How much the request is like the examples that expect nothing."""
    from_history: float = 0.0
    """The weight of the earlier turns in these scores, from 0 to 1."""
