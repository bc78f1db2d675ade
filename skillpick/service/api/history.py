"""Who changed what, and going back."""

from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from skillpick.library import edits
from skillpick.library.diff import Diff, diff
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
from skillpick.service.state import edition_of, service_of
from skillpick.store import changes
from skillpick.store.changes import Change

api = endpoints("history")

OfSkill = Annotated[str | None, Query(description="Only what concerns this skill.")]


class Changes(Answer):
    changes: list[Change]


class ChangeAnswer(Answer):
    change: Change
    diffs: list[Diff]


class RollbackBody(Body):
    to: int = Field(ge=0, le=MOST, strict=True, description="The change to go back to. 0 is before the first.")
    skill: str | None = Field(None, description="Only this skill, which must then pass the gate.")
    reason: Reason = ""


@api.get("/changes", summary="List the changes, newest first", dependencies=ADMIN)
def list_changes(request: Request, skill: OfSkill = None, before: Before = None, limit: Limit = 100) -> Changes:
    edition = edition_of(request)
    found = changes.history(
        service_of(request).store, skill=skill and edition.full_name(skill), before=before, limit=limit
    )
    return Changes(revision=edition.revision, changes=found)


@api.get("/changes/{id}", summary="Read what a change changed", dependencies=ADMIN)
def read_change(id: Number, request: Request, skill: OfSkill = None, limit: Limit = 1000) -> ChangeAnswer:
    store, edition = service_of(request).store, edition_of(request)
    change = changes.numbered(store, id)
    written = changes.written_by(store, change, skill=skill and edition.full_name(skill), limit=limit)
    return ChangeAnswer(revision=edition.revision, change=change, diffs=list(map(diff, written)))


@api.post("/rollback", summary="Go back to an earlier change, as a new change", dependencies=ADMIN)
def roll_back(body: RollbackBody, request: Request) -> Changed:
    past = changes.state_at(service_of(request).store, body.to)
    reason = body.reason or f"Back to change {body.to}"
    return make_change(
        request, lambda edition: edits.roll_back(edition, past, body.skill), reason, gated=bool(body.skill)
    )
