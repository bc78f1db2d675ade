"""A skill as the store holds it."""

import json
from pathlib import Path
from typing import Any

from skillpick.index.cache import fingerprint
from skillpick.skills.skill import Origin, Skill
from skillpick.store.changes import Version

PUBLISHED = Origin("published", place="published")
"""Of a skill that no file defines."""


def definition(skill: Skill) -> dict[str, Any]:
    """The fields that it sets, as JSON, which has neither YAML's dates nor its infinities."""
    fields = skill.model_dump(exclude_defaults=True) | {"name": skill.bare_name}
    plain: dict[str, Any] = json.loads(json.dumps(fields, default=str, skipkeys=True), parse_constant=str)
    return plain


def etag(skill: Skill | None) -> str | None:
    """A fingerprint of the definition."""
    return fingerprint(json.dumps(definition(skill)))[:16] if skill else None


def content(skill: Skill) -> dict[str, Any]:
    file = skill.origin.file
    return {"source": skill.origin.source, "file": file and file.as_posix(), "definition": definition(skill)}


def file_name(content: dict[str, Any]) -> str:
    """Without its folder, whose spelling depends on the working folder."""
    return str(content["file"]).rpartition("/")[2]


def skill_of(version: Version) -> Skill:
    source, file, fields = (version.content[key] for key in ("source", "file", "definition"))
    full_name = None if version.name == f"{source}/{fields['name']}" else version.name
    return Skill.from_fields(fields, Origin(source, file and Path(file), version.name, full_name=full_name))


def redefined(version: Version, fields: dict[str, Any]) -> Version:
    """With a merged definition, checked and put in the usual order."""
    merged = version._replace(content=version.content | {"definition": fields})
    return merged._replace(content=content(skill_of(merged)))
