"""The exact path of an error in a value. The validator's own leaves out the key "", and gives "007" as the number 7."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from jsonschema_rs import ValidationError

from skillpick.schema.values import Ambiguous

JsonPath = tuple[str | int, ...]

_NUMBER = re.compile(r"\+?[0-9]{1,100}")


class ErrorPaths:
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
