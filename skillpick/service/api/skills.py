"""Reading, publishing and retiring skills."""

from typing import Annotated, Any, Self

from fastapi import Query, Request
from pydantic import Field

from skillpick.live.definitions import definition, etag
from skillpick.live.effect import Documented
from skillpick.live.release import Release
from skillpick.service.api.common import (
    ADMIN,
    QUEUED,
    Answer,
    Changed,
    Limit,
    Offset,
    Page,
    Reason,
    SkillName,
    endpoints,
)
from skillpick.service.api.edits import BASED_ON, Definition, Publish, Retire, make_change
from skillpick.service.state import caller_of, release_of
from skillpick.service.tokens import Caller
from skillpick.skills.skill import Skill

api = endpoints("skills")

_MOST_ROUTED = 8


class Listed(Documented):
    name: str
    """As routes name it."""
    description: str
    """What it does, as a model reads it."""
    core: bool
    """Whether it is offered with every request."""
    tags: list[str]
    """The groups by which `only` and tokens choose skills."""

    @classmethod
    def of(cls, skill: Skill) -> Self:
        return cls.model_validate(skill, from_attributes=True)


class Skills(Page):
    skills: list[Listed]
    """In the catalogue's order."""


class Found(Skills):
    close: list[Listed] = Field([])
    """With `routed`: up to eight other skills that the router finds for the search, the best first."""


class SkillAnswer(Answer):
    name: str
    """As routes name it."""
    full_name: str
    """With its source, as in `crm/find_lead`."""
    published: bool = Field(description="Whether this definition is not just what a file of this service holds.")
    etag: str | None
    """Identifies this definition. Send it as `based_on` with an edit."""
    skill: dict[str, Any] = Field(description="Its definition.")


class PublishBody(Definition):
    reason: Reason = ""


@api.get("/skills", summary="List the skills", dependencies=QUEUED)
def list_skills(
    request: Request,
    search: Annotated[str, Query(max_length=200, description="Words in the name, description or tags.")] = "",
    routed: Annotated[bool, Query(description="Also search by meaning, and add `close`.")] = False,
    offset: Offset = 0,
    limit: Limit = 1000,
) -> Found:
    release, caller, words = release_of(request), caller_of(request), search.casefold().split()
    found = [skill for skill in filter(caller.may_use, release.catalogue) if _mentions(skill, words)]
    close = [skill for skill in _routed(release, caller, search) if not _mentions(skill, words)] if routed else []
    page = list(map(Listed.of, found[offset : offset + limit]))
    return Found(revision=release.revision, total=len(found), skills=page, close=list(map(Listed.of, close)))


@api.get("/retired", summary="List the retired skills, by full name", dependencies=ADMIN)
def list_retired(request: Request, offset: Offset = 0, limit: Limit = 1000) -> Skills:
    release = release_of(request)
    page = [Listed.of(skill.revised(name=skill.full_name)) for skill in release.retired[offset : offset + limit]]
    return Skills(revision=release.revision, total=len(release.retired), skills=page)


@api.get("/skills/{name:path}", summary="Read a skill", dependencies=QUEUED)
def read_skill(name: SkillName, request: Request) -> SkillAnswer:
    release, caller = release_of(request), caller_of(request)
    skill = caller.skill(release, name)
    return SkillAnswer(
        revision=release.revision,
        name=skill.name,
        full_name=skill.full_name,
        published=not release.is_as_in_files(skill.full_name),
        etag=etag(skill),
        skill=definition(_as_seen_by(caller, release, skill)),
    )


@api.put("/skills/{name:path}", summary="Publish a skill, if it passes the gate", dependencies=ADMIN)
def publish_skill(name: SkillName, body: PublishBody, request: Request) -> Changed:
    edit = Publish(action="publish", name=name, skill=body.skill, based_on=body.based_on)
    return make_change(request, edit, body.reason)


@api.delete("/skills/{name:path}", summary="Retire a skill, if that passes the gate", dependencies=ADMIN)
def retire_skill(
    name: SkillName,
    request: Request,
    based_on: Annotated[str | None, Query(description=BASED_ON)] = None,
    reason: Reason = "",
) -> Changed:
    return make_change(request, Retire(action="retire", name=name, based_on=based_on), reason)


def _routed(release: Release, caller: Caller, search: str) -> list[Skill]:
    """A search is not worth building the index for other languages."""
    if not (search.strip() and release.skills and release.router.ready_for(search)):
        return []
    route = release.unaided_router.route(search, _MOST_ROUTED, only=caller.only(release.catalogue))
    return [match.skill for match in route.matches]


def _as_seen_by(caller: Caller, release: Release, skill: Skill) -> Skill:
    """Its dependencies would otherwise name skills that are not the caller's."""
    if caller.limit is None:
        return skill
    own = tuple(name for name in skill.dependencies if (found := release.find(name)) and caller.may_use(found))
    return skill.model_copy(update={"dependencies": own})


def _mentions(skill: Skill, words: list[str]) -> bool:
    text = " ".join((skill.name, skill.description, *skill.tags)).casefold() if words else ""
    return all(word in text for word in words)
