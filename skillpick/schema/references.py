"""`$ref`: gathered into `$defs` where a platform follows references, inlined where it does not. Never fetched."""

from collections import Counter
from functools import partial
from typing import Any
from urllib.parse import unquote

from skillpick.schema.dialects.drafts import malformed, modernise
from skillpick.schema.dialects.names import legal_names
from skillpick.schema.tree import MAX_DEPTH, Schema, Warn, ignore, intersection, map_children, without

DEFS = "#/$defs/"
MAX_CHAIN = 100
MAX_INLINED = 500


def follow(root: dict[str, Any], node: Any) -> Any:
    """What a chain of `$ref`s ends at. One that leaves the file, dangles or loops ends at nothing: {}."""
    seen = set[str]()
    while isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
        target = {} if reference in seen or len(seen) >= MAX_CHAIN else _target(root, reference)
        seen.add(reference)
        node = target | {key: value for key, value in node.items() if key != "$ref"}
    return node


def self_contained(original: Schema, warn: Warn = ignore) -> Schema:
    """A modern copy that holds what it refers to in `$defs`, so that its root can be rearranged."""
    names: dict[str, str] = {}
    taken = Counter[str]()
    pending: list[tuple[str, Schema]] = []

    def visit(node: object, depth: int = 0) -> Schema:
        schema = modernise(node) if isinstance(node, dict) else {"not": {}} if node is False else {}
        for keyword in malformed(node, schema) if isinstance(node, dict) else ():
            warn(f'"{keyword}" has a value in its schema that it cannot have, so it is left out.')
        if depth > MAX_DEPTH:
            warn(f"its schema is cut below {MAX_DEPTH} levels.")
            return _outline(schema)
        schema = map_children(schema, partial(visit, depth=depth + 1))
        if (pointer := schema.get("$ref")) is None:
            return schema
        if pointer not in names:
            target = original if pointer == "#" else follow(original, {"$ref": pointer})
            if not target:
                warn(f'"{pointer}" leads to nothing in its schema, so any value is allowed there.')
                return without(schema, "$ref")
            names[pointer] = _definition_name(pointer, taken)
            pending.append((names[pointer], target))
        return schema | {"$ref": DEFS + names[pointer]}

    root = visit(original)
    definitions = {name: visit(target) for name, target in pending}  # Visiting adds to `pending`.
    return root | {"$defs": definitions} if definitions else root


def inlined(schema: Schema, warn: Warn = ignore) -> Schema:
    """A self-contained schema without references, written out as deep as a fixed size allows."""
    # Definitions that share definitions double at every level, so cutting cycles alone is not enough.
    depth = MAX_DEPTH
    while (attempt := _Inlining(schema, depth)).copied > MAX_INLINED:
        depth -= 1
    if attempt.cut:
        warn("its schema is recursive or too large to write without references, so it is cut short for Gemini.")
    return attempt.result


class _Inlining:
    """One attempt, which follows references above `max_depth` and stops following once it is too large."""

    def __init__(self, schema: Schema, max_depth: int) -> None:
        self.definitions = schema.get("$defs", {})
        self.max_depth = max_depth
        self.copied = 0
        self.cut = False
        self.result = self._expand(without(schema, "$defs"), 0, ())

    def _expand(self, node: Schema, depth: int, path: tuple[str, ...]) -> Schema:
        self.copied += bool(path)
        schema = map_children(without(node, "$ref"), partial(self._expand, depth=depth + 1, path=path))
        if "$ref" not in node:
            return schema
        name = node["$ref"].removeprefix(DEFS)
        target = self.definitions[name]
        if name in path or depth >= self.max_depth or self.copied > MAX_INLINED:
            outline = _outline(target)
            self.cut |= outline != target
            return intersection([schema, outline])
        return intersection([schema, self._expand(target, depth + 1, (*path, name))])


def _outline(schema: Schema) -> Schema:
    return modernise({keyword: schema[keyword] for keyword in ("type", "description") if keyword in schema})


def _definition_name(pointer: str, taken: Counter[str]) -> str:
    """An unused name for the target of a pointer. `taken` counts how often each name has been tried."""
    last = pointer.rpartition("/")[2].lstrip("#") or "root"
    name = stem = legal_names([last]).get(last, last)
    while taken[name]:
        taken[stem] += 1
        name = f"{stem}{taken[stem]}"
    taken[name] = 1
    return name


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
