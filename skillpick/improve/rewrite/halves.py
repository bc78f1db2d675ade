"""Dividing cases into those that the model may see and those that judge it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from skillpick.index.cache import fingerprint
from skillpick.router.query.identity import Identity, identity
from skillpick.skills.case import Case


class Halves(NamedTuple):
    shown: list[Case]
    held_out: list[Case]


def halved(cases: Iterable[Case]) -> Halves:
    """Each skill's cases go to both in turn. One wording goes to one half, whatever its history."""
    wordings = defaultdict[Identity, list[Case]](list)
    for case in cases:
        wordings[identity(case.request)].append(case)
    ordered = sorted(wordings, key=lambda key: (min(case.expected for case in wordings[key]), fingerprint(key)))
    return Halves(*([case for wording in ordered[start::2] for case in wordings[wording]] for start in (0, 1)))
