"""Repairs that make a JSON Schema acceptable to a platform. None changes the schema that it is given."""

from collections.abc import Mapping
from typing import Any

from skillpick.skills.writers.schemas.gemini import gemini_parameters
from skillpick.skills.writers.schemas.parameters import legal_parameters, renamings
from skillpick.skills.writers.schemas.references import self_contained
from skillpick.skills.writers.schemas.root import WRAPPER, is_wrapped, object_root
from skillpick.skills.writers.schemas.tree import Schema, Warn

__all__ = ["Schema", "Warn", "gemini_parameters", "legal_parameters", "original_arguments", "portable"]


def portable(original: Schema, warn: Warn) -> Schema:
    """JSON Schema 2020-12 with a plain object at the root and references into its own `$defs` only."""
    schema = object_root(self_contained(original, warn), warn)
    # Gathering again drops the definitions that only the old root used.
    return self_contained(schema, warn) if "$defs" in schema else schema


def original_arguments(original: Schema, sent: Mapping[str, Any]) -> Any:
    """What a model sent for a repaired schema, as the original schema expects it."""
    schema = self_contained(original, _ignore)
    if is_wrapped(schema):
        return sent.get(WRAPPER)
    names = {new: name for name, new in renamings(object_root(schema, _ignore)).items()}
    return {names.get(name, name): value for name, value in sent.items()}


def _ignore(problem: str) -> None:
    """It was told when the tool was written."""
