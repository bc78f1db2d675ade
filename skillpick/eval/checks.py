"""One line of a gate's verdict."""

from typing import NamedTuple


class Check(NamedTuple):
    name: str
    passed: bool
    message: str
    """A sentence that stands on its own."""
