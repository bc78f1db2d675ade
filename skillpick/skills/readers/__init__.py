"""Skills from a file or from Python objects. Each module here turns one format into a skill's fields."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.skills.fields import near_misses
from skillpick.skills.files import read_document
from skillpick.skills.files.document import Document, WrongKindOfFile
from skillpick.skills.files.table import Columns
from skillpick.skills.names import refuse_repeats
from skillpick.skills.readers.openapi import is_openapi, operations
from skillpick.skills.readers.skill_yaml import with_schemas
from skillpick.skills.readers.tools import tool_entries, tool_fields
from skillpick.skills.skill import FIELDS, IN_MEMORY, Origin, Skill

log = logging.getLogger("skillpick")

_COLUMNS = Columns(
    "name",
    FIELDS | {"parameters"},
    names=("dependencies", "tags", "aliases"),
    sentences=("examples", "scenarios", "constraints"),
    json=("input_schema", "output_schema", "parameters"),
)
_EXPECTED = (
    'expected skills that each have a "name" and a "description", '
    "an OpenAI, Anthropic, Gemini, Bedrock or MCP tool list, or an OpenAPI description"
)


def read_file(file: Path, source: str, *, named: bool) -> list[Skill]:
    """The skills of one file. Unless the user `named` it, a file must show more than names to count as skills."""
    if file.suffix.lower() == ".md":
        from skillpick.skills.readers.skill_md import read_skill_md

        return [Skill.from_fields(read_skill_md(file), Origin(source, file, f"{file}:1"))]

    document = read_document(file, _COLUMNS)
    if file.stem.lower() == "skill" and isinstance(document.data, dict) and file.suffix.lower() in (".yaml", ".yml"):
        return _skills([({"name": file.resolve().parent.name} | document.data, f"{file}:1")], source, file)
    found = list(operations(document) if is_openapi(document.data) else _listed(document, named=named))
    return _skills(found, source, file)


def read_objects(objects: Iterable[object]) -> list[Skill]:
    """Skills, functions, and dicts in any shape that a file may have."""
    skills = []
    for each in objects:
        if isinstance(each, Skill):
            skills.append(each.revised(Origin()))
        elif isinstance(each, Mapping):
            document = Document(Path(IN_MEMORY), dict(each), {})
            found = operations(document) if is_openapi(document.data) else _listed(document, named=True)
            skills += _skills(list(found), IN_MEMORY, None)
        elif callable(each):
            skills.append(Skill.from_function(each))
        else:
            raise SkillpickError(f"a source is a path, a Skill, a dict or a function, not {each!r:.60}.")
    return skills


def _listed(document: Document, *, named: bool) -> Iterator[tuple[dict[str, Any], str]]:
    entries = tool_entries(document.data)
    found = [(tool_fields(entry), document.place(entry)) for entry in entries if isinstance(entry, dict)]
    if (entries and not any(_is_skill(fields, named=named) for fields, _ in found)) or document.data is None:
        raise WrongKindOfFile(f"{document.file}: not a catalogue: {_EXPECTED}.")
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise SkillpickError(f'{document.file}: entry {number} should be a skill with a "name", not {entry!r:.60}.')
    yield from found


def _is_skill(fields: dict[str, Any], *, named: bool) -> bool:
    if "mcpServers" in fields or ("request" in fields and "expected" in fields):
        return False
    described = "description" in fields or "input_schema" in fields
    return ("name" in fields or described) if named else (isinstance(fields.get("name"), str) and described)


def _skills(found: list[tuple[dict[str, Any], str]], source: str, file: Path | None) -> list[Skill]:
    skills, slips = [], dict[str, str]()
    for fields, place in found:
        for complaint in near_misses(fields, FIELDS):
            slips.setdefault(complaint, place)
        skills.append(Skill.from_fields(with_schemas(fields, place), Origin(source, file, place)))
    refuse_repeats(skills)
    for complaint, place in slips.items():
        log.warning("%s: %s", place, complaint)
    return skills
