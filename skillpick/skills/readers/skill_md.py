"""SKILL.md, and a plugin's agents and commands. Their front matter is often only nearly YAML."""

import logging
import re
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import EmptyFile, Flawed, read_text
from skillpick.skills.files.yaml_text import parse_yaml
from skillpick.skills.folder import CODEX_POLICY
from skillpick.skills.plugins import KINDS, component_folder, has_manifest

log = logging.getLogger("skillpick")

_FRONT_MATTER = re.compile(r"(\s*---[ \t]*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_ENTRY = re.compile(
    r"^(?P<head>description:[ \t]*\n[ \t]+|[\w-]+:[ \t]+)(?P<value>[^\s#].*(?:\n+[ \t]+\S.*)*)", re.MULTILINE
)
_PLAIN_PROSE = re.compile(r"description:\s+[^\s\"'|>]|when_to_use:\s+[^\s\"'|>\[]")
_LIST = re.compile(r"(?:examples|scenarios|constraints|when_to_use|tags|aliases):\s+\[.*\]\s*", re.DOTALL)
_CLOSERS = {'"': '"', "'": "'", "[": "]", "{": "}"}


def read_skill_md(file: Path) -> dict[str, Any]:
    if not (text := read_text(file)).strip():
        raise EmptyFile(file)
    found = _FRONT_MATTER.match(text)
    if not found:
        raise SkillpickError(f'{file}:1: no front matter. Expected "name:" and "description:" between two --- lines.')
    fields = _parse(found[1], file)
    if not isinstance(fields, dict) or not fields.get("description"):
        raise SkillpickError(f'{file}:1: the front matter needs a "description:" that says when to use the skill.')
    fields = {"name": file.parent.resolve().name} | _fields(fields, text[found.end() :], file)
    return fields | _policy(file.parent)


def read_component(file: Path) -> dict[str, Any] | None:
    """An agent or a command, or None for other Markdown, such as a README."""
    folder = component_folder(file) or file.absolute().parent
    kind, text = KINDS.get(folder.name, "command"), read_text(file)
    found = _FRONT_MATTER.match(text)
    fields, body = (_parse(found[1], file), text[found.end() :]) if found else ({}, text)
    fields = fields if isinstance(fields, dict) else {}
    if file.stem.upper() in ("README", "AGENTS", "CLAUDE"):
        return None
    # Claude Code needs no description for a command, and takes its first paragraph.
    if not fields.get("description") and kind == "command" and _is_loaded_from(folder.parent):
        fields["description"] = body.strip().partition("\n\n")[0].lstrip("# ")
    if not fields.get("description"):
        return None
    fields = _fields(fields, body, file)
    name = fields.get("name") if kind == "agent" else None
    return fields | {"name": name or ":".join(file.absolute().relative_to(folder).with_suffix("").parts), "kind": kind}


def is_described(file: Path) -> bool:
    """Whether a Markdown file begins as a skill does."""
    found = _FRONT_MATTER.match(read_text(file))
    return bool(found and "\ndescription:" in found[1])


def _is_loaded_from(folder: Path) -> bool:
    return folder.name == ".claude" or has_manifest(folder)


def _policy(folder: Path) -> dict[str, Any]:
    """Codex keeps beside the SKILL.md whether its model may choose the skill."""
    if not (file := folder / CODEX_POLICY).is_file() or "allow_implicit_invocation" not in (text := read_text(file)):
        return {}
    try:
        data = parse_yaml(text, file).data
    except Flawed as flawed:  # A slip in one of its other fields is not our concern.
        data = flawed.document.data
    match data:
        case {"policy": {"allow_implicit_invocation": allowed}} if str(allowed).lower() in ("false", "no"):
            return {"user_only": True}
    return {}


def _fields(fields: dict[str, Any], body: str, file: Path) -> dict[str, Any]:
    if not fields.get("name"):
        fields.pop("name", None)
    if isinstance(fields["description"], str):
        fields["description"] = fields["description"].strip()
    if "when_to_use" in fields:
        fields["scenarios"] = [*_items(fields.get("scenarios")), *_items(fields.pop("when_to_use"))]
    for key in (key for key in fields if " " in key):
        log.warning('%s:1: "%.40s:" is read as a field. If it continues the line above, indent it.', file, key)
    # In this format the key lists software to install, not other skills.
    if "dependencies" in fields:
        fields["packages"] = fields.pop("dependencies")
    return fields | {"body": body.strip()}


def with_instructions(fields: dict[str, Any], file: Path) -> dict[str, Any]:
    """A skill.yaml's fields, with the description and body of the SKILL.md beside it where they have none."""
    text = read_text(file)
    found = _FRONT_MATTER.match(text)
    wanted = [key for key in ("description", "disable-model-invocation") if found and key in found[1]]
    wanted = [key for key in wanted if not fields.get(key)]
    if found and wanted and isinstance(front_matter := _parse(found[1], file), dict):
        fields = fields | {key: front_matter.get(key) for key in wanted}
    return _policy(file.parent) | fields | {"body": fields.get("body") or text[found.end() if found else 0 :].strip()}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _parse(front_matter: str, file: Path) -> Any:
    if "#" in front_matter:
        front_matter = _ENTRY.sub(_keep_hash, front_matter)
    try:
        return parse_yaml(front_matter, file).data
    except SkillpickError:
        return parse_yaml(_ENTRY.sub(lambda entry: _repair(entry, file), front_matter), file).data


def _keep_hash(entry: re.Match[str]) -> str:
    """YAML would cut "Fixes issue #12" short without a word."""
    return _quoted(entry) if _PLAIN_PROSE.match(entry[0]) else entry[0]


def _repair(entry: re.Match[str], file: Path) -> str:
    """A value that YAML refuses, such as "Covers: sizes" or "[a] [b]", was meant as text, unless it was cut off."""
    first, rest = entry["value"][0], entry["value"][1:]
    if first in "|>&" or _LIST.fullmatch(entry[0]) or (first in _CLOSERS and _CLOSERS[first] not in rest):
        return entry[0]
    try:
        parse_yaml(entry[0], file)
    except SkillpickError:
        return _quoted(entry)
    return entry[0]


def _quoted(entry: re.Match[str]) -> str:
    return "{}'{}'".format(entry["head"], entry["value"].rstrip().replace("'", "''"))
