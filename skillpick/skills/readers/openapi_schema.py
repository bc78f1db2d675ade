"""OpenAPI's schemas and references, as self-contained JSON Schema."""

import re
from collections import Counter, deque
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import mappings

MAX_REFERENCES = 200
MAX_DEPTH = 30
MAX_CHAIN = 100
MAX_PARTS = 1_000_000

_SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
_COMBINATIONS = ("allOf", "anyOf", "oneOf", "not")
_SUBSCHEMAS = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *(*_COMBINATIONS, "if", "then", "else"),
)
_DROPPED = ("discriminator", "xml", "externalDocs", "$defs")
_ANNOTATIONS = frozenset({"$ref", "title", "description", "default", "example", "examples", "deprecated"})
_ABOUT_THE_WHOLE = _ANNOTATIONS - {"$ref"} | {"$schema", "$id", "$defs", "definitions"}


def follow(root: dict[str, Any], node: Any) -> Any:
    """What a chain of `$ref`s ends at. One that leaves the file, dangles or loops ends at nothing: {}."""
    seen = set[str]()
    while isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
        target = {} if reference in seen or len(seen) >= MAX_CHAIN else _target(root, reference)
        seen.add(reference)
        node = target | {key: value for key, value in node.items() if key != "$ref"}
    return node


class Budget:
    """How many parts of schemas a file's operations may hold. Each has its own copy of all that it refers to."""

    def __init__(self, file: Path, operations: int) -> None:
        self.share = MAX_PARTS // max(operations, 1)
        """For what one operation's inputs refer to in turn."""
        self._file, self._left = file, 3 * MAX_PARTS

    def spend(self, parts: int) -> None:
        self._left -= parts
        if self._left < 0:
            raise SkillpickError(
                f"{self._file}: its operations' schemas, written out, pass the limit of {3 * MAX_PARTS:,} parts. "
                "Split it into several files."
            )


class Inputs:
    """The schemas of one operation's inputs, written out. One that they use in several places goes into `$defs`.

    Past the limits a reference keeps only its type and description: in large APIs nearly every schema leads to all
    the others.
    """

    def __init__(self, root: dict[str, Any], schemas: list[dict[str, Any]], budget: Budget) -> None:
        self._root, self._uses = root, _uses(root, schemas, budget)
        self._names: dict[str, str] = {}
        self._waiting = deque[tuple[dict[str, Any], dict[str, Any], int]]()
        self.definitions: dict[str, Any] = {}
        self.schemas: list[dict[str, Any]] = self._later(schemas, 0)
        while self._waiting:
            node, copy, depth = self._waiting.popleft()
            copy |= self._written(node, depth)

    def _later(self, child: Any, depth: int) -> Any:
        """A queue, since schemas can lead deeper than Python's stack."""
        if isinstance(child, list):
            return [self._later(each, depth) for each in child]
        if not isinstance(child, dict):
            return child
        self._waiting.append((child, blank := dict[str, Any](), depth))
        return blank

    def _written(self, node: dict[str, Any], depth: int) -> dict[str, Any]:
        schema = follow(self._root, node)
        if isinstance(reference := node.get("$ref"), str):
            if reference not in self._uses or depth > MAX_DEPTH:
                schema = {
                    key: schema[key] for key in ("type", "description", "nullable", "x-nullable") if key in schema
                }
            elif depth and self._uses[reference] > 1 and not schema.keys().isdisjoint(_SCHEMA_MAPS + _SUBSCHEMAS):
                shared = {key: node[key] for key in node if key in _ANNOTATIONS} | {"$ref": self._defined(reference)}
                return {"anyOf": [shared, {"type": "null"}]} if _is_nullable(node) else shared
        if _is_nullable(schema):
            schema = schema | {"nullable": True}
        written = {}
        for key, value in self._without_read_only(as_json_schema(schema)).items():
            if key in _SCHEMA_MAPS and isinstance(value, dict):
                written[key] = {name: self._later(child, depth + 1) for name, child in value.items()}
            elif key not in _DROPPED and not key.startswith("x-"):
                written[key] = self._later(value, depth + 1) if key in _SUBSCHEMAS else value
        return written

    def _defined(self, reference: str) -> str:
        if reference not in self._names:
            name = re.sub(r"[^A-Za-z0-9]+", "_", reference.rpartition("/")[2])
            self._names[reference] = name = f"{name}.{len(self._names)}" if name in self.definitions else name
            self.definitions[name] = self._later(follow(self._root, {"$ref": reference}), 0)
        return f"#/$defs/{self._names[reference]}"

    def _without_read_only(self, schema: dict[str, Any]) -> dict[str, Any]:
        """The server sets these fields, such as an id, and `required` then speaks of its responses only."""
        if not isinstance(fields := schema.get("properties"), dict):
            return schema
        followed = ((name, follow(self._root, field)) for name, field in fields.items())
        gone = {name for name, field in followed if isinstance(field, dict) and field.get("readOnly") is True}
        if isinstance(required := schema.get("required"), list):
            schema = schema | {"required": [name for name in required if str(name) not in gone]}
        return schema | {"properties": {name: field for name, field in fields.items() if name not in gone}}


def _uses(root: dict[str, Any], schemas: list[dict[str, Any]], budget: Budget) -> Counter[str]:
    """How often each of the nearest references is written."""
    uses, reached = Counter[str](), [list(mappings(schemas))]
    size = 0
    for parts in reached:
        budget.spend(len(parts))
        for reference in (each["$ref"] for each in parts if isinstance(each.get("$ref"), str)):
            if reference in uses:
                uses[reference] += 1
            elif len(uses) < MAX_REFERENCES and (parts is reached[0] or size < budget.share):
                uses[reference] = 1
                reached.append(list(mappings(follow(root, {"$ref": reference}))))
                size += len(reached[-1])
    return uses


def as_json_schema(schema: dict[str, Any]) -> dict[str, Any]:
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


def _is_nullable(schema: dict[str, Any]) -> bool:
    """As OpenAPI 3.0 says it, or the usual extension of 2.0, or 3.1."""
    types = schema.get("type")
    return True in (schema.get("nullable"), schema.get("x-nullable")) or (isinstance(types, list) and "null" in types)


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    """By the letter, "nullable" widens only "type". Authors mean it for choices and combinations too."""
    if not schema.keys().isdisjoint((*_COMBINATIONS, "const", "$ref")):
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


def _target(root: dict[str, Any], reference: str) -> dict[str, Any]:
    if not reference.startswith("#/"):
        return {}
    node: Any = root
    try:
        for part in unquote(reference).split("/")[1:]:
            node = node[int(part) if isinstance(node, list) else part.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        return {}
    return node if isinstance(node, dict) else {}
