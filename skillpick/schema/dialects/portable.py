"""The portable form of a tool's schema, which every platform accepts, and the way back for a call's arguments."""

from collections.abc import Mapping
from typing import Any

from skillpick.schema.dialects.names import renamings
from skillpick.schema.references import DEFS, self_contained
from skillpick.schema.tree import MAX_DEPTH, UNIONS, Schema, Warn, ignore, intersection, noted, types_of, union, without

WRAPPER = "input"
MAX_FOLLOWED = 100


def portable(original: Schema, warn: Warn = ignore) -> Schema:
    """JSON Schema 2020-12 with a plain object at the root and references into its own `$defs` only."""
    schema = _object_root(self_contained(original, warn), warn)
    # Gathering again drops the definitions that only the old root used.
    return self_contained(schema, warn) if "$defs" in schema else schema


class ExportedInput:
    """What export does to a self-contained input schema: it renames parameters, and wraps what is no object."""

    def __init__(self, schema: Schema) -> None:
        self.root = _object_root(schema, ignore)
        self.is_wrapped = not _may_be_object(_flat_root(schema))
        self._originals = {new: name for name, new in renamings(self.root).items()}

    def original_arguments(self, sent: Mapping[str, Any]) -> Any:
        if self.is_wrapped:
            return sent.get(WRAPPER)
        return {self._originals.get(name, name): value for name, value in sent.items()}


def _object_root(schema: Schema, warn: Warn) -> Schema:
    """A self-contained schema with its root's references and combinations merged away."""
    root = _flat_root(schema)
    if not _may_be_object(root):
        warn(f'its input is not an object, so a model will send it as the argument "{WRAPPER}".')
        root = {"properties": {WRAPPER: without(schema, "$defs")}, "required": [WRAPPER]}
    root = {"type": "object", "properties": {}} | without(root, "type", "enum", "const", "not")
    return root | {"$defs": schema["$defs"]} if "$defs" in schema else root


def _flat_root(root: Schema) -> Schema:
    followed = 0

    def flatten(schema: Schema, depth: int) -> Schema:
        nonlocal followed
        parts = [without(schema, "$ref", "$defs", "allOf", *UNIONS)]
        if "$ref" in schema and followed < MAX_FOLLOWED and depth < MAX_DEPTH:
            followed += 1
            parts.append(flatten(root["$defs"][schema["$ref"].removeprefix(DEFS)], depth + 1))
        parts += [flatten(part, depth + 1) for part in schema.get("allOf", ())]
        choices = []
        for branches in filter(None, map(schema.get, UNIONS)):
            flat = [flatten(branch, depth + 1) for branch in branches]
            objects = list(filter(_may_be_object, flat))
            parts.append(union(objects) if objects else flat[0])
            choices += _choice(objects)
        return noted(intersection(parts), *choices)

    return flatten(root, 0)


def _may_be_object(schema: Schema) -> bool:
    return "type" not in schema or "object" in types_of(schema)


def _choice(branches: list[Schema]) -> list[str]:
    options = dict.fromkeys(" and ".join(branch.get("required", ())) for branch in branches)
    return [f"Give {', or '.join(options)}."] if len(options) > 1 and all(options) else []
