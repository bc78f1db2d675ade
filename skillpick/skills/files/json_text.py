"""JSON and JSON Lines."""

import re
from pathlib import Path
from typing import Any

import jiter

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import Document, mappings

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"')
_COMPLAINT = re.compile(r"(?P<cause>.*) at line (?P<line>\d+) column (?P<column>\d+)", re.DOTALL)
_PLAINER = {
    "expected value": "expected a value (JSON has no comments, code fences, NaN or single quotes)",
    "trailing characters": "more text after the first value (JSON Lines belongs in a .jsonl file, one value a line)",
}


def parse_json(text: str, file: Path) -> Document:
    data = json_value(text, file) if text.strip() else None
    # The n-th brace outside strings opens the n-th mapping.
    lines = enumerate(_STRING.sub("", text).split("\n"), 1)
    openings = (number for number, line in lines for _ in range(line.count("{")))
    return Document(file, data, dict(zip(map(id, mappings(data)), openings, strict=True)))


def parse_json_lines(text: str, file: Path) -> Document:
    rows: list[Any] = []
    lines = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("{"):
            rows.append(row := json_value(line, file, number))
            lines[id(row)] = number
        elif line:
            hint = " A JSON array belongs in a .json file." if line.startswith("[") else ""
            raise SkillpickError(f"{file}:{number}: expected one JSON object a line, not {line[:30]!r}.{hint}")
    return Document(file, rows, lines)


def strict_json(text: bytes) -> Any:
    """Unlike the json module, it raises ValueError on repeated keys, NaN, half a surrogate pair and endless nesting."""
    try:
        return jiter.from_json(text, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        too_deep = "nested deeper than the limit of 200 levels"
        raise ValueError(str(error).replace("recursion limit exceeded", too_deep)) from None


def json_value(text: str, file: Path, first_line: int = 1) -> Any:
    try:
        return strict_json(text.encode())
    except ValueError as error:
        found = _COMPLAINT.fullmatch(str(error))
        cause, line, column = found.groups() if found else (str(error), "1", "1")
        place = f"{file}:{first_line + int(line) - 1}"
        raise SkillpickError(f"{place}: not valid JSON at column {column}: {_PLAINER.get(cause, cause)}.") from None
