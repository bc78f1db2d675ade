"""Skills from a file or from Python objects. Each module here turns one format into a skill's fields."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.skills.code import Code, Folder
from skillpick.skills.files import read_document
from skillpick.skills.files.document import Document
from skillpick.skills.files.table import Columns
from skillpick.skills.folder import SKILL_MD, SKILL_YAML, skill_file
from skillpick.skills.names import refuse_repeats
from skillpick.skills.plugins import component_folder
from skillpick.skills.readers.found import not_a_catalogue, pass_over_sheet, read_if_skills, refuse_postman
from skillpick.skills.readers.frameworks import framework_tools
from skillpick.skills.readers.openapi import is_openapi, operations
from skillpick.skills.readers.rasa import intents, is_rasa
from skillpick.skills.readers.recognition import holds_skills, lists_servers, unread_fields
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
    verbatim=("version",),
    fewest_in_a_sheet=2,
)


def read_file(file: Path, source: str, *, named: bool) -> list[Skill]:
    """The skills of one file. Unless the user `named` it, a file that holds something else has none."""
    if file.suffix.lower() == ".md":
        from skillpick.skills.readers.skill_md import read_component, read_skill_md

        is_component = file.name.lower() not in SKILL_MD and (not named or component_folder(file))
        if not (named or is_component) and skill_file(file.parent, SKILL_YAML):
            return []
        fields = read_component(file) if is_component else None
        if is_component and not (fields or named):
            return []
        fields = fields or read_skill_md(file)
        _warn_of(dict.fromkeys(unread_fields(fields), f"{file}:1"))
        return [_skill(fields, Origin(source, file, f"{file}:1"))]
    if file.name.lower() in SKILL_YAML:
        return _skills([_skill_of_a_folder(file)], source, file)

    document = read_document(file, _COLUMNS, may_be_empty=False) if named else read_if_skills(file, _COLUMNS)
    if document is None:
        return []
    for sheet in document.unread:
        pass_over_sheet(sheet)
    return _skills(_definitions(document), source, file)


def _skill_of_a_folder(file: Path) -> _Found:
    fields = read_document(file, _COLUMNS, may_be_empty=False).data
    if not isinstance(fields, dict) or (declares_tools(fields) and fields.keys().isdisjoint({"name", "description"})):
        raise SkillpickError(
            f'{file}:1: expected the fields of one skill, such as "name" and "description". '
            "A list of skills belongs in a file of another name, such as skills.yaml."
        )
    folder = file.parent.resolve()
    fields = tool_fields({"name": folder.name} | fields)
    if instructions := skill_file(file.parent, SKILL_MD):
        from skillpick.skills.readers.skill_md import with_instructions

        fields = with_instructions(fields, instructions)
    return fields, f"{file}:1", Folder(folder) if (folder / "core.py").is_file() else None


def read_tools(tools: list[dict[str, Any]], source: str, file: Path) -> list[Skill]:
    """The skills of an MCP server's list, as they would be read from that file."""
    return _skills(_definitions(Document(Path("tools/list"), {"tools": tools}, {})), source, file)


def read_objects(objects: Iterable[object]) -> list[Skill]:
    """Skills, functions, frameworks' tools, and dicts in any shape that a file may have."""
    skills = []
    for each in objects:
        if isinstance(each, Skill):
            skills.append(each.revised(Origin(code=each.origin.code, older=each.origin.older)))
        elif isinstance(each, Mapping):
            document = Document(Path(IN_MEMORY), dict(each), {})
            skills += _skills(_definitions(document), IN_MEMORY, None)
        elif (tools := framework_tools(each)) is not None:
            skills += read_objects(tools)
        elif callable(each):
            skills.append(Skill.from_function(each))
        else:
            raise SkillpickError(f"a source is a path, a Skill, a dict, a function or a tool, not {each!r:.60}.")
    return skills


def _definitions(document: Document) -> Iterable[_Found]:
    if is_openapi(document.data):
        return operations(document)
    if is_rasa(document.data):
        return intents(document)
    refuse_postman(document)
    if lists_servers(document.data) and not declares_tools(document.data):
        raise SkillpickError(
            f"{document.file}: this lists MCP servers, not skills. Give it with --servers to `skillpick mcp`, `serve` "
            "or `run`, or to `skillpick snapshot`, which saves their tools as a source."
        )
    entries = tool_entries(document.data)
    if entries and not holds_skills(document.data, named=True):
        raise not_a_catalogue(document)
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise SkillpickError(f'{document.file}: entry {number} should be a skill with a "name", not {entry!r:.60}.')
    return ((tool_fields(entry), document.place(entry), None) for entry in entries)


def _skills(found: Iterable[_Found], source: str, file: Path | None) -> list[Skill]:
    skills, slips = [], dict[str, str]()
    for fields, place, code in found:
        for complaint in unread_fields(fields):
            slips.setdefault(complaint, place)
        skills.append(_skill(with_schemas(fields, place), Origin(source, file, place, code=code)))
    skills = newest_of_each(skills)
    refuse_repeats(skills)
    _warn_of(slips)
    return skills


def _warn_of(slips: dict[str, str]) -> None:
    for complaint, place in slips.items():
        log.warning("%s: %s", place, complaint)


def _skill(fields: dict[str, Any], origin: Origin) -> Skill:
    skill = Skill.from_fields(fields, origin)
    if len(skill.name) > LONGEST_NAME:
        raise SkillpickError(
            f'{origin.place}: the name "{skill.name:.40}…" is longer than the limit of {LONGEST_NAME:,} characters.'
        )
    return skill
