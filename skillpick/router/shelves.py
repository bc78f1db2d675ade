"""A catalogue in runs of about a thousand skills, so that an edit to a large one indexes one run again."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from skillpick.index.bundles import fingerprint
from skillpick.skills.skill import Skill

USUAL_LENGTH = 1000


class Shelf(NamedTuple):
    skills: Sequence[Skill]
    content: str
    """A fingerprint of the skills, whichever source they are from."""


def shelved(skills: Sequence[Skill]) -> list[Shelf]:
    """A name decides whether a shelf begins with it, so adding or removing a skill moves no other shelf."""
    starts = [at for at, skill in enumerate(skills) if not at or crc32(ascii(skill.name).encode()) % USUAL_LENGTH == 0]
    runs = (skills[start:end] for start, end in pairwise([*starts, len(skills)]))
    return [Shelf(run, fingerprint([(each.bare_name, vars(each), each.model_extra) for each in run])) for run in runs]
