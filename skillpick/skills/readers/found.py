"""What becomes of a file that a folder holds: it is read, reported, or passed over as something else."""

import logging
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.skills.files import read_document
from skillpick.skills.files.document import Document, Flawed, WrongKindOfFile
from skillpick.skills.files.table import Columns
from skillpick.skills.folder import may_be_a_manifest
from skillpick.skills.readers.openapi import is_openapi
from skillpick.skills.readers.recognition import (
    holds_skills,
    is_like_a_manifest,
    lists_servers,
    may_be_skills,
    was_meant_as_skills,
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
    except Flawed as flawed:
        document, flaw = flawed.document, flawed
    except WrongKindOfFile as error:
        log.warning("Passed over %s", error)
        return None
    except SkillpickError as error:
        if not may_be_a_manifest(file):
            raise
        log.warning("Passed over as another program's manifest: %s", error)
        return None
    data = document.data
    if may_be_a_manifest(file) and is_like_a_manifest(data):
        return None
    # A tag such as !include is read as an empty list, and may stand for skills.
    is_all_tags = (isinstance(data, list) or declares_tools(data)) and not tool_entries(data)
    if is_openapi(data) or holds_skills(data, named=False) or (flaw and is_all_tags):
        if flaw:
            raise flaw
        return document
    pass_over(flaw or not_a_catalogue(document))
    for sheet in document.unread:
        pass_over(sheet)
    return None


def pass_over(unread: Flawed) -> None:
    """Raises it if the data was plainly meant as skills, and warns if it may have been."""
    data = unread.document.data
    if lists_servers(data):
        return
    if was_meant_as_skills(data):
        raise unread
    is_doubtful = may_be_skills(data, is_table=unread.document.is_table)
    log.log(logging.WARNING if is_doubtful else logging.DEBUG, "Passed over %s", unread)


def not_a_catalogue(document: Document) -> Flawed:
    return Flawed(f"{document.file}: not a catalogue: {_EXPECTED}.", document)
