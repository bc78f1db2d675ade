"""Claude refuses a whole request over one parameter with a name such as `filter[id]` or `$top`."""

import re

from skillpick.skills.writers.names import stand_ins
from skillpick.skills.writers.schemas.tree import Schema, Warn, noted

_LEGAL = re.compile(r"[A-Za-z0-9_.-]{1,64}")


def renamings(portable: Schema) -> dict[str, str]:
    """The stand-in for each such parameter. Only the top level is held to the rule."""
    return {name: new for name, new in stand_ins(portable["properties"]).items() if not _LEGAL.fullmatch(name)}


def legal_parameters(portable: Schema, warn: Warn) -> Schema:
    renamed = renamings(portable)
    if not renamed:
        return portable
    changes = ", ".join(f'"{name}" as "{new}"' for name, new in renamed.items())
    warn(f"Anthropic and Bedrock get its parameter {changes}.")
    properties = {
        renamed.get(name, name): noted(schema, f'Stands for "{name}".') if name in renamed else schema
        for name, schema in portable["properties"].items()
    }
    required = [renamed.get(name, name) for name in portable.get("required", ())]
    return portable | {"properties": properties, "required": required}
