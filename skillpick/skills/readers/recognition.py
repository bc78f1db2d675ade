"""Telling skills from other data, and noticing what was meant as a skill, or as one of its fields, but is not read."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from skillpick.skills.fields import near_misses, nearest
from skillpick.skills.files.document import mappings
from skillpick.skills.readers.openapi import is_openapi
from skillpick.skills.readers.tools import LISTS, declares_tools, tool_entries, tool_fields
from skillpick.skills.skill import FIELDS

_SIGNS = frozenset({"name", "description", "input_schema"})
_SIGNS_BESIDE_A_NAME = frozenset({"examples", "scenarios"})
_SKILL_TITLE = re.compile(r"(?i)(skill|tool|function|intent)[ _-]?(name|id)?|(技能|工具|函数|意图)(名称?)?")
_DESCRIPTION_TITLE = re.compile(r"(?i)descri|\bdesc\b|summary|purpose|what it does|描述|说明")
_EXAMPLES_TITLE = re.compile(r"(?i)^examples?[ _-]*(\(?\d|request|quer|prompt|utter|phrase)|^utterances$|^示例")
_CASE_TITLES = frozenset({"request", "expected", "query", "prompt", "question", "utterance"})
_SENTENCE = re.compile(r"\w \S{1,30} \w|[\u3040-\u9fff]{4}")
_LONGEST_TITLE = 40


def holds_skills(data: Any, *, named: bool) -> bool:
    """Unless the user `named` its file, data must show more than names."""
    needed = 1 if named or declares_tools(data) else 2
    return any(isinstance(each, dict) and _signs(tool_fields(each)) >= needed for each in tool_entries(data))


def lists_servers(data: object) -> bool:
    """VS Code calls them "servers"."""
    return isinstance(data, dict) and ("mcpServers" in data or (data.keys() - {"inputs"}) == {"servers"})


def is_like_a_manifest(data: Any) -> bool:
    """A manifest has a name and a description too, and may list tools, but beside other fields."""
    if not isinstance(data, dict) or is_openapi(data):
        return False
    return not data.keys() <= set(LISTS) and data.keys().isdisjoint({"examples", "input_schema"})


def was_meant_as_skills(data: Any) -> bool:
    """For data that is not read as skills: whether it speaks of skills or tools, and describes them."""
    if data in ({key: None} for key in LISTS):
        return True
    for key, value in data.items() if isinstance(data, dict) else ():
        if nearest(key[:_LONGEST_TITLE], frozenset({"skills", "tools"})) and any(map(_describes, mappings(value))):
            return True
    entries = [entry for entry in tool_entries(data) if isinstance(entry, dict)]
    if any(map(_is_a_case, entries)):
        return False
    return any(map(_is_a_skill_by_other_titles, entries)) or any(map(_is_a_tool, mappings(data)))


def may_be_skills(data: Any, *, is_table: bool) -> bool:
    """For data that is not read as skills: whether it lists things with a sentence about each, and is no case file."""
    lists = data.values() if isinstance(data, dict) else [data]
    rows = [row for each in lists if isinstance(each, list) for row in each[:20] if isinstance(row, dict)]
    if any(map(_is_a_case, rows)):
        return False
    cells = (cell for row in rows if is_table and len(row) > 1 for cell in (*row, *row.values()))
    return any(map(_describes, rows)) or any(isinstance(cell, str) and _SENTENCE.search(cell) for cell in cells)


def unread_fields(fields: dict[str, Any]) -> Iterator[str]:
    """A complaint for each field of the user's own that was probably meant as one of ours."""
    if fields.keys() <= FIELDS:
        return
    yield from near_misses(fields, FIELDS)
    for key, value in fields.items():
        if value and key not in FIELDS and (meant := _meant(str(key)[:_LONGEST_TITLE])) and not fields.get(meant):
            yield f'"{key!s:.40}" is not read as "{meant}". Rename it if it should be.'


@lru_cache(maxsize=1024)
def _meant(key: str) -> str | None:
    if nearest(key, FIELDS):
        return None
    if key == "parameters":
        return "input_schema"
    return "description" if _DESCRIPTION_TITLE.search(key) else "examples" if _EXAMPLES_TITLE.search(key) else None


def _signs(fields: dict[str, Any]) -> int:
    """Misspelt ones count, or a slip would take a file out of the catalogue without a word."""
    if "mcpServers" in fields or {"request", "expected"} <= fields.keys():
        return 0
    signs = {nearest(str(key), _SIGNS) for key in fields} & _SIGNS
    return len(signs) + ("inputs" in fields or ("name" in signs and not _SIGNS_BESIDE_A_NAME.isdisjoint(fields)))


def _describes(fields: dict[str, Any]) -> bool:
    return any(len(key) < _LONGEST_TITLE and _DESCRIPTION_TITLE.search(key) for key in fields)


def _is_a_case(fields: Iterable[str]) -> bool:
    return not _CASE_TITLES.isdisjoint(map(str.casefold, fields))


def _is_a_skill_by_other_titles(fields: dict[str, Any]) -> bool:
    return any(map(_SKILL_TITLE.fullmatch, fields)) and _describes(fields)


def _is_a_tool(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("name"), str) and not fields.keys().isdisjoint({"input_schema", "inputSchema"})
