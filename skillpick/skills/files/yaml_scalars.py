"""What one YAML value means. PyYAML's rules would turn `no` into false, `007` into 7, and dates into objects."""

import re
from collections.abc import Callable
from math import isfinite
from typing import Any

from yaml import ScalarEvent

from skillpick.skills.files.document import WrittenFloat

_WORDS: dict[str, Any] = {"": None, "~": None}
for _word, _meaning in (("null", None), ("true", True), ("false", False)):
    _WORDS |= dict.fromkeys((_word, _word.title(), _word.upper()), _meaning)
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,3999})")
_FLOAT = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_FLAGS = frozenset({"additionalProperties", "deprecated", "explode", "nullable", "readOnly", "required", "uniqueItems"})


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


def type_flags(mapping: dict[str, Any]) -> None:
    """Where a schema wants true or false, `yes` and `no` can mean nothing else."""
    flags = _FLAGS | {"default"} if mapping.get("type") in ("boolean", "bool") else _FLAGS
    for key in filter(flags.__contains__, mapping):
        if isinstance(word := mapping[key], str):
            mapping[key] = _BOOLEANS.get(word.lower(), word)


def is_known(tag: str) -> bool:
    return tag in _BY_TAG


def _float(text: str) -> float | str:
    if not isfinite(number := float(text)):
        return text
    return number if str(number) == text else WrittenFloat(text)


def _boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise ValueError(text)
    return _BOOLEANS[text.lower()]


_KINDS: dict[str, Callable[[str], Any]] = {"int": int, "float": _float, "bool": _boolean, "null": lambda _: None}
_KINDS |= dict.fromkeys(("str", "timestamp", "binary", "map", "seq"), str)
_BY_TAG = {f"tag:yaml.org,2002:{kind}": read for kind, read in _KINDS.items()} | {"!": str}
