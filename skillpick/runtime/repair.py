"""What a model meant by a value that its schema refuses. A value that the schema accepts is never touched."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from jsonschema_rs import ValidationError

from skillpick.runtime.dates import Ambiguous, as_date, as_date_time
from skillpick.runtime.lists import AmbiguousList, items_of, refuse_thousands
from skillpick.runtime.places import Place, Places
from skillpick.runtime.subschemas import Subschemas
from skillpick.runtime.values import parsed, plain
from skillpick.skills.writers.schemas import Schema

Fixes = dict[Place, Any]
"""New values by their path."""

DROP = object()
FORMATS = {"date": as_date, "date-time": as_date_time}

_INTEGER = re.compile(r"([-+]?\d{1,100})(\.00?)?")  # 1.000 is a thousand in much of the world.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_WORDS = {"true": True, "yes": True, "false": False, "no": False}


def fixes(error: ValidationError, places: Places, schemas: Subschemas) -> Fixes:
    """Empty if nothing helps. Raises Ambiguous rather than guess."""
    path, value, details = places.of(error), error.instance, error.kind.as_dict()
    if value is None:
        # Models in strict mode send null for every argument that they mean to leave out.
        return {path: DROP} if path and isinstance(path[-1], str) else {}
    match error.kind.name:
        case "anyOf" | "oneOf":
            return _for_a_branch(details["context"], path, places, schemas)
        case "type":
            meant = _converted(value, details["types"])
            if meant is None and "array" in details["types"]:
                meant = _array(value.strip(), schemas.of_items(path)) if isinstance(value, str) else [value]
        case "enum":
            meant = _chosen(value, details["options"])
        case "const":
            meant = _chosen(value, [details["expected_value"]])
        case "format":
            meant = FORMATS[details["format"]](str(value))
        case _:
            meant = None
    return {} if meant is None else {path: meant}


def applied(value: Any, changes: Fixes) -> Any:
    """Changes `value` in place, the deepest parts first."""
    for path in sorted(changes, key=len, reverse=True):
        if not path:
            return changes[path]
        parent = value
        for key in path[:-1]:
            parent = parent[key]
        if changes[path] is DROP:
            del parent[path[-1]]
        else:
            parent[path[-1]] = changes[path]
    return value


def _for_a_branch(branches: list[list[ValidationError]], path: Place, places: Places, schemas: Subschemas) -> Fixes:
    """Those of a branch in which every place at fault can be repaired. Making a list of the value comes last."""
    choices, doubts = [], []
    for errors in filter(None, branches):
        try:
            found = {place: meant for error in errors for place, meant in fixes(error, places, schemas).items()}
        except AmbiguousList as doubt:
            doubts.append(doubt)
            continue
        if all(places.of(error) in found or error.kind.name in ("anyOf", "oneOf") for error in errors):
            choices.append(found)
    if doubts and not any(choices):
        raise doubts[0]
    if len({meant for found in choices if isinstance(meant := found.get(path), str)}) > 1:
        raise Ambiguous("it fits several choices")
    return min(filter(None, choices), key=lambda found: isinstance(found.get(path), list), default={})


def _converted(value: Any, types: list[str]) -> Any:
    if isinstance(value, str):
        for name, convert in _FROM_TEXT.items():
            if name in types and (meant := convert(value.strip())) is not None:
                return meant
        return None
    # Not a fraction: 1.10 has lost its last digit.
    return str(value) if "string" in types and type(value) is int else None


def _chosen(value: Any, options: Iterable[Any]) -> Any:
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
