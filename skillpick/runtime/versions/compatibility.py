"""Which changes to a catalogue break its callers, and whether a new major version says so."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from skillpick.schema.differences import differences
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill
from skillpick.skills.versions import version_of


@dataclass(frozen=True)
class SchemaChange:
    skill: str
    before: str | None
    after: str | None
    breaking: list[str]
    compatible: list[str]
    dependants: list[str]
    """The skills that depend on it, directly or not."""
    refused: bool
    """Whether it breaks callers within one major version. Breaks in a skill without a version are only reported."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"message": str(self)}

    def __str__(self) -> str:
        before, after = self.before or "no version", self.after or "no version"
        versions = f" ({before} to {after})" if self.before or self.after else ""
        if not self.breaking:
            return f'"{self.skill}"{versions} stays compatible: {"; ".join(self.compatible)}.'
        said = f'"{self.skill}"{versions} breaks its callers: {"; ".join(self.breaking)}.'
        if self.dependants:
            said += f" Its dependants: {', '.join(self.dependants)}."
        return f"{said} Give it a new major version." if self.refused else said


def schema_changes(before: Catalogue, after: Catalogue) -> list[SchemaChange]:
    """The changes to the schemas of the skills that both catalogues have."""
    by_full_name, by_name = ({getattr(skill, key): skill for skill in before} for key in ("full_name", "name"))
    pairs = ((by_full_name.get(skill.full_name) or by_name.get(skill.name), skill) for skill in after)
    return [change for earlier, skill in pairs if earlier for change in changes_between(earlier, skill, after)]


def changes_between(earlier: Skill, skill: Skill, catalogue: Catalogue) -> Iterator[SchemaChange]:
    for old, new in _version_pairs(earlier, skill):
        found = differences(old.input_schema, new.input_schema, "input")
        found += differences(old.output_schema, new.output_schema, "output")
        if found:
            breaking, compatible = ([each.text for each in found if each.breaking is kind] for kind in (True, False))
            refused = bool(breaking) and _major(old) >= max(_major(new), 0)
            dependants = catalogue.dependants(skill.full_name)
            yield SchemaChange(skill.name, old.version, new.version, breaking, compatible, dependants, refused)


def _version_pairs(old: Skill, new: Skill) -> Iterator[tuple[Skill, Skill]]:
    """What a caller got and what it now gets, if it asks for no version or for a major one."""
    yield old, new
    if old.origin.older or new.origin.older:
        was, now = ({_major(each): each for each in reversed(skill.versions)} for skill in (old, new))
        yield from (
            (was[major], now[major]) for major in was if major in now and (was[major], now[major]) != (old, new)
        )


def _major(skill: Skill) -> int:
    """The major version, or -1 without a version."""
    return version.major if (version := version_of(skill)) else -1
