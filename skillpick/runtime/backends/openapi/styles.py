"""How OpenAPI writes a value into a URL, a header or a form. These are RFC 6570's styles, and three of its own."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any
from urllib.parse import quote, unquote

from skillpick.runtime.result import BadArguments
from skillpick.schema.values import shown
from skillpick.skills.code import Slot, is_json

Escape = Callable[[str], str]
Pair = tuple[str, str | None]
"""A name and its value, both escaped. None stands for null, or for an empty list or object."""

_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


def percent_encoded(text: str) -> str:
    return quote(text, safe="")


def pairs(slot: Slot, value: Any, escape: Escape = percent_encoded) -> list[Pair]:
    """The value as names and values, for a query, a cookie or a form."""
    name = escape(slot.name)
    if slot.allow_reserved and escape is percent_encoded:
        escape = _keeping_reserved
    if value is None:
        return [(name, None)]
    if slot.media_type:
        return [(name, escape(as_text(value, slot.media_type)))]
    if slot.style == "deepObject":
        return [(escape(key), None if each is None else escape(each)) for key, each in _bracketed(slot.name, value)]
    if slot.explode and isinstance(value, dict):
        return [(escape(key), None if each is None else escape(as_text(each))) for key, each in value.items()]
    if slot.explode and isinstance(value, list):
        return [(name, escape(as_text(each))) for each in value] or [(name, None)]
    return [(name, _delimited(slot, value, escape))]


def expanded(slot: Slot, value: Any, escape: Escape = percent_encoded) -> str:
    """The value as one text, for a path or a header."""
    if slot.media_type:
        return escape(as_text(value, slot.media_type))
    if slot.style == "matrix":
        return "".join(f";{name}={each}" if each else f";{name}" for name, each in pairs(slot, value, escape))
    prefix = "." if slot.style == "label" else ""
    if slot.explode and isinstance(value, dict | list):
        named = isinstance(value, dict)
        parts = [f"{name}={each or ''}" if named else each or "" for name, each in pairs(slot, value, escape)]
        return prefix + _joined(slot, parts, prefix or ",")
    return prefix + _delimited(slot, value, escape)


def as_text(value: Any, media_type: str = "text/plain") -> str:
    """OpenAPI does not say how a list or an object inside another is written. We join a list, and send JSON."""
    if is_json(media_type) or not isinstance(value, str | list):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return value if isinstance(value, str) else ",".join(map(as_text, value))


def bad_argument(name: str, value: str, wanted: str) -> BadArguments:
    problem = f'"{name}" must be {wanted}, not {shown(value)}.'
    return BadArguments(problem, f'Call it again, and give "{name}" as {wanted}.')


def _delimited(slot: Slot, value: Any, escape: Escape) -> str:
    if not isinstance(value, dict | list):
        return escape(as_text(value))
    items = value if isinstance(value, list) else chain(*(pair for pair in value.items() if pair[1] is not None))
    delimiter = escape(_DELIMITERS[slot.style]) if slot.style in _DELIMITERS else ","
    return _joined(slot, [escape(as_text(each)) for each in items], delimiter)


def _joined(slot: Slot, parts: list[str], delimiter: str) -> str:
    for part in parts:
        if delimiter in part:
            raise bad_argument(slot.name, part, f"items without {shown(unquote(delimiter))}, which separates them")
    return delimiter.join(parts)


def _bracketed(name: str, value: Any) -> Iterator[Pair]:
    """OpenAPI defines one level. Deeper ones are written as Stripe, PHP and qs read them: items[0][price]."""
    if not isinstance(value, dict | list):
        yield name, None if value is None else as_text(value)
    elif not value:
        yield name, None
    else:
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", each)


def _keeping_reserved(text: str) -> str:
    """Percent-encodes, but of the reserved characters only #, &, =, + and brackets, which would change the value."""
    return quote(_LONE_PERCENT.sub("%25", text), safe=":/?@!$'()*,;%")
