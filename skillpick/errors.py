"""The one error that users see, and helpers that word it."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class SkillpickError(Exception):
    """Bad input. The message names the file, the place and the fix."""


def closest(word: str, known: Iterable[str]) -> str | None:
    spellings = {name.casefold(): name for name in known}
    return next(map(spellings.get, get_close_matches(word.casefold(), spellings, n=1, cutoff=0.5)), None)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no known word is close."""
    return f' Did you mean "{meant}"?' if (meant := closest(word, known)) else ""


def refuse_unknown_keys(values: object, known: Collection[str], noun: str) -> None:
    """For a validator: a misspelt key would otherwise do nothing."""
    for key in values if isinstance(values, dict) else ():
        if key not in known:
            raise ValueError(f'there is no {noun} "{key:.60}".{did_you_mean(key, known)}')


def explain(error: "ValidationError") -> str:
    """Pydantic's first complaint, on one line."""
    first = error.errors(include_url=False)[0]
    field = ".".join(map(str, first["loc"]))
    message = first["msg"].removeprefix("Value error, ").removesuffix(".").replace("tuple", "list")
    match first["type"]:
        case "too_long" | "too_short":
            message = message.replace(" after validation", "")
        case "string_too_long":
            message += f", not {len(first['input']):,}"
        case kind if kind not in ("missing", "value_error"):
            message = f"{message.partition(', unable to ')[0]}, not {first['input']!r:.60}"
    if not message.endswith("?"):
        message += "."
    return f'"{field}": {message}' if field else message
