"""Which names of tools and parameters the platforms accept, and the legal name that replaces any other."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count

from skillpick.schema.tree import Schema, Warn, noted

MAX_LENGTH = 64

# Anthropic, Gemini and MCP allow a little more, but gateways and MCP hosts hand names on to platforms that do not.
PORTABLE = re.compile(rf"[A-Za-z0-9_-]{{1,{MAX_LENGTH}}}")
NO_LEADING_DIGIT = re.compile(rf"(?=[A-Za-z_]){PORTABLE.pattern}")
WORDS = re.compile(r"[\w./-]+( [\w./-]+)*")
_PARAMETER = re.compile(r"[A-Za-z0-9_.-]{1,64}")


def legal_names(names: Collection[str]) -> dict[str, str]:
    """For each name that some platform refuses, one that all accept and that no other skill answers to."""
    spellings = {name: _transliterated(name) for name in sorted(names) if not _legal_everywhere(name)}
    claims = Counter(spellings.values())
    taken = {*names, *claims}
    for name, spelling in spellings.items():
        # Nobody keeps a contested spelling: a call from an older catalogue must fail, not reach another skill.
        if claims[spelling] > 1 or spelling in names or not _legal_everywhere(spelling) or not name.isascii():
            spellings[name] = next(hashed for hashed in _with_hash(spelling, name) if hashed not in taken)
            taken.add(spellings[name])
    return spellings


def renamings(portable: Schema) -> dict[str, str]:
    """The legal name for each top-level parameter such as `filter[id]`, over which Claude refuses a whole request."""
    return {name: new for name, new in legal_names(portable["properties"]).items() if not _PARAMETER.fullmatch(name)}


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


def _legal_everywhere(name: str) -> bool:
    return NO_LEADING_DIGIT.fullmatch(name) is not None


def _transliterated(name: str) -> str:
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    spelling = re.sub(r"[^\w-]+", "_", unaccented.replace("/", "__")) or "x"
    return spelling if _legal_everywhere(spelling[0]) else f"_{spelling}"


def _with_hash(spelling: str, name: str) -> Iterator[str]:
    for attempt in count():
        suffix = "_" + hashlib.sha256(f"{attempt}:{name}".encode()).hexdigest()[:6]
        yield _without_middle(spelling, MAX_LENGTH - len(suffix)) + suffix


def _without_middle(text: str, length: int) -> str:
    # Long names tend to differ at the end: ..._as_csv, ..._as_pdf.
    tail = length // 2
    return text if len(text) <= length else f"{text[: length - tail - 1]}_{text[-tail:]}"
