"""JSON and JSON Lines."""

import json
import re
from math import isinf
from pathlib import Path
from typing import Any

import jiter

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import Document, WrittenFloat, mappings

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"')
_COMPLAINT = re.compile(r"(?P<cause>.*) at line (?P<line>\d+) column (?P<column>\d+)", re.DOTALL)
_STRING_OR_NUMBER = re.compile(rf"{_STRING.pattern}|\d++(?P<fraction>[.eE][-+.eE\d]*)?")
_SHAPE = bytes.maketrans(b"123456789E", b"000000000e")
_VERSION_AS_A_NUMBER = re.compile(r'"version"\s*:\s*\d+\.\d+0\b')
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
        data = jiter.from_json(text, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        too_deep = "nested deeper than the limit of 200 levels"
        raise ValueError(str(error).replace("recursion limit exceeded", too_deep)) from None
    shape = text.translate(_SHAPE, delete=b"+")
    if b"0e000" in shape or b"0" * 200 in shape:
        _refuse_infinity(text.decode())
    return data


def _refuse_infinity(text: str) -> None:
    """jiter reads 1e999 as infinity, which JSON cannot hold."""
    for found in _STRING_OR_NUMBER.finditer(text):
        if found["fraction"] and isinf(float(found[0])):
            line, column = text.count("\n", 0, found.start()) + 1, found.start() - text.rfind("\n", 0, found.start())
            raise ValueError(f"the number {found[0]:.30} is too large at line {line} column {column}")


def json_value(text: str, file: Path, first_line: int = 1) -> Any:
    try:
        data = strict_json(text.encode())
    except ValueError as error:
        found = _COMPLAINT.fullmatch(str(error))
        cause, line, column = found.groups() if found else (str(error), "1", "1")
        place = f"{file}:{first_line + int(line) - 1}"
        raise SkillpickError(f"{place}: not valid JSON at column {column}: {_PLAINER.get(cause, cause)}.") from None
    return json.loads(text, parse_float=WrittenFloat) if _VERSION_AS_A_NUMBER.search(text) else data
