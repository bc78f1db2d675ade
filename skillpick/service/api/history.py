"""Who changed what, and going back."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from skillpick.live import undo
from skillpick.live.diff import Diff, diff
from skillpick.service.api.common import (
    ADMIN,
    MOST,
    Answer,
    Before,
    Body,
    Changed,
    Limit,
    Number,
    Reason,
    endpoints,
    make_change,
)
from skillpick.service.state import release_of, service_of
from skillpick.store.changes import Change

api = endpoints("history")

OfSkill = Annotated[str | None, Query(description="Only what concerns this skill.")]


class Changes(Answer):
    changes: list[Change]


class ChangeAnswer(Answer):
    change: Change
    diffs: list[Diff]


class RollbackBody(Body):
    to: int = Field(ge=0, le=MOST, strict=True, description="The change to go back to. 0 is the files as first read.")
    skill: str | None = Field(None, description="Only this skill, which must then pass the gate.")
    reason: Reason = ""


@api.get("/changes", summary="List the changes, newest first", dependencies=ADMIN)
def list_changes(request: Request, skill: OfSkill = None, before: Before = None, limit: Limit = 100) -> Changes:
    release = release_of(request)
    found = service_of(request).history.listed(skill=skill and release.full_name(skill), before=before, limit=limit)
    return Changes(revision=release.revision, changes=found)


@api.get("/changes/{id}", summary="Read what a change changed", dependencies=ADMIN)
def read_change(id: Number, request: Request, skill: OfSkill = None, limit: Limit = 1000) -> ChangeAnswer:
    history, release = service_of(request).history, release_of(request)
    change = history.numbered(id)
    written = history.written_by(change, skill=skill and release.full_name(skill), limit=limit)
    return ChangeAnswer(revision=release.revision, change=change, diffs=list(map(diff, written)))


@api.post("/changes/{id}/undo", summary="Take back one change, if that passes the gate", dependencies=ADMIN)
def undo_change(id: Number, request: Request, reason: Reason = "") -> Changed:
    plan = partial(undo.undo, history=service_of(request).history, number=id)
    return make_change(request, plan, reason or f"Undo change {id}")


@api.post("/rollback", summary="Go back to an earlier change, as a new change", dependencies=ADMIN)
def roll_back(body: RollbackBody, request: Request) -> Changed:
    plan = partial(undo.roll_back, history=service_of(request).history, to=body.to, skill=body.skill)
    return make_change(request, plan, body.reason or f"Back to change {body.to}", gated=bool(body.skill))
