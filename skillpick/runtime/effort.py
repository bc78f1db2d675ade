"""How much work it is to list a value's faults. The validator lists them all at once, and cannot be stopped.

Each fault holds a copy of its part of the value, and each level of a union that contains itself doubles their number.
"""

from collections.abc import Iterator
from typing import Any

from skillpick.skills.writers.schemas.references import DEFS
from skillpick.skills.writers.schemas.tree import UNIONS, Schema

MOST_CHECKS = 250_000
MOST_REFERENCES = 100
"""In a row, for one value."""
_BYTES_A_CHECK, _CHOICES_A_CHECK = 256, 16


def is_too_much(schema: Schema, value: Any) -> bool:
    """Whether checking a value against a self-contained schema may take more than the limit."""
    sizes: dict[int, int] = {}
    _size(value, sizes)
    waiting: list[tuple[Any, Any, tuple[str, ...]]] = [(schema, value, ())]
    checks = 0
    while waiting:
        part, piece, followed = waiting.pop()
        if not isinstance(part, dict):
            continue
        checks += 1 + sizes.get(id(piece), 0) // _BYTES_A_CHECK + len(part.get("enum", ())) // _CHOICES_A_CHECK
        if checks + len(waiting) > MOST_CHECKS or len(followed) > MOST_REFERENCES:
            return True
        if (reference := part.get("$ref")) and reference not in followed:
            waiting.append((schema["$defs"][reference.removeprefix(DEFS)], piece, (*followed, reference)))
        waiting += ((each, piece, followed) for each in _beside(part))
        waiting += ((each, inner, ()) for each, inner in _below(part, piece) if each)
    return False


def is_endless(schema: Schema) -> bool:
    """Whether its references and unions multiply past the limit, whatever the value."""
    return is_too_much({"allOf": list(schema["$defs"].values()), "$defs": schema["$defs"]}, None)


def _beside(schema: Schema) -> Iterator[Any]:
    for keyword in ("allOf", *UNIONS):
        yield from schema.get(keyword, ())
    yield from filter(None, map(schema.get, ("not", "if", "then", "else")))
    yield from schema.get("dependentSchemas", {}).values()


def _below(schema: Schema, value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict):
        named, others = schema.get("properties", {}), schema.get("additionalProperties")
        yield from ((named.get(key, others), inner) for key, inner in value.items())
        for each in filter(None, [*schema.get("patternProperties", {}).values(), schema.get("unevaluatedProperties")]):
            yield from ((each, inner) for inner in value.values())
    elif isinstance(value, list):
        yield from zip(schema.get("prefixItems", ()), value, strict=False)
        for each in filter(None, map(schema.get, ("items", "contains", "unevaluatedItems"))):
            yield from ((each, inner) for inner in value[: MOST_CHECKS + 1])


def _size(value: Any, sizes: dict[int, int]) -> int:
    """Roughly, in bytes. `sizes` gets that of each text, list and object."""
    if isinstance(value, str):
        size = len(value)
    elif isinstance(value, dict | list):
        size = sum(8 + _size(each, sizes) for each in (value.values() if isinstance(value, dict) else value))
    else:
        return 0
    if size >= _BYTES_A_CHECK:
        sizes[id(value)] = size
    return size
