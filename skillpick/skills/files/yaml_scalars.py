"""What one YAML value means. PyYAML's rules would turn `no` into false, `007` into 7, and dates into objects."""

import re
from collections.abc import Callable
from math import isfinite
from typing import Any

from yaml import ScalarEvent

_WORDS: dict[str, Any] = {"": None, "~": None}
for _word, _meaning in (("null", None), ("true", True), ("false", False)):
    _WORDS |= dict.fromkeys((_word, _word.title(), _word.upper()), _meaning)
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,3999})")
_FLOAT = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class _WrittenFloat(float):
    """A number that is spelt as it was written where text is wanted, so that version 1.10 is not 1.1."""

    text: str

    def __str__(self) -> str:
        return self.text


def scalar(event: ScalarEvent) -> Any:
    """Raises ValueError if it does not fit its tag."""
    text: str = event.value
    if event.tag:
        return _BY_TAG[event.tag](text)
    if event.style:
        return text
    if text in _WORDS:
        return _WORDS[text]
    if not _FLOAT.fullmatch(text):
        return text
    return int(text) if _INTEGER.fullmatch(text) else _float(text)


def is_known(tag: str) -> bool:
    return tag in _BY_TAG


def _float(text: str) -> float | str:
    if not isfinite(number := float(text)):
        return text
    if str(number) != text:
        number = _WrittenFloat(number)
        number.text = text
    return number


def _boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise ValueError(text)
    return _BOOLEANS[text.lower()]


_KINDS: dict[str, Callable[[str], Any]] = {"int": int, "float": _float, "bool": _boolean, "null": lambda _: None}
_KINDS |= dict.fromkeys(("str", "timestamp", "binary", "map", "seq"), str)
_BY_TAG = {f"tag:yaml.org,2002:{kind}": read for kind, read in _KINDS.items()} | {"!": str}
