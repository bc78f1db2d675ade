"""When two requests count as the same one, so that a case that was learnt from is never taken for a test."""

import hashlib
import unicodedata
from functools import cache

_MEANINGFUL = "#%&@"
"""Punctuation to Unicode, but C# is not C."""


def digest(request: str) -> str:
    """Recognises a request without holding it. Tuned models store these, so the recipe must stay as it is."""
    return hashlib.sha256(bare(request).encode(errors="replace")).hexdigest()[:16]


def bare(text: str) -> str:
    """Without case, spacing and punctuation."""
    return unicodedata.normalize("NFKC", text).casefold().translate(_unspoken())


@cache
def _unspoken() -> list[str | None]:
    """A table for str.translate that drops spaces, punctuation and invisible characters."""
    dropped = ("Z", "P", "Cc", "Cf")
    return [
        None if each in "`~" or (unicodedata.category(each).startswith(dropped) and each not in _MEANINGFUL) else each
        for each in map(chr, range(0x10000))
    ]
