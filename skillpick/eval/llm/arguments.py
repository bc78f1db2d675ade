"""Whether a call has the arguments that a case asks for."""

from collections.abc import Mapping
from typing import Any

_ABSENT = object()


def wrong_arguments(sent: Mapping[str, Any], expected: Mapping[str, Any], schema: object) -> list[str]:
    """The names of those that differ. An argument that the case does not name may have any value."""
    properties = _part(schema, "properties")
    return [
        name
        for name, value in expected.items()
        if not _accepted(sent.get(name, _ABSENT), value, _part(properties, name))
    ]


def _accepted(sent: object, expected: object, schema: Mapping[str, Any]) -> bool:
    """A list of values for a parameter that takes one, or of lists for one that takes a list, means any of them."""
    if _same(sent, expected, schema):
        return True
    if not isinstance(expected, list):
        return False
    takes_list = "items" in schema or schema.get("type") == "array"
    return any(_same(sent, each, schema) for each in expected if not takes_list or isinstance(each, list) or each == "")


def _same(sent: object, expected: object, schema: Mapping[str, Any]) -> bool:
    if sent is _ABSENT or sent is None:
        return expected in (None, "") or (sent is _ABSENT and _same(schema.get("default"), expected, {}))
    if isinstance(sent, dict) and isinstance(expected, dict):
        return not wrong_arguments(sent, expected, schema)
    if isinstance(sent, list) and isinstance(expected, list):
        items = _part(schema, "items")
        return len(sent) == len(expected) and all(_same(*pair, items) for pair in zip(sent, expected, strict=True))
    if isinstance(sent, str) and isinstance(expected, str):
        return sent.casefold().split() == expected.casefold().split()
    return sent == expected and isinstance(sent, bool) == isinstance(expected, bool)


def _part(schema: object, key: str) -> Mapping[str, Any]:
    part = schema.get(key) if isinstance(schema, Mapping) else None
    return part if isinstance(part, Mapping) else {}
