"""Every platform wants a plain object at the root of a tool's schema."""

from skillpick.skills.writers.schemas.merge import intersection, union
from skillpick.skills.writers.schemas.references import DEFS
from skillpick.skills.writers.schemas.tree import MAX_DEPTH, UNIONS, Schema, Warn, noted, types_of, without

WRAPPER = "input"
MAX_FOLLOWED = 100


def object_root(schema: Schema, warn: Warn) -> Schema:
    """A self-contained schema with its root's references and combinations merged away."""
    root = _flat_root(schema)
    if not _may_be_object(root):
        warn(f'its input is not an object, so a model will send it as the argument "{WRAPPER}".')
        root = {"properties": {WRAPPER: without(schema, "$defs")}, "required": [WRAPPER]}
    root = {"type": "object", "properties": {}} | without(root, "type", "enum", "const", "not")
    return root | {"$defs": schema["$defs"]} if "$defs" in schema else root


def is_wrapped(schema: Schema) -> bool:
    """Whether `object_root` puts this schema's value under `WRAPPER`."""
    return not _may_be_object(_flat_root(schema))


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
