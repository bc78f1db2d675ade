"""OpenAPI's schemas and references, as self-contained JSON Schema."""

import re
from collections import Counter, deque
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.schema.dialects.drafts import ANNOTATIONS, COMBINATIONS, as_json_schema
from skillpick.schema.references import follow
from skillpick.schema.tree import HOLDS_MAP
from skillpick.skills.files.document import mappings

MAX_REFERENCES = 200
MAX_DEPTH = 30
MAX_PARTS = 1_000_000

_SUBSCHEMAS = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *(*COMBINATIONS, "if", "then", "else"),
)
_DROPPED = ("discriminator", "xml", "externalDocs", "$defs")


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
            elif depth and self._uses[reference] > 1 and not schema.keys().isdisjoint(HOLDS_MAP + _SUBSCHEMAS):
                shared = {key: node[key] for key in node if key in ANNOTATIONS} | {"$ref": self._defined(reference)}
                return {"anyOf": [shared, {"type": "null"}]} if _is_nullable(node) else shared
        if _is_nullable(schema):
            schema = schema | {"nullable": True}
        written = {}
        for key, value in self._without_read_only(as_json_schema(schema)).items():
            if key in HOLDS_MAP and isinstance(value, dict):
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


def _is_nullable(schema: dict[str, Any]) -> bool:
    """As OpenAPI 3.0 says it, or the usual extension of 2.0, or 3.1."""
    types = schema.get("type")
    return True in (schema.get("nullable"), schema.get("x-nullable")) or (isinstance(types, list) and "null" in types)
