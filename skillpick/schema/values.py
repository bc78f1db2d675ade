"""The values that schemas describe: strict JSON, of a limited size."""

import json
from typing import Any

from pydantic_core import to_jsonable_python

from skillpick.skills.files.json_text import strict_json

MAX_MEGABYTES = 16
MAX_BYTES = MAX_MEGABYTES * 2**20
TOO_LARGE = f"larger than the limit of {MAX_MEGABYTES} MB"


class Ambiguous(Exception):
    """A value could mean several things, so it is not repaired. The message says which."""


def parsed(text: str | bytes) -> Any:
    """The value in a JSON text. Raises ValueError, also for repeated keys, NaN and nesting past 200 levels."""
    if len(text) > MAX_BYTES:
        raise ValueError(TOO_LARGE)
    return strict_json(text.encode() if isinstance(text, str) else text)


def plain(value: object) -> Any:
    """A copy made only of what JSON holds, or a ValueError. Dates, models and dataclasses are converted."""
    try:
        return parsed(json.dumps(value, ensure_ascii=False, allow_nan=False, default=to_jsonable_python))
    except (TypeError, RecursionError) as error:
        raise ValueError(error) from None


def shown(value: object, length: int = 80) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= length else f"{text[: length - 1]}…"
