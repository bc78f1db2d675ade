"""Where a tool list that is deployed somewhere no longer matches the catalogue."""

from collections.abc import Iterator
from typing import NamedTuple

from skillpick.errors import SkillpickError
from skillpick.schema.differences import differences
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.readers.tools import tool_entries, tool_fields
from skillpick.skills.skill import Skill
from skillpick.skills.writers import Toolbox
from skillpick.skills.writers.descriptions import describe
from skillpick.skills.writers.platforms import PLATFORMS


class Drift(NamedTuple):
    skill: str
    breaking: bool
    """Whether a call that follows the deployed list can fail."""
    message: str


def drift(deployed: Catalogue, catalogue: Catalogue, *, partial: bool = False) -> list[Drift]:
    """The differences, less those that `export` itself makes. A `partial` list may leave skills out."""
    toolbox, found, seen = Toolbox(catalogue.skills), [], set()
    for tool in deployed:
        try:
            skill = catalogue[tool.name] if tool.name in catalogue else toolbox.skill(tool.name)
        except SkillpickError:
            found.append(Drift(tool.name, True, "it is deployed, but is not in the catalogue"))
        else:
            seen.add(skill.name)
            found += _drift_of(tool, skill, toolbox)
    if not partial:
        found += [Drift(skill.name, False, "it is not deployed") for skill in catalogue if skill.name not in seen]
    return found


def _drift_of(tool: Skill, skill: Skill, toolbox: Toolbox) -> Iterator[Drift]:
    if tool.version and tool.version != skill.version:
        yield Drift(skill.name, False, f"version {tool.version} is deployed, and the catalogue has {skill.version}")
    text = tool.description.strip()
    if text not in (skill.description.strip(), describe(skill, None), describe(skill, len(text) or None)):
        yield Drift(skill.name, False, "its description has changed")
    found = differences(tool.input_schema, skill.input_schema, "input")
    for platform in PLATFORMS if found else ():
        for written in filter(lambda each: isinstance(each, dict), tool_entries(toolbox.write([skill], platform))):
            exported = tool_fields(written).get("input_schema")
            found = min(found, differences(tool.input_schema, exported, "input"), key=len)
    if tool.output_schema:
        found += differences(tool.output_schema, skill.output_schema, "output")
    yield from (Drift(skill.name, *each) for each in found)
