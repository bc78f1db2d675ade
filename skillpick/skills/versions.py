"""Several versions of a skill, side by side. The catalogue holds the newest, which carries the others."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skillpick.skills.skill import Skill

if TYPE_CHECKING:
    from packaging.version import Version


def version_of(skill: Skill) -> "Version | None":
    """None if it has no version, or one that cannot be put in order."""
    from packaging.version import Version

    try:
        return Version(skill.version or "")
    except ValueError:
        return None


def newest_of_each(skills: Sequence[Skill]) -> list[Skill]:
    """Namesakes that have the same version, or none, are left as they are."""
    families = defaultdict[tuple[str, Path | None], list[int]](list)
    for position, skill in enumerate(skills):
        if skill.version:
            families[skill.full_name, _home(skill)].append(position)
    if not families:
        return list(skills)
    kept = dict(enumerate(skills))
    for positions in (each for each in families.values() if len(each) > 1):
        members = [member for position in positions for member in skills[position].versions]
        by_version = {version: member for member in members if (version := version_of(member))}
        if len(by_version) == len(members):
            newest, *older = (by_version[version] for version in sorted(by_version, reverse=True))
            older = [each.revised(each.origin._replace(older=())) for each in older]
            kept[positions[0]] = newest.revised(newest.origin._replace(older=tuple(older)))
            for position in positions[1:]:
                del kept[position]
    return list(kept.values())


def with_code(skill: Skill, local: Skill | None) -> Skill:
    """A stored definition, with the code and the older versions that the files hold for that same version."""
    versions = local.versions if local else ()
    for position, each in enumerate(versions):
        if each.version == skill.version:
            origin = skill.origin._replace(file=each.origin.file, code=each.origin.code, older=versions[position + 1 :])
            return skill.revised(origin)
    return skill


def _home(skill: Skill) -> Path | None:
    """Versions share a file, or their folders share a parent. Namesakes elsewhere are other teams' skills."""
    file = skill.origin.file
    return file.parent.parent if file and file.stem.lower() == "skill" else file
