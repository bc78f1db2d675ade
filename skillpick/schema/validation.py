"""Validating a value against a schema, at a bounded cost.

jsonschema-rs lists all errors at once and cannot be stopped, so their cost is estimated first. Each error holds a copy
of its part of the value, and each level of a recursive union doubles their number.
"""

from collections.abc import Iterator
from typing import Any

from jsonschema_rs import Draft202012Validator, ValidationError

from skillpick.schema.dates import FORMATS
from skillpick.schema.references import DEFS, self_contained
from skillpick.schema.tree import UNIONS, Schema, map_children, without
from skillpick.schema.values import plain

MOST_CHECKS = 250_000
MOST_REFERENCES = 100
"""In a row, for one value."""
_BYTES_A_CHECK, _CHOICES_A_CHECK = 256, 16


class Validator:
    def __init__(self, original: Schema, *, formats: bool) -> None:
        """Raises ValueError for a schema that cannot be used."""
        schema = _checkable(self_contained(original))
        definitions = {name: _checkable(each) for name, each in schema.get("$defs", {}).items()}
        self.schema = schema | {"$defs": definitions}
        if _is_too_costly({"allOf": list(definitions.values()), "$defs": definitions}, None):
            raise ValueError(
                f"its references lead past the limit of {MOST_REFERENCES} in a row, or {MOST_CHECKS:,} in all"
            )
        self._validator = Draft202012Validator(plain(self.schema), validate_formats=formats, retriever=_never_fetch)
        self.is_valid = self._validator.is_valid

    def errors(self, value: Any) -> Iterator[ValidationError]:
        """The value's errors, or none if listing them would cost more than the limit."""
        if not self.is_valid(value) and not _is_too_costly(self.schema, value):
            yield from self._validator.iter_errors(value)


def _checkable(schema: Schema) -> Schema:
    """The schema without formats other than dates, since tools accept more than "uri" or "email" allow."""
    if "unevaluatedItems" in schema and schema.get("items") == {}:  # Added for platforms, it would pass any item.
        schema = without(schema, "items")
    return map_children(schema if schema.get("format") in FORMATS else without(schema, "format"), _checkable)


def _never_fetch(uri: str) -> Any:
    raise ValueError(f"{uri} is not fetched")


def _is_too_costly(schema: Schema, value: Any) -> bool:
    """Whether checking a value against a self-contained schema may take more than the limit."""
    sizes: dict[int, int] = {}
    _size(value, sizes)
    stack: list[tuple[Any, Any, tuple[str, ...]]] = [(schema, value, ())]
    checks = 0
    while stack:
        part, instance, followed = stack.pop()
        if not isinstance(part, dict):
            continue
        checks += 1 + sizes.get(id(instance), 0) // _BYTES_A_CHECK + len(part.get("enum", ())) // _CHOICES_A_CHECK
        if checks + len(stack) > MOST_CHECKS or len(followed) > MOST_REFERENCES:
            return True
        if (reference := part.get("$ref")) and reference not in followed:
            stack.append((schema["$defs"][reference.removeprefix(DEFS)], instance, (*followed, reference)))
        stack += ((each, instance, followed) for each in _in_place_subschemas(part))
        stack += ((each, inner, ()) for each, inner in _child_subschemas(part, instance) if each)
    return False


def _in_place_subschemas(schema: Schema) -> Iterator[Any]:
    for keyword in ("allOf", *UNIONS):
        yield from schema.get(keyword, ())
    yield from filter(None, map(schema.get, ("not", "if", "then", "else")))
    yield from schema.get("dependentSchemas", {}).values()


def _child_subschemas(schema: Schema, value: Any) -> Iterator[tuple[Any, Any]]:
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
    """The value's rough size in bytes. `sizes` gets that of each large text, list and object in it."""
    if isinstance(value, str):
        size = len(value)
    elif isinstance(value, dict | list):
        size = sum(8 + _size(each, sizes) for each in (value.values() if isinstance(value, dict) else value))
    else:
        return 0
    if size >= _BYTES_A_CHECK:
        sizes[id(value)] = size
    return size
