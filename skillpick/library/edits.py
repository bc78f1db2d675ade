"""The edits that a library takes. Each gives the versions that would make it, from the edition that it is made to."""

from collections.abc import Mapping
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.eval.screening import identity
from skillpick.library.definitions import PUBLISHED, content, etag
from skillpick.library.edition import Edition
from skillpick.library.gatekeeper import configured_cases
from skillpick.skills.skill import Origin, Skill
from skillpick.store.changes import Key, State, Version
from skillpick.store.errors import Conflict, NotFound
from skillpick.store.feedback import Feedback

LONGEST_NAME = 256


def expect(edition: Edition, name: str, based_on: str | None) -> None:
    """Raises unless the skill is as its editor last saw it. None stands for no such skill."""
    now = etag(edition.find(name))
    if now == based_on:
        return
    if not based_on:
        raise Conflict(f'"{name}" exists already. Read it, and send its etag as "based_on".')
    raise Conflict(f'"{name}" has {"changed" if now else "gone"} since it was read. Read it, and edit it again.')


def publish(edition: Edition, name: str, fields: Mapping[str, Any]) -> list[Version]:
    """Replaces the skill that goes by this name, brings it out of retirement, or adds it."""
    origin = _origin(edition, name)
    bare_name = origin.bare_name or name
    if fields.get("name", name) not in (name, bare_name):
        raise SkillpickError(f'"name": a skill cannot be renamed from "{name}". Publish a new one, and retire this.')
    # Spaces at its ends would be dropped, and the skill would replace one that its editor never read.
    if not 0 < len(bare_name) <= LONGEST_NAME or not bare_name.isprintable() or bare_name != bare_name.strip():
        raise SkillpickError(f'"name": expected 1 to {LONGEST_NAME} printable characters, with no space at either end.')
    skill = Skill.from_fields({**fields, "name": bare_name}, origin)
    live = edition.skills.get(skill.full_name)
    if etag(skill) == etag(live):
        return []
    return [Version("skill", skill.full_name, "publish", content(skill), content(live), edition.base(skill.full_name))]


def retire(edition: Edition, name: str) -> list[Version]:
    if not (skill := edition.find(name)):
        raise NotFound(f'there is no skill "{name}" to retire.')
    return [Version("skill", skill.full_name, "retire", content(skill), content(skill), edition.base(skill.full_name))]


def accept(edition: Edition, feedback: Feedback) -> list[Version]:
    case = feedback.case
    if any(example.name == str(feedback.id) for example in edition.state.of_kind("example")):
        return []
    for test in configured_cases(edition.settings):
        if identity(test.request) == identity(case.request):
            raise Conflict(f"this request is the test case at {test.place}, so it cannot be an example. Dismiss it.")
    for name in case.expected:
        if name not in edition.skills:
            raise Conflict(f'"{name}" is no longer in the catalogue. Dismiss this feedback.')
    return [Version("example", str(feedback.id), "publish", case.model_dump(mode="json", exclude_defaults=True))]


def roll_back(edition: Edition, past: State, skill: str | None = None) -> list[Version]:
    """To the past state of everything, or of one skill. History is added to, never rewritten."""
    keys: list[Key] = list(edition.state.versions) if skill is None else [("skill", edition.full_name(skill))]
    return [version for key in keys if (version := _restored(edition, key, past.versions.get(key)))]


def _restored(edition: Edition, key: Key, then: Version | None) -> Version | None:
    kind, name = key
    then = then or Version(kind, name, "withdraw")
    if kind != "skill":
        now = edition.state.versions[key].content
        return then._replace(replaced=len(now) if kind == "list" and now else now) if then.content != now else None
    if then.action == "withdraw":
        if name not in edition.published:
            return None
        then = then._replace(content=content(edition.files.skills.get(name) if edition.files else None))
    elif name in edition.published and then[:4] == edition.published[name][:4]:
        return None
    return then._replace(replaced=content(edition.skills.get(name)), base=edition.base(name))


def _origin(edition: Edition, name: str) -> Origin:
    """A skill stays with its source, which keeps its full name and its code."""
    skill = edition.find(name) or next(
        (retired for retired in edition.retired if name in (retired.name, retired.full_name)), None
    )
    return skill.origin._replace(bare_name=skill.bare_name) if skill else PUBLISHED._replace(place=name)
