"""JSON and JSON Lines."""

import json
import re
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.schema.values import JSON_STRING, strict_json
from skillpick.skills.files.document import Document, WrittenFloat, mappings

_COMPLAINT = re.compile(r"(?P<cause>.*) at line (?P<line>\d+) column (?P<column>\d+)", re.DOTALL)
_VERSION_AS_A_NUMBER = re.compile(r'"version"\s*:\s*\d+\.\d+0\b')
_COMMENT = re.compile(rf"{JSON_STRING.pattern}|(//[^\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{JSON_STRING.pattern}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_PLAINER = {
    "expected value": "expected a value (JSON has no comments, code fences, NaN or single quotes)",
    "trailing characters": "more text after the first value (JSON Lines belongs in a .jsonl file, one value a line)",
}


def parse_json(text: str, file: Path) -> Document:
    data = json_value(text, file) if text.strip() else None
    # The n-th brace outside strings opens the n-th mapping.
    lines = enumerate(JSON_STRING.sub("", text).split("\n"), 1)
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


def without_comments(text: str) -> str:
    """Comments and trailing commas become spaces, so that an error's line and column stay right."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda found: re.sub(".", " ", found[1]) if found[1] else found[0], text)
    return text


def json_value(text: str, file: Path, first_line: int = 1) -> Any:
    try:
        data = strict_json(text.encode())
    except ValueError as error:
        found = _COMPLAINT.fullmatch(str(error))
        cause, line, column = found.groups() if found else (str(error), "1", "1")
        place = f"{file}:{first_line + int(line) - 1}"
        raise SkillpickError(f"{place}: not valid JSON at column {column}: {_PLAINER.get(cause, cause)}.") from None
    return json.loads(text, parse_float=WrittenFloat) if _VERSION_AS_A_NUMBER.search(text) else data
