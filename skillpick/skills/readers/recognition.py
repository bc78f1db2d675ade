"""Telling skills from other data, and noticing what was meant as a skill, or as one of its fields, but is not read."""

import re
from collections.abc import Iterator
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
_REQUEST_TITLES = frozenset({"request", "query", "prompt", "question", "utterance"})
_SENTENCE = re.compile(r"\w \S{1,30} \w|[\u3040-\u9fff]{4}")
_NAME = re.compile(r"[^\W\d][\w./-]*")
_BARE_HEADINGS = [{key: None} for key in LISTS]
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


def describes_things(data: Any) -> bool:
    """Whether data that is not read as skills still gives names with descriptions, and is no case file."""
    entries = list(_entries(data))
    if any(map(_is_a_case, entries)):
        return False
    return any(map(_is_described, entries)) or any(map(_is_a_tool, mappings(data))) or data in _BARE_HEADINGS


def has_titles_of_skills(data: Any) -> bool:
    """Whether a table has titles such as "Tool" and "Description"."""
    return any(any(map(_SKILL_TITLE.fullmatch, row)) and _has_description(row) and not _is_a_case(row) for row in data)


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


def _entries(data: Any) -> Iterator[dict[str, Any]]:
    """The items of a list, of the lists in a mapping, or of a mapping from names, as in `book: Book a room`."""
    if isinstance(data, list):
        yield from (each for each in data if isinstance(each, dict))
    elif isinstance(data, dict):
        if any(key == "name" or _SKILL_TITLE.fullmatch(key) for key in data):
            yield data
        elif all(isinstance(each, dict) or _is_a_sentence(each) for each in data.values()):
            yield from (
                {name: None} | (each if isinstance(each, dict) else {each: None}) for name, each in data.items()
            )
        for key, value in data.items():
            if isinstance(value, list) or nearest(key[:_LONGEST_TITLE], frozenset(LISTS)):
                yield from _entries(value)


def _is_described(entry: dict[str, Any]) -> bool:
    """It has a description's title, or begins with a name and a sentence. A row without a header has only keys."""
    cells = list(entry.values() if any(entry.values()) else entry)
    return len(cells) > 1 and (
        _has_description(entry) or (bool(_NAME.fullmatch(str(cells[0]))) and _is_a_sentence(cells[1]))
    )


def _has_description(entry: dict[str, Any]) -> bool:
    titles = (key for key, value in entry.items() if len(key) < _LONGEST_TITLE and not isinstance(value, dict))
    return any(map(_DESCRIPTION_TITLE.search, titles))


def _is_a_sentence(value: object) -> bool:
    return isinstance(value, str) and bool(_SENTENCE.search(value))


def _is_a_case(entry: dict[str, Any]) -> bool:
    """Under "Tool, Description, Prompt", the prompt is a skill's example."""
    titles = [title.casefold() for title in entry]
    is_titled_as_a_skill = (
        titles and (titles[0] == "name" or _SKILL_TITLE.fullmatch(titles[0])) and _has_description(entry)
    )
    return "expected" in titles or not (is_titled_as_a_skill or _REQUEST_TITLES.isdisjoint(titles))


def _is_a_tool(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("name"), str) and not fields.keys().isdisjoint({"input_schema", "inputSchema"})
