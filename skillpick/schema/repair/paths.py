"""Paths in a value: the one that an error is at, and the schemas that apply at each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

from jsonschema_rs import ValidationError

from skillpick.schema.references import DEFS
from skillpick.schema.tree import UNIONS, Schema, types_of
from skillpick.schema.values import Ambiguous

JsonPath = tuple[str | int, ...]

_NUMBER = re.compile(r"\+?[0-9]{1,100}")


class ErrorPaths:
    """Finds exact paths. The validator's own leave out the key "", and give "007" as the number 7."""

    def __init__(self, value: Any) -> None:
        self._value = value
        self._numbered: dict[int, dict[int, list[str]]] = {}

    def of(self, error: ValidationError) -> JsonPath:
        """The path of the value at fault. Raises Ambiguous if several fit."""
        found = list(islice(self._along(self._value, (), error.instance_path), 100))
        if len(found) > 1:
            found = [(path, value) for path, value in found if repr(value) == repr(error.instance)]
        if len(found) != 1:
            raise Ambiguous("several keys look alike")
        return found[0][0]

    def _along(self, value: Any, path: JsonPath, rest: list[str | int]) -> Iterator[tuple[JsonPath, Any]]:
        if isinstance(value, dict) and "" in value:
            yield from self._along(value[""], (*path, ""), rest)
        if not rest:
            yield path, value
            return
        for key in self._keys(value, rest[0]):
            yield from self._along(value[key], (*path, key), rest[1:])

    def _keys(self, value: Any, step: str | int) -> list[Any]:
        if isinstance(value, list):
            return [step] if isinstance(step, int) and step < len(value) else []
        if not isinstance(value, dict):
            return []
        if isinstance(step, str):
            return [step] if step in value else []
        if id(value) not in self._numbered:
            self._numbered[id(value)] = numbered = defaultdict[int, list[str]](list)
            for key in filter(_NUMBER.fullmatch, value):
                numbered[int(key)].append(key)
        return self._numbered[id(value)].get(step, [])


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
