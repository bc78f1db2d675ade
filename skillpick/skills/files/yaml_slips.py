"""Valid YAML that does not say what its writer meant: unquoted text that ends early, at a # or a comma."""

import re
from collections.abc import Sequence
from typing import Any

_PROSE = frozenset(
    "description desc summary title body examples scenarios constraints when_to_use request content text".split()  # noqa: SIM905
)
_VALUES = frozenset({"default", "const", "enum", "$ref"})
_NO_TEXT = re.compile(r"true|false|null|-?[\d.]+")
_HASH = re.compile(r"[ \t]+(#{1,6}[^\s#]\S{0,30})")
_HASH_BELOW = re.compile(r"[ \t]*\n( *)(#{1,6}\w+(?![\w:]))")
_THOUSANDS = re.compile(r"(?<=\d),\d")
_COLON = re.compile(r"\s*:")
OPENAPI = re.compile(r"""(?m)^["']?(openapi|swagger)["']?: *["']?\d""")


def is_read_in_openapi(keys: Sequence[str]) -> bool:
    """Whether what stands below these keys can become part of a skill."""
    match keys:
        case ["paths", _, _, "responses" | "callbacks", *_] | ["components", "responses" | "securitySchemes", *_]:
            return False
    return not keys or keys[0] not in ("info", "servers", "tags", "externalDocs", "responses", "webhooks")


def cut_value(text: str, value: Any, keys: Sequence[str], indent: int) -> str | None:
    """What is wrong with an unquoted value below these keys, in a list or mapping that starts at column `indent`."""
    written, end = value.value, value.end_mark.index
    is_prose = keys[-1] in _PROSE or ("arguments" in keys and not _NO_TEXT.fullmatch(written))
    # After one word, as in `default: asc #newest last`, it is a comment.
    if not (is_prose or (keys[-1] in _VALUES and (not written or " " in written))):
        return None
    if found := _HASH.match(text, end):
        return f'"{found[1]}" would start a comment. Put quotes around the text, or a space after the # of a comment'
    if written and (found := _HASH_BELOW.match(text, end)) and len(found[1]) > indent:
        return f'"{found[2]}" on the next line would start a comment. Put quotes around the text'
    if " " in written and _THOUSANDS.match(text, end):
        return f'the text would end at the comma after "{written[-30:]}". Put quotes around it'
    return None


def cut_at_comma(text: str, key: Any, previous: str | None) -> str | None:
    """What is wrong with an unquoted key between braces, which may be the rest of the value before it."""
    if _COLON.match(text, key.end_mark.index) and not (previous in _PROSE and " " in key.value):
        return None
    return f'"{key.value:.40}" would be read as a key. Put quotes around a value that holds a comma'
