"""The overlay: a team's own changes to skills whose files it does not own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.skills.fields import near_misses
from skillpick.skills.files.document import read_text
from skillpick.skills.files.yaml_text import parse_yaml
from skillpick.skills.names import Names
from skillpick.skills.skill import FIELDS, Skill

_EXPECTED = "expected each skill's name, with the fields to replace indented below it"
_MOST_HINTS = 10
_GUESSES = {"hide": "hidden", "disabled": "hidden", "enabled": "hidden", "pin": "core", "pinned": "core"}
_GUESSES |= {"desc": "description", "parameters": "input_schema", "inputs": "input_schema"}
"""As a user's own fields these would do nothing: a skill that was meant to be gone would stay on offer."""


class _Visibility(BaseModel):
    hidden: bool | None = None


@dataclass
class Overlaid:
    """`stale` maps each entry that matched no skill to a message about it."""

    shown: list[Skill] = field(default_factory=list)
    hidden: list[Skill] = field(default_factory=list)
    stale: dict[str, str] = field(default_factory=dict)


def apply_overlay(file: Path, skills: Sequence[Skill]) -> Overlaid:
    result, names, changed = Overlaid(), Names(skills), list(skills)
    hidden: set[int] = set()
    for name, fields, place in _entries(file):
        if not names.all_called(name):
            hint = names.suggestion(name) if len(result.stale) < _MOST_HINTS else ""
            result.stale[name] = f'{place}: the overlay entry "{name}" matches no skill.{hint}'
            continue
        position = names.position(name, place)
        changed[position] = _changed(changed[position], fields, place)
        if _hides(fields, place):
            hidden.add(position)
    for position, skill in enumerate(changed):
        (result.hidden if position in hidden else result.shown).append(skill)
    return result


def _entries(file: Path) -> Iterator[tuple[str, dict[str, Any], str]]:
    document = parse_yaml(read_text(file), file)
    entries = document.data or {}
    if not isinstance(entries, dict):
        raise SkillpickError(f"{file}:1: not an overlay: {_EXPECTED}.")
    for name, fields in entries.items():
        if not isinstance(fields, dict | None):
            raise SkillpickError(f'{file}: "{name}": {_EXPECTED}, not {fields!r:.60}.')
        given = {key: value for key, value in (fields or {}).items() if value is not None}
        yield name, given, document.place(fields)


def _changed(skill: Skill, fields: dict[str, Any], place: str) -> Skill:
    for complaint in near_misses(fields, FIELDS | {"hidden"}):
        raise SkillpickError(f"{place}: {complaint}")
    for guess in sorted(fields.keys() & _GUESSES):
        raise SkillpickError(f'{place}: there is no field "{guess}". Did you mean "{_GUESSES[guess]}"?')
    if fields.get("name", skill.name) != skill.name:
        raise SkillpickError(f'{place}: an overlay cannot rename "{skill.name}". Give it "aliases" instead.')
    own = {key: value for key, value in fields.items() if key != "hidden"}
    changed = Skill.from_fields(dict(skill) | own, skill.origin._replace(place=place))
    # What can still go wrong is a dependency, and its message should lead to where that was written.
    return changed if "dependencies" in fields else changed.revised(skill.origin)


def _hides(fields: dict[str, Any], place: str) -> bool:
    try:
        return bool(_Visibility.model_validate(fields).hidden)
    except ValidationError as error:
        raise SkillpickError(f"{place}: {explain(error)}") from None
