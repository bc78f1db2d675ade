"""Older drafts, OpenAPI's dialect and common slips, respelt as JSON Schema 2020-12."""

from collections import ChainMap
from typing import Annotated, Any

from pydantic import Field, FiniteFloat, NonNegativeInt, TypeAdapter, ValidationError

from skillpick.schema.tree import HOLDS_LIST, HOLDS_MAP, HOLDS_ONE, Schema, types_of, without

COMBINATIONS = ("allOf", "anyOf", "oneOf", "not")
ANNOTATIONS = frozenset({"$ref", "title", "description", "default", "example", "examples", "deprecated"})
_ABOUT_THE_WHOLE = ANNOTATIONS - {"$ref"} | {"$schema", "$id", "$defs", "definitions"}

_SPELLINGS = {
    "string": ("str",),
    "integer": ("int", "long"),
    "number": ("float", "double"),
    "boolean": ("bool",),
    "array": ("list", "tuple"),
    "object": ("dict",),
    "null": ("none",),
}
_TYPES = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}

_KINDS: list[tuple[Any, tuple[str, ...]]] = [
    (Any, ("type", "const", "default", "example")),
    (str, ("$ref", "title", "description", "format", "pattern", "contentEncoding", "contentMediaType")),
    (bool, ("uniqueItems", "deprecated", "readOnly", "writeOnly")),
    (int | FiniteFloat, ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")),
    (Annotated[int | FiniteFloat, Field(gt=0)], ("multipleOf",)),
    (NonNegativeInt, ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")),
    (NonNegativeInt, ("minContains", "maxContains")),
    (list[str], ("required",)),
    (dict[str, list[str]], ("dependentRequired",)),
    (Annotated[list[Any], Field(min_length=1)], ("enum", "examples", *HOLDS_LIST)),
    (dict[Any, Any], HOLDS_MAP),
    (dict[Any, Any] | bool, HOLDS_ONE),
]
_KEYWORDS = dict(ChainMap(*(dict.fromkeys(keywords, TypeAdapter(kind)) for kind, keywords in _KINDS)))


def modernise(original: Schema) -> Schema:
    """One level of a schema, less the keywords that are unknown or malformed."""
    schema = _well_formed(_tuple_items(as_json_schema(original)))
    if "required" in schema:
        schema["required"] = list(dict.fromkeys(schema["required"]))
    types = [_TYPES.get(str(name).lower()) for name in types_of(schema)]
    if not types or None in types:
        return without(schema, "type")
    types = list(dict.fromkeys(types))
    schema["type"] = types if len(types) > 1 else types[0]
    if "array" in types and not isinstance(schema.get("items"), dict):
        if schema.get("items") is False:
            schema["maxItems"] = min(room := len(schema.get("prefixItems", ())), schema.get("maxItems", room))
        schema["items"] = {}
    return schema


def malformed(original: Schema, modern: Schema) -> list[str]:
    """The keywords that `modernise` left out because their values make no sense."""
    if not (lost := original.keys() & _KEYWORDS.keys() - modern.keys()):
        return []
    meant = _tuple_items(as_json_schema(original))
    return sorted(keyword for keyword in lost if meant.get(keyword) and meant[keyword] != "any")


def as_json_schema(schema: Schema) -> Schema:
    """One level of a schema, with the keywords that differ before OpenAPI 3.1 translated."""
    plain = dict(schema)
    if plain.get("type") == "file":
        plain |= {"type": "string", "format": "binary"}
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(plain.get(exclusive), bool) and plain.pop(exclusive) and bound in plain:
            plain[exclusive] = plain.pop(bound)
    if isinstance(plain.get("required"), bool):
        del plain["required"]
    return _or_null(plain) if isinstance(plain.get("nullable"), bool) and plain.pop("nullable") else plain


def _or_null(schema: Schema) -> Schema:
    """By the letter, "nullable" widens only "type". Authors mean it for choices and combinations too."""
    if not schema.keys().isdisjoint((*COMBINATIONS, "const", "$ref")):
        outer = {key: value for key, value in schema.items() if key in _ABOUT_THE_WHOLE}
        inner = {key: value for key, value in schema.items() if key not in outer and key != "x-nullable"}
        if isinstance(inner.get("type"), list):
            inner["type"] = [name for name in inner["type"] if name != "null"] or "null"
        return outer | {"anyOf": [inner, {"type": "null"}]}
    types = [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type")
    for key, allowed, null in (("type", types, "null"), ("enum", schema.get("enum"), None)):
        if isinstance(allowed, list) and null not in allowed:
            schema[key] = [*allowed, null]
    return schema


def _tuple_items(schema: Schema) -> Schema:
    if isinstance(schema.get("items"), list):
        return schema | {"prefixItems": schema["items"], "items": schema.get("additionalItems")}
    return schema


def _well_formed(schema: Schema) -> Schema:
    kept = {}
    for keyword, value in schema.items():
        try:
            kept[keyword] = _KEYWORDS[keyword].validate_python(value)
        except (KeyError, ValidationError):
            continue
    return kept
