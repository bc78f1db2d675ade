"""A list that a model sent as a text. A comma separates items only where it cannot be part of one."""

import re
from contextlib import suppress

from skillpick.schema.dates import as_date
from skillpick.schema.tree import UNIONS, Schema, types_of
from skillpick.schema.values import Ambiguous, shown

_COMMAS = re.compile("[,，、]")
_THOUSANDS = re.compile(r"(?<!\d)(?<!\d,)[1-9]\d{0,2}((,\d{3}){1,30}|(,\d\d){1,30},\d{3})(?!,?\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d.])(?<!\d,)\d{0,100}(\.\d{3}){0,30},\d{1,100}(?![.,]?\d)")
_FORMATS_WITHOUT_COMMAS = ("date", "date-time", "time", "uuid", "hostname", "ipv4", "ipv6")
_EMAIL = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){1,10}")


class AmbiguousList(Ambiguous):
    def __init__(self, text: str, items: list[str]) -> None:
        one, several = shown([text]), shown(items)
        super().__init__(f"a comma could be part of an item or separate two, so send {one} or {several}")


def items_of(text: str, schemas: list[Schema]) -> list[str] | None:
    """The items in the text, or None if it is no list. `schemas` are all that apply to an item."""
    items = [item for item in map(str.strip, _COMMAS.split(text)) if item]
    # Quotes could be part of an item or keep one whole, and "null" could be an item or no list.
    if text in ("null", "None") or any(item[0] in "\"'" for item in items):
        return None
    if not _COMMAS.search(text):
        return items
    refuse_thousands(text)
    types = {name for schema in schemas for name in types_of(schema)}
    if types & {"number", "integer"} and _DECIMAL_COMMA.search(text.replace("，", ",")):
        raise Ambiguous("the comma could mark a fraction or a list, so send an array, and fractions with a point")

    choices = [str(each).casefold() for schema in schemas for each in schema.get("enum", [schema.get("const")])]
    takes_dates = any("format" in schema for schema in schemas)
    is_choice = text.casefold() in choices and not all(item.casefold() in choices for item in items)
    if is_choice or (takes_dates and _is_one_date(text)):
        return [text]
    is_free = not schemas or any(map(_takes_any_text, schemas))
    if (is_free and not all(map(_EMAIL.fullmatch, items))) or any(map(_COMMAS.search, choices)):
        raise AmbiguousList(text, items)
    return items


def refuse_thousands(text: str) -> None:
    if _THOUSANDS.search(text.replace("，", ",")):
        raise Ambiguous("the comma could mark thousands, a fraction or a list")


def _is_one_date(text: str) -> bool:
    with suppress(Ambiguous):
        return bool(as_date(text))
    return False


def _takes_any_text(schema: Schema) -> bool:
    if types := types_of(schema):
        is_narrowed = "enum" in schema or "const" in schema or schema.get("format") in _FORMATS_WITHOUT_COMMAS
        return not ({"string", "array"}.isdisjoint(types) or is_narrowed)
    return schema.keys().isdisjoint(("enum", "const", "$ref", "allOf", *UNIONS))
