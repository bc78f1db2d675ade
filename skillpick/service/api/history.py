"""Who changed what, and going back."""

from typing import Annotated

from fastapi import Query, Request

from skillpick.live.diff import Diff, diff
from skillpick.live.effect import Effect
from skillpick.service.api.common import ADMIN, Answer, Before, Changed, Limit, Number, Reason, endpoints
from skillpick.service.api.edits import Rollback, Target, Undo, make_change
from skillpick.service.state import release_of, service_of
from skillpick.store.changes import Change

api = endpoints("changes")

OfSkill = Annotated[str | None, Query(description="Only what concerns this skill.")]


class Changes(Answer):
    changes: list[Change]
    """The newest first. For the next page, send the last one's id as `before`."""


class ChangeAnswer(Answer):
    change: Change
    """Who made it, when and why."""
    diffs: list[Diff]
    """What it touched, with each field before and after."""
    effect: Effect | None
    """What it did to the cases. Null if it was not measured."""


class RollbackBody(Target):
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
    diffs, effect = list(map(diff, written)), history.effect_of(change)
    return ChangeAnswer(revision=release.revision, change=change, diffs=diffs, effect=effect)


@api.post("/changes/{id}/undo", summary="Take back one change, if that passes the gate", dependencies=ADMIN)
def undo_change(id: Number, request: Request, reason: Reason = "") -> Changed:
    return make_change(request, Undo(action="undo", change=id), reason)


@api.post("/rollback", summary="Go back to an earlier change, as a new change", dependencies=ADMIN)
def roll_back(body: RollbackBody, request: Request) -> Changed:
    return make_change(request, Rollback(action="rollback", to=body.to, skill=body.skill), body.reason)
