"""One line of a gate's verdict."""

from collections.abc import Sequence
from typing import NamedTuple

_NAMED = 10


class Check(NamedTuple):
    name: str
    passed: bool
    message: str
    """A sentence that stands on its own."""


def none_of(name: str, faults: Sequence[object], fine: str, heading: str, between: str = " ") -> Check:
    """Passes if there is no fault, and otherwise names the first few."""
    if not faults:
        return Check(name, True, fine)
    listed = between.join(map(str, faults[:_NAMED]))
    if len(faults) > _NAMED:
        listed += f" (and {len(faults) - _NAMED:,} more)"
    return Check(name, False, f"{heading} {listed}{'' if listed.endswith(('.', '?')) else '.'}")
