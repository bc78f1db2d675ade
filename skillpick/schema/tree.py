"""Walking and merging schemas. Only the keywords listed here hold schemas; elsewhere "type" or "$ref" is data."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]
Warn = Callable[[str], None]

MAX_DEPTH = 32

UNIONS = ("anyOf", "oneOf")
HOLDS_LIST = ("allOf", *UNIONS, "prefixItems")
HOLDS_MAP = ("properties", "patternProperties", "dependentSchemas")
HOLDS_ONE = (
    *("items", "contains", "unevaluatedItems", "additionalProperties", "propertyNames", "unevaluatedProperties"),
    *("not", "if", "then", "else", "contentSchema"),
)


def ignore(problem: str) -> None:
    """The `Warn` of those who only read a schema. `export` and `lint` report its problems."""


def map_children(schema: Schema, change: Callable[[Any], Schema]) -> Schema:
    """A copy in which `change` has replaced each schema one level down."""

    def changed(keyword: str, value: Any) -> Any:
        if keyword in HOLDS_MAP:
            return {str(name): change(child) for name, child in value.items()}
        if keyword in HOLDS_LIST:
            return [change(child) for child in value]
        return change(value) if keyword in HOLDS_ONE and isinstance(value, dict) else value

    return {keyword: changed(keyword, value) for keyword, value in schema.items()}


def without(schema: Schema, *keywords: str) -> Schema:
    return {keyword: value for keyword, value in schema.items() if keyword not in keywords}


def types_of(schema: Schema) -> list[str]:
    named = schema.get("type") or []
    return named if isinstance(named, list) else [named]


def noted(schema: Schema, *notes: str) -> Schema:
    """The schema with `notes` added to its description, to say in words what its keywords no longer do."""
    return schema | {"description": " ".join([schema.get("description", ""), *notes]).strip()} if notes else schema


def intersection(parts: list[Schema]) -> Schema:
    """One schema for `allOf`, in which the first part wins a keyword. So it may allow more than the parts do."""
    merged: Schema = {}
    for part in parts:
        merged |= {keyword: value for keyword, value in part.items() if keyword not in merged}
    if "properties" in merged:
        merged["properties"] = _properties(parts, lambda versions: {"allOf": versions})
        # One part's `additionalProperties` says nothing of the properties that the others add.
        if sum("properties" in part for part in parts) > 1:
            merged.pop("additionalProperties", None)
    if "required" in merged:
        merged["required"] = list(dict.fromkeys(name for part in parts for name in part.get("required", ())))
    return merged


def union(branches: list[Schema]) -> Schema:
    """One object for `anyOf` over objects: every branch's properties, required only if all require them."""
    first, *others = (branch.get("required", []) for branch in branches)
    common = set(first).intersection(*others)
    required = [name for name in first if name in common]
    properties = _properties(branches, lambda versions: {"anyOf": versions})
    return {keyword: value for keyword, value in (("properties", properties), ("required", required)) if value}


def _properties(parts: list[Schema], combine: Callable[[list[Schema]], Schema]) -> dict[str, Schema]:
    versions: defaultdict[str, dict[str, Schema]] = defaultdict(dict)
    for part in parts:
        for name, schema in part.get("properties", {}).items():
            versions[name].setdefault(repr(schema) if len(parts) > 1 else "", schema)
    listed = {name: list(found.values()) for name, found in versions.items()}
    return {name: found[0] if len(found) == 1 else combine(found) for name, found in listed.items()}
