"""What becomes of a file that a folder holds: it is read, reported, or passed over as something else."""

import logging
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.skills.files import read_document
from skillpick.skills.files.document import Document, EmptyFile, Flawed, WrongKindOfFile
from skillpick.skills.files.table import Columns
from skillpick.skills.folder import may_be_a_manifest
from skillpick.skills.readers.openapi import is_openapi
from skillpick.skills.readers.rasa import is_beside_rasas_nlu, is_rasa
from skillpick.skills.readers.recognition import (
    describes_things,
    has_titles_of_skills,
    holds_skills,
    is_like_a_manifest,
    lists_servers,
)
from skillpick.skills.readers.tools import declares_tools, tool_entries

log = logging.getLogger("skillpick")

_EXPECTED = (
    'expected skills that each have a "name" and a "description", '
    "an OpenAI, Anthropic, Gemini, Bedrock or MCP tool list, or an OpenAPI description"
)


def read_if_skills(file: Path, columns: Columns) -> Document | None:
    """None if the file belongs to something else, even if it has a flaw that we would refuse."""
    flaw = None
    try:
        document = read_document(file, columns, may_be_empty=False)
        refuse_postman(document)
    except Flawed as flawed:
        document, flaw = flawed.document, flawed
    except WrongKindOfFile as error:
        log.warning("Passed over %s", error)
        return None
    except SkillpickError as error:
        if _is_text(file):
            return None
        if not may_be_a_manifest(file):
            raise
        log.warning("Passed over as another program's manifest: %s", error)
        return None
    data = document.data
    if is_rasa(data):
        if file.parent.name == "tests" or file.name.startswith("test_"):  # What Rasa is tested on is not to learn from.
            return None
    elif is_beside_rasas_nlu(data) or (is_like_a_manifest(data) and may_be_a_manifest(file)):
        return None
    # A tag such as !include is read as an empty list, and may stand for skills.
    is_all_tags = (isinstance(data, list) or declares_tools(data)) and not tool_entries(data)
    if is_openapi(data) or is_rasa(data) or holds_skills(data, named=False) or (flaw and is_all_tags):
        if flaw:
            raise flaw
        return document
    is_prose = _is_text(file) and not has_titles_of_skills(data)
    for unread in () if is_prose or lists_servers(data) else (flaw or not_a_catalogue(document), *document.unread):
        if describes_things(unread.document.data):
            raise EmptyFile(file, f"{unread} If it holds something else, move it out of the folder.")
    log.debug("Passed over %s", file)
    return None


def refuse_postman(document: Document) -> None:
    """Its requests have samples where a skill needs a schema, and a converter infers one."""
    match document.data:
        case {"info": dict(), "item": list()} | {"collection": {"info": dict(), "item": list()}}:
            raise WrongKindOfFile(
                f"{document.file}: this is a Postman collection. Convert it to OpenAPI, and name the result as a "
                "source: npx postman-to-openapi COLLECTION -f openapi.yaml"
            )


def pass_over_sheet(sheet: Flawed) -> None:
    """Beside the sheets of skills, one that describes other things is most often a page of notes."""
    if has_titles_of_skills(sheet.document.data):
        raise sheet
    if describes_things(sheet.document.data):
        log.warning("Passed over %s", sheet)


def _is_text(file: Path) -> bool:
    """A .txt file is seldom a table, so it counts only if it has a header."""
    return file.suffix.lower() == ".txt"


def not_a_catalogue(document: Document) -> Flawed:
    return Flawed(f"{document.file}: not a catalogue: {_EXPECTED}.", document)
