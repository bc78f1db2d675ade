"""Repairs that make a JSON Schema acceptable to a platform. None changes the schema that it is given."""

from skillpick.skills.writers.schemas.gemini import gemini_parameters
from skillpick.skills.writers.schemas.references import self_contained
from skillpick.skills.writers.schemas.root import object_root
from skillpick.skills.writers.schemas.tree import Schema, Warn

__all__ = ["Schema", "Warn", "gemini_parameters", "portable"]


def portable(schema: Schema, warn: Warn) -> Schema:
    """JSON Schema 2020-12 with a plain object at the root and references into its own `$defs` only."""
    return object_root(self_contained(schema, warn), warn)
