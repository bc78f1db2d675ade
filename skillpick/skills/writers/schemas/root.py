"""Every platform wants a plain object at the root of a tool's schema."""

from skillpick.skills.writers.schemas.merge import intersection, union
from skillpick.skills.writers.schemas.references import DEFS
from skillpick.skills.writers.schemas.tree import MAX_DEPTH, UNIONS, Schema, Warn, noted, types_of, without

WRAPPER = "input"


def object_root(schema: Schema, warn: Warn) -> Schema:
    """A self-contained schema with its root's references and combinations merged away."""
    definitions = schema.get("$defs", {})
    body = without(schema, "$defs")
    root = _Flattener(definitions).flatten(body)
    if not _may_be_object(root):
        warn(f'its input is not an object, so a model will send it as the argument "{WRAPPER}".')
        root = {"properties": {WRAPPER: body}, "required": [WRAPPER]}
    root = {"type": "object", "properties": {}} | without(root, "type", "enum", "const", "not")
    return root | {"$defs": definitions} if definitions else root


class _Flattener:
    """Merges each definition once, however many branches lead to it."""

    def __init__(self, definitions: dict[str, Schema]) -> None:
        self.definitions = definitions
        self.flat: dict[str, Schema] = {}

    def flatten(self, schema: Schema, depth: int = 0) -> Schema:
        parts = [without(schema, "$ref", "allOf", *UNIONS)]
        if depth > MAX_DEPTH:
            return parts[0]
        if "$ref" in schema:
            parts.append(self._definition(schema["$ref"].removeprefix(DEFS), depth + 1))
        parts += [self.flatten(part, depth + 1) for part in schema.get("allOf", ())]
        notes = []
        for keyword in filter(schema.__contains__, UNIONS):
            branches = [self.flatten(branch, depth + 1) for branch in schema[keyword]]
            objects = list(filter(_may_be_object, branches))
            parts.append(union(objects) if objects else branches[0])
            notes.append(_choice(objects))
        merged = intersection(parts)
        return noted(merged, " ".join(notes)) if any(notes) else merged

    def _definition(self, name: str, depth: int) -> Schema:
        if name not in self.flat:
            self.flat[name] = {}  # What a definition that includes itself finds.
            self.flat[name] = self.flatten(self.definitions[name], depth)
        return self.flat[name]


def _may_be_object(schema: Schema) -> bool:
    return "type" not in schema or "object" in types_of(schema)


def _choice(branches: list[Schema]) -> str:
    options = dict.fromkeys(" and ".join(branch.get("required", ())) for branch in branches)
    return f"Give {', or '.join(options)}." if len(options) > 1 and all(options) else ""
