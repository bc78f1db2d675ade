"""The tools that end a run, hand it over or lead to other tools. No request points to them, yet a run depends on them.

Nothing marks them on the wire, so they are known by how frameworks name, describe and place them.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import takewhile

from skillpick.index.terms import spaced

_OUTCOME = "(answer|result|response|output)"
_ENDING_NAME = re.compile(
    rf"\b(final|submit|structured|return|model) {_OUTCOME}\b|^response format\b|^extract \d+$"
    r"|^(finish|done|terminate|respond|json)$|^(finish|complete|attempt|exit|end) (run|loop|turn|completion)$"
    r"|^task (complete|completed|done)$"
)
_ENDING_TEXT = re.compile(
    rf"\bfinal (structured )?{_OUTCOME}\b|\b(ends?|terminates?|finish(es)?) (the|this|your) (run|conversation|turn)\b"
)
_HANDING_NAME = re.compile(r"^(hand ?off|hand over)\b|^(transfer|delegate) (back |work |task )?to\b|\bto coworker$")
_HANDING_TEXT = re.compile(
    r"^hand(s|ing)?[ -]?(off|over) |\b(hand|transfer|delegat)\w* [^.]{0,40}\b(another|other) agent"
)
_LEADING_NAME = re.compile(r"^tool search$|\b(search|load|call)( more| read only)? (tool|skill)s?$|^skill$")
"""An agent's own way to tools that it has deferred, or that are not in the list at all."""
_OPENING = 200
"""Characters of a description. What a tool is for comes first, and a long one mentions anything."""
_CLASS_NAME = re.compile(r"[A-Z][A-Za-z0-9]*")
_MOST_OUTPUTS = 8
"""A longer row of tools that look alike is a server's, and not the members of a union type."""


def essential(descriptions: Mapping[str, str], *, must_call: bool = False) -> list[str]:
    """The output and hand-off tools and the agent's own searches, from each name and description in the caller's order.

    `must_call` says that the model may not answer in words, as under `tool_choice="required"`. Then only a tool can
    end the run. LangChain and pydantic-ai put those last, under any name that the user gives them.
    """
    names = list(descriptions)
    last = _last_alike(names)
    if len(last) > _MOST_OUTPUTS or len(last) == len(names):
        last = last[-1:] if must_call else []
    outputs = {name for name in last if must_call or _CLASS_NAME.fullmatch(name)}
    return [name for name in names if name in outputs or _says_so(name, descriptions[name][:_OPENING])]


@lru_cache(maxsize=50_000)
def _says_so(name: str, description: str) -> bool:
    name, description = spaced(name).lower(), description.lower()
    by_name = _ENDING_NAME.search(name) or _HANDING_NAME.search(name) or _LEADING_NAME.search(name)
    return bool(by_name or _ENDING_TEXT.search(description) or _HANDING_TEXT.search(description))


def _last_alike(names: list[str]) -> list[str]:
    """The row at the end of the list whose names all are those of classes, or all start with one word."""

    def style(name: str) -> str:
        return "" if _CLASS_NAME.fullmatch(name) else spaced(name).partition(" ")[0]

    return list(takewhile(lambda name: style(name) == style(names[-1]), reversed(names)))[::-1]
