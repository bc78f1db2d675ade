"""Several schemas as one. The result may allow more than they do, since calls are checked against the original."""

from collections import defaultdict
from collections.abc import Callable

from skillpick.skills.writers.schemas.tree import Schema


def intersection(parts: list[Schema]) -> Schema:
    """One schema for `allOf`. Where parts give the same keyword, the first has its way."""
    merged: Schema = {}
    for part in parts:
        merged |= {keyword: value for keyword, value in part.items() if keyword not in merged}
    if "properties" in merged:
        merged["properties"] = _properties(parts, lambda versions: {"allOf": versions})
        # One part's `additionalProperties` says nothing of the properties that the others add.
        if sum("properties" in part for part in parts) > 1:
            merged.pop("additionalProperties", None)
    if "required" in merged:
        merged["required"] = list(dict.fromkeys(name for part in parts for name in part.get("required", ())))
    return merged


def union(branches: list[Schema]) -> Schema:
    """One object for `anyOf` over objects: every branch's properties, required only if all require them."""
    first, *others = (branch.get("required", []) for branch in branches)
    common = set(first).intersection(*others)
    required = [name for name in first if name in common]
    properties = _properties(branches, lambda versions: {"anyOf": versions})
    return {keyword: value for keyword, value in (("properties", properties), ("required", required)) if value}


def _properties(parts: list[Schema], combine: Callable[[list[Schema]], Schema]) -> dict[str, Schema]:
    versions: defaultdict[str, dict[str, Schema]] = defaultdict(dict)
    for part in parts:
        for name, schema in part.get("properties", {}).items():
            versions[name].setdefault(repr(schema) if len(parts) > 1 else "", schema)
    listed = {name: list(found.values()) for name, found in versions.items()}
    return {name: found[0] if len(found) == 1 else combine(found) for name, found in listed.items()}
