"""When two requests are the same one. Baselines and tuned models store hashes of this, so it must stay as it is."""

import hashlib
import unicodedata
from collections.abc import Sequence
from functools import cache

from skillpick.router.query.history import recent_turns
from skillpick.skills.case import Message

Identity = tuple[str, ...]

_MEANINGFUL = "#%&@"
"""Punctuation to Unicode, but C# is not C."""


def identity(request: str, history: Sequence[Message] = ()) -> Identity:
    """Equal for requests that differ only in case, spacing, punctuation or turns that the router does not read."""
    return (bare(request), *(bare(turn.text) for turn in recent_turns(history))) if history else (bare(request),)


def digest(request: str) -> str:
    """A hash that recognises a request without holding its text."""
    return hashlib.sha256(bare(request).encode(errors="replace")).hexdigest()[:16]


def bare(text: str) -> str:
    """The text without case, spacing and punctuation."""
    return unicodedata.normalize("NFKC", text).casefold().translate(_deletions())


@cache
def _deletions() -> list[str | None]:
    """A table for str.translate that drops spaces, punctuation and invisible characters."""
    dropped = ("Z", "P", "Cc", "Cf")
    return [
        None if each in "`~" or (unicodedata.category(each).startswith(dropped) and each not in _MEANINGFUL) else each
        for each in map(chr, range(0x10000))
    ]
