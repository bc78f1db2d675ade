"""Where a schema holds other schemas. Elsewhere, a key such as "type" or "$ref" is a name or data."""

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
    """The schema, saying in words what its keywords no longer do."""
    return schema | {"description": " ".join([schema.get("description", ""), *notes]).strip()} if notes else schema
