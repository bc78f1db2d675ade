"""Gemini's `parameters`: a subset of OpenAPI 3.0 in which an unknown keyword is an error."""

import json
import re
from typing import Any

from skillpick.skills.writers.schemas.merge import intersection
from skillpick.skills.writers.schemas.references import inlined
from skillpick.skills.writers.schemas.tree import Schema, Warn, map_children, noted, types_of, without

_PARAMETER_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_COMMON = ("title", "description", "default", "example", "nullable")
_BY_TYPE = {
    "string": ("enum", "format", "pattern", "minLength", "maxLength"),
    "integer": ("format", "minimum", "maximum"),
    "number": ("format", "minimum", "maximum"),
    "boolean": (),
    "array": ("items", "minItems", "maxItems"),
    "object": ("properties", "required", "minProperties", "maxProperties"),
}
_FORMATS = ("date-time", "int32", "int64", "float", "double")
_SAID_IN_WORDS = ("enum", "format", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems")
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_ANY_VALUE = ["string", "number", "boolean", "object"]


def gemini_parameters(portable: Schema, warn: Warn) -> dict[str, Schema]:
    """The field of a function declaration that holds its schema, if it takes arguments."""
    schema = inlined(portable, warn)
    if not schema["properties"] and not schema.get("additionalProperties") and "patternProperties" not in schema:
        return {}
    subset = _subset(schema)
    # Renaming a parameter would change the arguments that the skill receives.
    if subset.get("properties") and _names_are_legal(subset):
        return {"parameters": subset}
    return {"parametersJsonSchema": schema}


def _subset(schema: Schema) -> Schema:
    while "allOf" in schema:
        schema = intersection([without(schema, "allOf"), *schema["allOf"]])
    if "const" in schema:
        schema = without(schema, "const") | {"enum": [schema["const"]]}
    common = {keyword: schema[keyword] for keyword in _COMMON if schema.get(keyword) is not None}
    rest = without(schema, *_COMMON, "anyOf", "oneOf")
    branches = schema.get("anyOf") or schema.get("oneOf")
    if branches and "properties" not in rest:
        options = [_subset(intersection([branch, rest])) for branch in branches]
    else:
        options = [_of_type(rest, name) for name in _types(rest)]
    return _either(common, options)


def _types(schema: Schema) -> list[str]:
    implied = [name for name, keyword in (("object", "properties"), ("array", "items")) if keyword in schema]
    enumerated = dict.fromkeys(_json_type(value) for value in schema.get("enum", ()))
    return types_of(schema) or implied or list(enumerated) or _ANY_VALUE


def _json_type(value: object) -> str:
    return "null" if value is None else _JSON_TYPES.get(type(value), "string")


def _of_type(schema: Schema, name: str) -> Schema:
    if name == "null":
        return {"type": "null"}
    kept: Schema = {"type": name} | {keyword: schema[keyword] for keyword in _BY_TYPE[name] if keyword in schema}
    if kept.get("format") not in _FORMATS:
        kept.pop("format", None)
    if "enum" in kept:
        kept["enum"] = [str(value) for value in kept["enum"] if _json_type(value) == "string"]
    if "required" in kept:
        kept["required"] = [required for required in kept["required"] if required in kept.get("properties", ())]
    if name == "array":
        kept["items"] = _items(schema)
    kept = map_children(
        {key: value for key, value in kept.items() if (value != [] and value != {}) or key == "items"}, _subset
    )
    lost = {keyword: schema[keyword] for keyword in _SAID_IN_WORDS if keyword in schema and keyword not in kept}
    return noted(kept, json.dumps(lost, ensure_ascii=False, default=str)) if lost else kept


def _items(schema: Schema) -> Schema:
    items: Schema = schema["items"] if isinstance(schema.get("items"), dict) else {}
    return {"anyOf": [*schema["prefixItems"], *filter(None, [items])]} if "prefixItems" in schema else items


def _either(common: Schema, options: list[Schema]) -> Schema:
    values: list[Schema] = []
    for option in options:
        if option.get("type") == "null":
            common = common | {"nullable": True}
        elif option not in values:
            values.append(option)
    if len(values) > 1:
        return common | {"anyOf": values}
    only = values[0] if values else {"type": "null"}
    merged = only | common
    return noted(merged, only["description"]) if "description" in only and "description" in common else merged


def _names_are_legal(schema: Schema) -> bool:
    properties: dict[str, Any] = schema.get("properties", {})
    children = [*properties.values(), *schema.get("anyOf", ()), *filter(None, [schema.get("items")])]
    return all(map(_PARAMETER_NAME.fullmatch, properties)) and all(map(_names_are_legal, children))
