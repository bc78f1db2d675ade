"""The schemas that apply at each path in a value."""

from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from typing import Any

from skillpick.schema.references import DEFS
from skillpick.schema.tree import UNIONS, Schema, types_of


class Subschemas:
    """All schemas that apply at one path, through references and combinations."""

    def __init__(self, schemas: list[Any], definitions: dict[str, Schema]) -> None:
        self._definitions = definitions
        self._inner: dict[str | int | None, Subschemas] = {}
        found: dict[int, Schema] = {}
        while schemas:
            if isinstance(schema := schemas.pop(), dict) and id(schema) not in found:
                found[id(schema)] = schema
                schemas += [part for keyword in ("allOf", *UNIONS) for part in schema.get(keyword, ())]
                schemas.append(definitions.get(schema.get("$ref", "").removeprefix(DEFS)))
        self._schemas = list(found.values())
        self._names = {name for schema in self._schemas for name in schema.get("properties", ())}
        self._prefix = max((len(schema.get("prefixItems", ())) for schema in self._schemas), default=0)

    def of_items(self, path: Iterable[str | int]) -> list[Schema]:
        """The schemas of the items of the list at this path."""
        node = self
        for key in path:
            node = node._at(key)
        return [schema for position in range(node._prefix + 1) for schema in node._at(position)._schemas]

    def with_integers(self, value: Any) -> Any:
        """The value with 3 for 3.0 where an integer is wanted. Gemini writes them so, and JSON Schema allows it."""
        if not self._schemas:
            return value
        if isinstance(value, dict):
            return {key: self._at(key).with_integers(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._at(position).with_integers(each) for position, each in enumerate(value)]
        is_whole = isinstance(value, float) and value.is_integer()
        # By its digits, since int(1e23) is 99999999999999991611392.
        return int(Decimal(repr(value))) if is_whole and self._is_integer else value

    @cached_property
    def _is_integer(self) -> bool:
        return any("integer" in types_of(each) or int in map(type, each.get("enum", ())) for each in self._schemas)

    def _at(self, step: str | int) -> "Subschemas":
        """Those one level down. Unlisted positions share one entry of the cache, and so do unlisted names."""
        key = min(step, self._prefix) if isinstance(step, int) else step if step in self._names else None
        if key not in self._inner:
            self._inner[key] = Subschemas([_below(schema, key) for schema in self._schemas], self._definitions)
        return self._inner[key]


def _below(schema: Schema, key: str | int | None) -> Any:
    if isinstance(key, int):
        prefix = schema.get("prefixItems", ())
        return prefix[key] if key < len(prefix) else schema.get("items")
    return schema.get("properties", {}).get(key, schema.get("additionalProperties"))
