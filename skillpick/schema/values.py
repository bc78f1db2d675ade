"""The values that schemas describe: strict JSON, of a limited size."""

import json
import re
from math import isinf
from typing import Any

import jiter
from pydantic_core import to_jsonable_python

MAX_MEGABYTES = 16
MAX_BYTES = MAX_MEGABYTES * 2**20
TOO_LARGE = f"larger than the limit of {MAX_MEGABYTES} MB"

JSON_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"')
_STRING_OR_NUMBER = re.compile(rf"{JSON_STRING.pattern}|\d++(?P<fraction>[.eE][-+.eE\d]*)?")
_SHAPE = bytes.maketrans(b"123456789E", b"000000000e")


class Ambiguous(Exception):
    """A value could mean several things, so it is not repaired. The message says which."""


def parsed(text: str | bytes) -> Any:
    """The value in a JSON text. Raises ValueError, also for repeated keys, NaN and nesting past 200 levels."""
    if len(text) > MAX_BYTES:
        raise ValueError(TOO_LARGE)
    return strict_json(text.encode() if isinstance(text, str) else text)


def strict_json(text: bytes) -> Any:
    """Unlike the json module, it raises ValueError on repeated keys, NaN, half a surrogate pair and endless nesting."""
    try:
        data = jiter.from_json(text, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        too_deep = "nested deeper than the limit of 200 levels"
        raise ValueError(str(error).replace("recursion limit exceeded", too_deep)) from None
    shape = text.translate(_SHAPE, delete=b"+")
    if b"0e000" in shape or b"0" * 200 in shape:
        _refuse_infinity(text.decode())
    return data


def _refuse_infinity(text: str) -> None:
    """jiter reads 1e999 as infinity, which JSON cannot hold."""
    for found in _STRING_OR_NUMBER.finditer(text):
        if found["fraction"] and isinf(float(found[0])):
            line, column = text.count("\n", 0, found.start()) + 1, found.start() - text.rfind("\n", 0, found.start())
            raise ValueError(f"the number {found[0]:.30} is too large at line {line} column {column}")


def plain(value: object) -> Any:
    """A copy made only of what JSON holds, or a ValueError. Dates, models and dataclasses are converted."""
    try:
        return parsed(json.dumps(value, ensure_ascii=False, allow_nan=False, default=to_jsonable_python))
    except (TypeError, RecursionError) as error:
        raise ValueError(error) from None


def shown(value: object, length: int = 80) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= length else f"{text[: length - 1]}…"
