"""Reading, publishing and retiring skills."""

from typing import Annotated, Any

from fastapi import Query, Request
from pydantic import BaseModel, Field

from skillpick.errors import SkillpickError
from skillpick.live import edits
from skillpick.live.definitions import definition, etag
from skillpick.live.gate import require_compatible
from skillpick.live.release import Release
from skillpick.service.api.common import (
    ADMIN,
    MOST,
    QUEUED,
    Answer,
    Body,
    Changed,
    Limit,
    Reason,
    endpoints,
    make_change,
)
from skillpick.service.state import caller_of, release_of
from skillpick.service.tokens import Caller
from skillpick.skills.fields import near_misses
from skillpick.skills.readers.skill_yaml import with_schemas
from skillpick.skills.readers.tools import tool_fields
from skillpick.skills.skill import FIELDS, Skill
from skillpick.store.changes import Version

api = endpoints("skills")

_BASED_ON = "The skill's etag when it was read. If it has changed since, the answer is 409."


class Listed(BaseModel):
    name: str
    description: str
    core: bool
    tags: list[str]


class Skills(Answer):
    total: int = Field(description="How many match, on all pages.")
    skills: list[Listed]


class SkillAnswer(Answer):
    name: str
    full_name: str
    published: bool = Field(description="Whether this definition is not just what a file of this service holds.")
    etag: str | None
    skill: dict[str, Any] = Field(description="Its definition.")


class PublishBody(Body):
    skill: dict[str, Any] = Field(
        description="The whole definition, with a skill's fields, or as an OpenAI, Anthropic or MCP tool.",
        examples=[{"description": "Orders lunch for a team from a nearby restaurant."}],
    )
    based_on: str | None = Field(None, description=f"{_BASED_ON} Leave it out for a new skill.")
    reason: Reason = ""


@api.get("/skills", summary="List the skills", dependencies=QUEUED)
def list_skills(
    request: Request,
    search: Annotated[str, Query(max_length=200, description="Words in the name, description or tags.")] = "",
    offset: Annotated[int, Query(ge=0, le=MOST)] = 0,
    limit: Limit = 1000,
) -> Skills:
    release, words = release_of(request), search.casefold().split()
    allowed = filter(caller_of(request).may_use, release.catalogue)
    found = [skill for skill in allowed if _mentions(skill, words)]
    page = [Listed.model_validate(skill, from_attributes=True) for skill in found[offset : offset + limit]]
    return Skills(revision=release.revision, total=len(found), skills=page)


@api.get("/skills/{name:path}", summary="Read a skill", dependencies=QUEUED)
def read_skill(name: str, request: Request) -> SkillAnswer:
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
def publish_skill(name: str, body: PublishBody, request: Request) -> Changed:
    fields = with_schemas(tool_fields(body.skill), "skill")
    for complaint in near_misses(fields, FIELDS):
        raise SkillpickError(f"skill: {complaint}")

    def plan(release: Release) -> list[Version]:
        edits.expect(release, name, body.based_on)
        require_compatible(release, written := edits.publish(release, name, fields))
        return written

    return make_change(request, plan, body.reason)


@api.delete("/skills/{name:path}", summary="Retire a skill, if that passes the gate", dependencies=ADMIN)
def retire_skill(
    name: str,
    request: Request,
    based_on: Annotated[str | None, Query(description=_BASED_ON)] = None,
    reason: Reason = "",
) -> Changed:
    def plan(release: Release) -> list[Version]:
        if based_on:
            edits.expect(release, name, based_on)
        return edits.retire(release, name)

    return make_change(request, plan, reason)


def _as_seen_by(caller: Caller, release: Release, skill: Skill) -> Skill:
    """Its dependencies would otherwise name skills that are not the caller's."""
    if caller.limit is None:
        return skill
    own = tuple(name for name in skill.dependencies if (found := release.find(name)) and caller.may_use(found))
    return skill.model_copy(update={"dependencies": own})


def _mentions(skill: Skill, words: list[str]) -> bool:
    text = " ".join((skill.name, skill.description, *skill.tags)).casefold() if words else ""
    return all(word in text for word in words)
