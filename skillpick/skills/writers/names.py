"""Which tool names are legal, and what stands in for a name that is not."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count

MAX_LENGTH = 64

# Anthropic, Gemini and MCP allow a little more, but gateways and MCP hosts hand names on to platforms that do not.
PORTABLE = re.compile(rf"[A-Za-z0-9_-]{{1,{MAX_LENGTH}}}")
NO_LEADING_DIGIT = re.compile(rf"(?=[A-Za-z_]){PORTABLE.pattern}")
WORDS = re.compile(r"[\w./-]+( [\w./-]+)*")


def stand_ins(names: Collection[str]) -> dict[str, str]:
    """For each name that some platform refuses, one that all accept and that no other skill answers to."""
    spellings = {name: _spell(name) for name in sorted(names) if not _legal_everywhere(name)}
    claims = Counter(spellings.values())
    taken = {*names, *claims}
    for name, spelling in spellings.items():
        # Nobody keeps a contested spelling: a call from an older catalogue must fail, not reach another skill.
        if claims[spelling] > 1 or spelling in names or not _legal_everywhere(spelling) or not name.isascii():
            spellings[name] = next(marked for marked in _marked(spelling, name) if marked not in taken)
            taken.add(spellings[name])
    return spellings


def _legal_everywhere(name: str) -> bool:
    return NO_LEADING_DIGIT.fullmatch(name) is not None


def _spell(name: str) -> str:
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    spelling = re.sub(r"[^\w-]+", "_", unaccented.replace("/", "__")) or "x"
    return spelling if _legal_everywhere(spelling[0]) else f"_{spelling}"


def _marked(spelling: str, name: str) -> Iterator[str]:
    for attempt in count():
        mark = "_" + hashlib.sha256(f"{attempt}:{name}".encode()).hexdigest()[:6]
        yield _without_middle(spelling, MAX_LENGTH - len(mark)) + mark


def _without_middle(text: str, length: int) -> str:
    # Long names tend to differ at the end: ..._as_csv, ..._as_pdf.
    tail = length // 2
    return text if len(text) <= length else f"{text[: length - tail - 1]}_{text[-tail:]}"
