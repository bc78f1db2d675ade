"""Checking a value against a schema, within limits."""

from collections.abc import Iterator
from typing import Any

from jsonschema_rs import Draft202012Validator, ValidationError

from skillpick.runtime.effort import MOST_CHECKS, MOST_REFERENCES, is_endless, is_too_much
from skillpick.runtime.result import Failed
from skillpick.runtime.values import plain
from skillpick.skills.writers.schemas import Schema


class Judge:
    def __init__(self, schema: Schema, *, formats: bool) -> None:
        """The schema is self-contained."""
        self._schema = schema
        try:
            if is_endless(schema):
                raise ValueError(
                    f"its references lead past the limit of {MOST_REFERENCES} in a row, or {MOST_CHECKS:,} in all"
                )
            self._validator = Draft202012Validator(plain(schema), validate_formats=formats, retriever=_never_fetch)
        except ValueError as error:
            message = f"The skill's schema cannot be used: {str(error).splitlines()[0]}."
            raise Failed("NOT_RUNNABLE", message, "Fix its definition.") from None

    def accepts(self, value: Any) -> bool:
        return self._validator.is_valid(value)

    def faults(self, value: Any) -> Iterator[ValidationError]:
        """None either for a value that is too large to search."""
        if not self.accepts(value) and not is_too_much(self._schema, value):
            yield from self._validator.iter_errors(value)


def _never_fetch(uri: str) -> Any:
    raise ValueError(f"{uri} is not fetched")
