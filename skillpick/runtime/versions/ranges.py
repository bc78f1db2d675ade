"""Which version of a skill serves a caller who asks for a range."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from skillpick.errors import SkillpickError
from skillpick.runtime.result import BadArguments, Failed
from skillpick.skills.skill import Skill
from skillpick.skills.versions import version_of

_LONGEST = 100
_PREFIX = re.compile(r"v?(\d+(?:\.\d+)*)(?:\.[x*])?")
_CARET = re.compile(r"\^((?:0\.)*\d+)((?:\.\d+)*)")


class Adapter(NamedTuple):
    """Serves the callers of an old range from a newer version."""

    serves: SpecifierSet
    target: str
    arguments: Callable[[Any], Any]
    """From the old arguments to the new."""
    data: Callable[[Any], Any]
    """From the new data to the old."""

    def converted(self, arguments: Any) -> Any:
        try:
            return self.arguments(arguments)
        except Exception as error:
            problem = f"its adapter raised {type(error).__name__}: {error}"
            raise BadArguments(problem, "Send the arguments of the version that you ask for.") from None


def version_range(text: str) -> SpecifierSet:
    """Parses a range. 1 and 1.2 mean any version that begins so; ^1.2 is as in npm, and >=1.2,<2 as in pip."""
    if len(text := text.strip()) > _LONGEST:
        raise SkillpickError(f"the range of versions is longer than the limit of {_LONGEST} characters.")
    if found := _PREFIX.fullmatch(text):
        return SpecifierSet(f"=={found[1]}.*")
    if found := _CARET.fullmatch(text):
        return SpecifierSet(f">={found[1]}{found[2]},=={found[1]}.*")
    try:
        return SpecifierSet(text)
    except InvalidSpecifier:
        raise SkillpickError(f'"{text:.60}" is no range of versions. Write one such as 1, ^1.2 or >=1.2,<2.') from None


def resolve_version(skill: Skill, wanted: str | None, adapters: Sequence[Adapter] = ()) -> tuple[Skill, Adapter | None]:
    """The newest version in the range; failing that, the one behind an adapter for any part of the range."""
    if not wanted:
        return skill, None
    for each in skill.versions:
        if each.version == wanted:
            return each, None
    try:
        accepted = version_range(wanted)
    except SkillpickError as error:
        raise Failed("UNKNOWN_VERSION", str(error), "Ask for no version to get the newest.") from None
    for each in skill.versions:
        if (version := version_of(each)) and accepted.contains(version, prereleases=True):
            return each, None
    for adapter in adapters:
        if not (adapter.serves & accepted).is_unsatisfiable():
            return resolve_version(skill, adapter.target)[0], adapter
    there = ", ".join(each.version for each in skill.versions if each.version)
    suggestion = f"Ask for one of {there}." if there else "Ask for no version, since it has none."
    raise Failed("UNKNOWN_VERSION", f'No version of "{skill.name}" is in the range {wanted:.60}.', suggestion)
