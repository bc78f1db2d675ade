"""Validation errors, worded so that a model can correct its call."""

from collections.abc import Collection
from typing import NamedTuple

from jsonschema_rs import ValidationError

from skillpick.errors import closest
from skillpick.schema.validation import MOST_CHECKS
from skillpick.schema.values import shown

_TYPES = {"array": "a JSON array", "object": "a JSON object", "integer": "an integer", "boolean": "true or false"}
_FORMATS = {"date": "a date as YYYY-MM-DD", "date-time": "a date and time as YYYY-MM-DDThh:mm:ss+hh:mm"}
_LIMITS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "minLength": "a text of length {} or more",
    "maxLength": "a text of length {} or less",
    "minItems": "a list of length {} or more",
    "maxItems": "a list of length {} or less",
    "multipleOf": "a multiple of {}",
    "pattern": "a text that matches {}",
    "const": "{}",
}


class Violation(NamedTuple):
    field: str
    problem: str
    fix: str
    missing: bool = False


TOO_COSTLY = Violation(
    "",
    f"the value breaks its schema, and finding where would take more than the limit of {MOST_CHECKS:,} checks",
    "give just what the schema asks for, or send less",
)


def violation(error: ValidationError, known: Collection[str] = (), ambiguity: str | None = None) -> Violation:
    """The error in words. `known` holds the names of the top-level fields, to suggest for a misspelt one."""
    path, kind, details = list(error.instance_path), error.kind.name, error.kind.as_dict()
    if kind in ("anyOf", "oneOf") and (inner := _best_match(details["context"], len(path))):
        return violation(inner, known, ambiguity)
    if kind == "required":
        field = _field([*path, details["property"]])
        return Violation(field, f'"{field}" is missing', f'give "{field}"', missing=True)
    if kind in ("additionalProperties", "unevaluatedProperties"):
        return unknown_field([*path, details["unexpected"][0]], () if path else known)
    if len(field := _field(path)) > 200:
        field = f"{field[:100]} … {field[-100:]}"
    subject, wanted = f'"{field}"' if field else "the value", _wanted(error)
    if ambiguity:
        problem = f"{subject} is ambiguous as {shown(error.instance)}: {ambiguity}"
    else:
        problem = f"{subject} must be {wanted}, not {shown(error.instance)}"
    return Violation(field, problem, f"give {subject} as {wanted}")


def unknown_field(path: list[str | int], known: Collection[str]) -> Violation:
    field = _field(path)[:80]
    fix = f'write "{meant}" in its place' if (meant := closest(field, known)) else f'leave "{field}" out'
    return Violation(field, f'there is no field "{field}"', fix)


def _best_match(branches: list[list[ValidationError]], depth: int) -> ValidationError | None:
    """The first error of the branch that the value was most likely meant for."""
    fitting = [
        errors
        for errors in filter(None, branches)
        if not any(each.kind.name == "type" and len(each.instance_path) == depth for each in errors)
    ]
    return min(fitting, key=len)[0] if fitting and all(branches) else None


def _wanted(error: ValidationError) -> str:
    kind, details = error.kind.name, error.kind.as_dict()
    if kind == "type":
        return " or ".join(_TYPES.get(name, name if name == "null" else f"a {name}") for name in details["types"])
    if kind == "enum":
        return f"one of {shown(details['options'], 400)[1:].removesuffix(']')}"
    if kind == "format":
        return _FORMATS[details["format"]]
    if kind in ("anyOf", "oneOf") and all(details["context"]):
        return " or ".join(dict.fromkeys(_wanted(errors[0]) for errors in details["context"]))
    if kind in _LIMITS:
        return _LIMITS[kind].format(shown(next(iter(details.values()))))
    return f'a value that meets the schema\'s "{kind}"'


def _field(path: list[str | int]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")
