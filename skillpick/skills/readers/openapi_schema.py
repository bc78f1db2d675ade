"""OpenAPI's schemas and references, as self-contained JSON Schema."""

from collections import deque
from typing import Any
from urllib.parse import unquote

MAX_REFERENCES = 200
MAX_DEPTH = 30

_SCHEMA_MAPS = ("properties", "patternProperties", "$defs")
_SUBSCHEMAS = ("items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_ONLY_OPENAPI = ("discriminator", "xml", "externalDocs")


def follow(root: dict[str, Any], node: Any) -> Any:
    """What a chain of `$ref`s ends at. One that leaves the file, dangles or loops ends at nothing: {}."""
    seen = set()
    while isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
        target = {} if reference in seen else _target(root, reference)
        seen.add(reference)
        node = target | {key: value for key, value in node.items() if key != "$ref"}
    return node


def inlined(root: dict[str, Any], schema: Any) -> dict[str, Any]:
    """The schema with its references written out, the shallowest first.

    A reference inside itself or past the limits keeps only its type and description: in large APIs nearly every
    schema leads to all the others.
    """
    result: dict[str, Any] = {}
    waiting = deque([(schema, result, frozenset[str](), 0)])
    references = 0

    def later(child: Any) -> Any:
        if isinstance(child, list):
            return [later(each) for each in child]
        if not isinstance(child, dict):
            return child
        waiting.append((child, blank := dict[str, Any](), inside, depth + 1))
        return blank

    while waiting:
        node, copy, inside, depth = waiting.popleft()
        if isinstance(reference := node.get("$ref"), str):
            node, references = follow(root, node), references + 1
            if reference in inside or references > MAX_REFERENCES or depth > MAX_DEPTH:
                node = {key: node[key] for key in ("type", "description", "nullable") if key in node}
            inside |= {reference}
        for key, value in as_json_schema(node).items():
            if key in _SCHEMA_MAPS and isinstance(value, dict):
                copy[key] = {name: later(child) for name, child in value.items()}
            elif key not in _ONLY_OPENAPI and not key.startswith("x-"):
                copy[key] = later(value) if key in _SUBSCHEMAS else value
    return result


def as_json_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """One level of a schema, with the keywords that differ before OpenAPI 3.1 translated."""
    plain = dict(schema)
    if plain.get("type") == "file":
        plain |= {"type": "string", "format": "binary"}
    if isinstance(plain.get("nullable"), bool) and plain.pop("nullable") and isinstance(plain.get("type"), str):
        plain["type"] = [plain["type"], "null"]
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(plain.get(exclusive), bool) and plain.pop(exclusive) and bound in plain:
            plain[exclusive] = plain.pop(bound)
    if isinstance(plain.get("required"), bool):
        del plain["required"]
    return plain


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
