"""The edits that people make. Each gives the versions that would make it, from the release that it is made to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.live.definitions import PUBLISHED, content, etag, skill_of
from skillpick.live.examples import HeldOut
from skillpick.live.release import Release
from skillpick.skills.skill import Origin, Skill
from skillpick.store.changes import Version
from skillpick.store.errors import Conflict, NotFound

LONGEST_NAME = 256


def expect(release: Release, name: str, based_on: str | None) -> None:
    """Raises unless the skill is as its editor last saw it. None stands for no such skill."""
    now = etag(release.find(name, exactly=True))
    if now == based_on:
        return
    if not based_on:
        raise Conflict(f'"{name}" exists already. Read it, and send its etag as "based_on".')
    raise Conflict(f'"{name}" has {"changed" if now else "gone"} since it was read. Read it, and edit it again.')


def publish(release: Release, name: str, fields: Mapping[str, Any]) -> list[Version]:
    """Replaces the skill that goes by this name, brings it out of retirement, or adds it."""
    origin = _origin(release, name)
    bare_name = origin.bare_name or name
    if fields.get("name", name) not in (name, bare_name):
        raise SkillpickError(f'"name": a skill cannot be renamed from "{name}". Publish a new one, and retire this.')
    # Spaces at its ends would be dropped, and the skill would replace one that its editor never read.
    if not 0 < len(bare_name) <= LONGEST_NAME or not bare_name.isprintable() or bare_name != bare_name.strip():
        raise SkillpickError(f'"name": expected 1 to {LONGEST_NAME} printable characters, with no space at either end.')
    skill = Skill.from_fields({**fields, "name": bare_name}, origin)
    if etag(skill) == etag(release.skills.get(skill.full_name)):
        return []
    stored = release.state.get("skill", skill.full_name)
    known = set(_requests(skill_of(stored)) if stored.content else ())
    HeldOut(release.settings).refuse_copies(text for text in _requests(skill) if text not in known)
    return [stored._replace(action="publish", content=content(skill))]


def retire(release: Release, name: str) -> list[Version]:
    if not (skill := release.find(name, exactly=True)):
        raise NotFound(f'there is no skill "{name}" to retire.')
    return [release.state.get("skill", skill.full_name)._replace(action="retire")]


def restore(release: Release, name: str) -> list[Version]:
    """Brings a skill out of retirement, as it was."""
    for skill in release.retired:
        if name in (skill.full_name, skill.name):
            return [release.state.get("skill", skill.full_name)._replace(action="publish")]
    raise NotFound(f'there is no retired skill "{name:.300}".')


def publish_some(release: Release, definitions: Sequence[dict[str, Any]], retired: Sequence[str]) -> list[Version]:
    """Each definition in place of the skill of its name."""
    written = [version for fields in definitions for version in publish(release, fields["name"], fields)]
    written += [version for name in retired for version in retire(release, name)]
    for name, count in Counter(version.name for version in written).items():
        if count > 1:
            raise SkillpickError(f'"{name}" is named twice. Publish or retire it once.')
    return written


def _requests(skill: Skill) -> tuple[str, ...]:
    return skill.examples + skill.scenarios


def _origin(release: Release, name: str) -> Origin:
    """A skill stays with its source, which keeps its full name and its code."""
    skill = release.find(name, retired_too=True, exactly=True)
    if not skill and release.files:
        skill = release.files.catalogue.get(name, exactly=True)
    return skill.origin._replace(bare_name=skill.bare_name) if skill else PUBLISHED._replace(place=name)
