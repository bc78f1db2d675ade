"""What to ask the user when the router is unsure."""

import re
from collections.abc import Sequence
from functools import lru_cache

from skillpick.index.language import is_chinese
from skillpick.index.terms import spaced
from skillpick.router.route import Match

_MOST_CHOICES = 3
_FIRST_CLAUSE = re.compile(r"[.!?;:,](?:\s|$)|[\n。！？；：，(（]")
_LONGEST_HINT = 70


def question(request: str, matches: Sequence[Match]) -> str:
    """One sentence, in Chinese for a Chinese request. It leaves out the matches that are far behind."""
    plausible = [*matches[:2], *(m for m in matches[2:_MOST_CHOICES] if m.confidence > matches[0].confidence / 4)]
    *others, last = (_choice(match.name, match.skill.description) for match in plausible)
    if is_chinese(request):
        return f"您是想用 {'、'.join(others)}，还是 {last}？" if others else f"您是想用 {last} 吗？"
    return f"Do you mean {', '.join(others)} or {last}?" if others else f"Do you mean {last}?"


@lru_cache(maxsize=4096)
def _choice(name: str, description: str) -> str:
    hint = _FIRST_CLAUSE.split(description.strip(), maxsplit=1)[0].strip()
    if len(hint) > _LONGEST_HINT:
        hint = hint[:_LONGEST_HINT].rsplit(" ", 1)[0] + "…"
    if not hint or hint.casefold() == spaced(name).casefold():
        return name
    return f"{name} ({hint[0].lower() + hint[1:] if hint.split()[0].istitle() else hint})"
