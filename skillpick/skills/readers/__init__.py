"""Skills from a file or from Python objects. Each module here turns one format into a skill's fields."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.skills.code import Code, Folder
from skillpick.skills.fields import near_misses, nearest
from skillpick.skills.files import read_document
from skillpick.skills.files.document import Document, Flawed, WrongKindOfFile
from skillpick.skills.files.table import Columns
from skillpick.skills.names import refuse_repeats
from skillpick.skills.readers.openapi import is_openapi, operations
from skillpick.skills.readers.skill_yaml import with_schemas
from skillpick.skills.readers.tools import declares_tools, tool_entries, tool_fields
from skillpick.skills.skill import FIELDS, IN_MEMORY, Origin, Skill
from skillpick.skills.versions import newest_of_each

log = logging.getLogger("skillpick")

LONGEST_NAME = 1000

_Found = tuple[dict[str, Any], str, Code | None]
"""A skill's fields, their place, and what it runs."""

_COLUMNS = Columns(
    "name",
    FIELDS | {"parameters"},
    names=("dependencies", "tags", "aliases"),
    sentences=("examples", "scenarios", "constraints"),
    json=("input_schema", "output_schema", "parameters"),
)
_SIGNS = frozenset({"name", "description", "input_schema"})
_EXPECTED = (
    'expected skills that each have a "name" and a "description", '
    "an OpenAI, Anthropic, Gemini, Bedrock or MCP tool list, or an OpenAPI description"
)


def read_file(file: Path, source: str, *, named: bool) -> list[Skill]:
    """The skills of one file. Unless the user `named` it, a file must show more than names to count as skills."""
    if file.suffix.lower() == ".md":
        from skillpick.skills.readers.skill_md import read_skill_md

        return [_skill(read_skill_md(file), Origin(source, file, f"{file}:1"))]

    is_a_folders_own = file.name.lower() in ("skill.yaml", "skill.yml")
    try:
        document = read_document(file, _COLUMNS)
    except Flawed as flawed:
        if not (named or is_a_folders_own):
            _definitions(flawed.document, named=False)  # Passes over what is plainly no catalogue.
        raise
    if not is_a_folders_own:
        return _skills(_definitions(document, named=named), source, file)
    if not isinstance(document.data, dict):
        raise SkillpickError(f'{file}:1: expected the fields of one skill, such as "name" and "description".')
    folder = file.parent.resolve()
    code = Folder(folder) if (folder / "core.py").is_file() else None
    return _skills([({"name": folder.name} | document.data, f"{file}:1", code)], source, file)


def read_objects(objects: Iterable[object]) -> list[Skill]:
    """Skills, functions, and dicts in any shape that a file may have."""
    skills = []
    for each in objects:
        if isinstance(each, Skill):
            skills.append(each.revised(Origin(code=each.origin.code, older=each.origin.older)))
        elif isinstance(each, Mapping):
            document = Document(Path(IN_MEMORY), dict(each), {})
            skills += _skills(_definitions(document, named=True), IN_MEMORY, None)
        elif callable(each):
            skills.append(Skill.from_function(each))
        else:
            raise SkillpickError(f"a source is a path, a Skill, a dict or a function, not {each!r:.60}.")
    return skills


def _definitions(document: Document, *, named: bool) -> Iterable[_Found]:
    if is_openapi(document.data):
        return operations(document)
    if named and _lists_servers(document.data):
        raise SkillpickError(
            f"{document.file}: this lists MCP servers, not skills. Give it with --servers to `skillpick mcp`, `serve` "
            "or `run`, or to `skillpick snapshot`, which saves their tools as a source."
        )
    entries = tool_entries(document.data)
    signs_needed = 1 if named or declares_tools(document.data) else 2
    if not any(isinstance(each, dict) and _signs_of_a_skill(tool_fields(each)) >= signs_needed for each in entries):
        if entries:
            raise WrongKindOfFile(f"{document.file}: not a catalogue: {_EXPECTED}.")
        return []
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise SkillpickError(f'{document.file}: entry {number} should be a skill with a "name", not {entry!r:.60}.')
    return ((tool_fields(entry), document.place(entry), None) for entry in entries)


def _lists_servers(data: object) -> bool:
    """VS Code calls them "servers"."""
    return isinstance(data, dict) and ("mcpServers" in data or (data.keys() - {"inputs"}) == {"servers"})


def _signs_of_a_skill(fields: dict[str, Any]) -> int:
    """Misspelt ones count, or a slip would take a file out of the catalogue without a word."""
    is_something_else = "mcpServers" in fields or {"request", "expected"} <= fields.keys()
    signs = {nearest(str(key), _SIGNS) for key in fields} & _SIGNS
    return 0 if is_something_else else len(signs) + ("inputs" in fields)


def _skills(found: Iterable[_Found], source: str, file: Path | None) -> list[Skill]:
    skills, slips = [], dict[str, str]()
    for fields, place, code in found:
        for complaint in near_misses(fields, FIELDS):
            slips.setdefault(complaint, place)
        skills.append(_skill(with_schemas(fields, place), Origin(source, file, place, code=code)))
    skills = newest_of_each(skills)
    refuse_repeats(skills)
    for complaint, place in slips.items():
        log.warning("%s: %s", place, complaint)
    return skills


def _skill(fields: dict[str, Any], origin: Origin) -> Skill:
    skill = Skill.from_fields(fields, origin)
    if len(skill.name) > LONGEST_NAME:
        raise SkillpickError(
            f'{origin.place}: the name "{skill.name:.40}…" is longer than the limit of {LONGEST_NAME:,} characters.'
        )
    return skill
