"""Gemini has two fields for a schema: `parameters`, a documented subset, and `parametersJsonSchema`."""

import re

from skillpick.schema.references import inlined
from skillpick.schema.tree import Schema, Warn, intersection, map_children, types_of, without

_PARAMETER_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_COMMON = {"type", "title", "description", "default", "example", "nullable"}
_BY_TYPE = {
    "string": {"enum", "format", "pattern", "minLength", "maxLength"},
    "integer": {"format", "minimum", "maximum"},
    "number": {"format", "minimum", "maximum"},
    "boolean": set(),
    "array": {"items", "minItems", "maxItems"},
    "object": {"properties", "required", "minProperties", "maxProperties"},
}
_FORMATS = {None, "date-time", "int32", "int64", "float", "double"}
_DISPENSABLE = ("examples", "deprecated", "readOnly", "writeOnly")


class _BeyondSubsetError(Exception):
    """Unions, free-form objects and odd names are refused in `parameters`, and rewriting them loses meaning."""


def gemini_parameters(portable: Schema, warn: Warn) -> dict[str, Schema]:
    """The field of a function declaration that holds its schema, if it takes arguments."""
    schema = inlined(portable, warn)
    if not any(map(schema.get, ("properties", "required", "additionalProperties", "patternProperties"))):
        return {}
    try:
        return {"parameters": _subset(schema)}
    except _BeyondSubsetError:
        return {"parametersJsonSchema": schema}


def _subset(original: Schema) -> Schema:
    schema = without(_nullable(original), *_DISPENSABLE)
    if schema.get("additionalProperties") is False:
        del schema["additionalProperties"]
    if not _fits(schema):
        raise _BeyondSubsetError
    return map_children(schema, _subset)


def _nullable(schema: Schema) -> Schema:
    """A union of null and one other thing, as OpenAPI 3.0 spells it."""
    branches, types = schema.get("anyOf", ()), types_of(schema)
    if len(branches) == 2 and (null := {"type": "null"}) in branches:
        return intersection([without(schema, "anyOf"), branches[1 - branches.index(null)], {"nullable": True}])
    if len(types) == 2 and "null" in types:
        return schema | {"type": types[1 - types.index("null")], "nullable": True}
    return schema


def _fits(schema: Schema) -> bool:
    kind, properties = str(schema.get("type")), schema.get("properties", {})
    return (
        kind in _BY_TYPE
        and schema.keys() <= _COMMON | _BY_TYPE[kind]
        and schema.get("format") in _FORMATS
        and all(isinstance(value, str) and value for value in schema.get("enum", ()))
        and (kind != "object" or bool(properties))
        and all(map(_PARAMETER_NAME.fullmatch, properties))
        and all(name in properties for name in schema.get("required", ()))
    )
