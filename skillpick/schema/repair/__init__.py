"""Coercing a value that its schema refuses into what the model meant. A valid value is never changed."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from jsonschema_rs import ValidationError

from skillpick.schema.dates import FORMATS
from skillpick.schema.repair.lists import AmbiguousList, items_of, refuse_thousands
from skillpick.schema.repair.paths import ErrorPaths, JsonPath, Subschemas
from skillpick.schema.tree import Schema
from skillpick.schema.validation import Validator
from skillpick.schema.values import Ambiguous, parsed, plain

Patch = dict[JsonPath, Any]
"""New values by their path."""

_DROP = object()
_ROUNDS = 8
_INTEGER = re.compile(r"([-+]?\d{1,100})(\.00?)?")  # 1.000 is a thousand in much of the world.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_WORDS = {"true": True, "yes": True, "false": False, "no": False}


class Repairer:
    def __init__(self, validator: Validator) -> None:
        self._validator = validator
        self._schemas = Subschemas([validator.schema], validator.schema["$defs"])
        self.with_integers = self._schemas.with_integers

    def repaired(self, value: Any) -> Any:
        """Repairs in place, and in rounds: "1,2" gives ["1", "2"], which only then can give [1, 2]."""
        for _ in range(_ROUNDS):
            changes: Patch = {}
            paths = ErrorPaths(value)
            for error in self._validator.errors(value):
                with suppress(Ambiguous):
                    changes |= _patch(error, paths, self._schemas)
            if not changes:
                break
            value = _applied(value, changes)
        return value

    def ambiguity(self, error: ValidationError, value: Any) -> str | None:
        """Why this error was not repaired, if that is because the value could mean several things."""
        try:
            _patch(error, ErrorPaths(value), self._schemas)
        except Ambiguous as ambiguous:
            return str(ambiguous)
        return None


def _patch(error: ValidationError, paths: ErrorPaths, schemas: Subschemas) -> Patch:
    """The changes that repair one error, or none. Raises Ambiguous rather than guess."""
    path, value, details = paths.of(error), error.instance, error.kind.as_dict()
    if value is None:
        # Models in strict mode send null for every argument that they mean to leave out.
        return {path: _DROP} if path and isinstance(path[-1], str) else {}
    match error.kind.name:
        case "anyOf" | "oneOf":
            return _union_patch(details["context"], path, paths, schemas)
        case "type":
            meant = _coerced(value, details["types"])
            if meant is None and "array" in details["types"]:
                meant = _array(value.strip(), schemas.of_items(path)) if isinstance(value, str) else [value]
        case "enum":
            meant = _enum_member(value, details["options"])
        case "const":
            meant = _enum_member(value, [details["expected_value"]])
        case "format":
            meant = FORMATS[details["format"]](str(value))
        case _:
            meant = None
    return {} if meant is None else {path: meant}


def _applied(value: Any, changes: Patch) -> Any:
    """Changes `value` in place, the deepest parts first."""
    for path in sorted(changes, key=len, reverse=True):
        if not path:
            return changes[path]
        parent = value
        for key in path[:-1]:
            parent = parent[key]
        if changes[path] is _DROP:
            del parent[path[-1]]
        else:
            parent[path[-1]] = changes[path]
    return value


def _union_patch(
    branches: list[list[ValidationError]], path: JsonPath, paths: ErrorPaths, schemas: Subschemas
) -> Patch:
    """The changes for a branch whose errors can all be repaired. Making a list of the value comes last."""
    choices, ambiguities = [], []
    for errors in filter(None, branches):
        try:
            found = {at: meant for error in errors for at, meant in _patch(error, paths, schemas).items()}
        except AmbiguousList as ambiguity:
            ambiguities.append(ambiguity)
            continue
        if all(paths.of(error) in found or error.kind.name in ("anyOf", "oneOf") for error in errors):
            choices.append(found)
    if ambiguities and not any(choices):
        raise ambiguities[0]
    if len({meant for found in choices if isinstance(meant := found.get(path), str)}) > 1:
        raise Ambiguous("it fits several choices")
    return min(filter(None, choices), key=lambda found: isinstance(found.get(path), list), default={})


def _coerced(value: Any, types: list[str]) -> Any:
    if isinstance(value, str):
        for name, convert in _FROM_TEXT.items():
            if name in types and (meant := convert(value.strip())) is not None:
                return meant
        return None
    # Not a fraction: 1.10 has lost its last digit.
    return str(value) if "string" in types and type(value) is int else None


def _enum_member(value: Any, options: Iterable[Any]) -> Any:
    if isinstance(value, dict | list | float):  # Not a fraction: 1.10 would choose "1.1".
        return None
    written = str(value).strip().casefold()
    close = [each for each in options if not isinstance(each, dict | list) and str(each).casefold() == written]
    if len(close) > 1:
        raise Ambiguous("several choices differ only in case")
    return close[0] if close else None


def _integer(text: str) -> int | None:
    refuse_thousands(text)
    return int(found[1]) if (found := _INTEGER.fullmatch(text)) else None


def _number(text: str) -> float | None:
    if (whole := _integer(text)) is not None:
        return whole
    return float(text) if len(text) < 100 and _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def _object(text: str) -> Any:
    with suppress(ValueError):
        return plain(parsed(text)) if text.startswith("{") else None
    return None


def _array(text: str, schemas: list[Schema]) -> Any:
    if not text.startswith(("[", "{")):
        return items_of(text, schemas)
    with suppress(ValueError):
        return plain(parsed(text) if text.startswith("[") else [parsed(text)])
    return None


_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "integer": _integer,
    "number": _number,
    "boolean": lambda text: _WORDS.get(text.casefold()),
    "object": _object,
}
