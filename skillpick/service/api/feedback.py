"""Saying which skill a request should have gone to, and making an example of that."""

from datetime import datetime
from functools import partial

from fastapi import Request
from pydantic import BaseModel, Field

from skillpick.live import edits
from skillpick.live.recording import LONGEST_RECORDED
from skillpick.service.api.common import (
    ADMIN,
    QUEUED,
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
from skillpick.service.state import caller_of, release_of, service_of
from skillpick.skills.case import Case
from skillpick.skills.fields import Text
from skillpick.store import feedback
from skillpick.store.errors import Conflict

api = endpoints("feedback")


class FeedbackBody(Body):
    request: Text = Field(max_length=LONGEST_RECORDED)
    expected: str | None = Field(description="The skill that it should have gone to, or null if none fits.")


class Feedback(BaseModel):
    id: int
    at: datetime
    author: str
    status: feedback.Status
    request: str
    expected: str | None = Field(description="The skill's full name.")


class FeedbackAnswer(Answer):
    feedback: Feedback


class FeedbackList(Answer):
    feedback: list[Feedback]


@api.post("/feedback", status_code=201, summary="Send feedback, which does nothing until accepted", dependencies=QUEUED)
def send_feedback(body: FeedbackBody, request: Request) -> FeedbackAnswer:
    release, caller = release_of(request), caller_of(request)
    expected = () if body.expected is None else (caller.skill(release, body.expected).full_name,)
    sent = feedback.add(service_of(request).history, Case(request=body.request, expected=expected), caller.name)
    return FeedbackAnswer(revision=release.revision, feedback=_shown(sent))


@api.get("/feedback", summary="List feedback, newest first", dependencies=ADMIN)
def list_feedback(
    request: Request, status: feedback.Status = "pending", before: Before = None, limit: Limit = 100
) -> FeedbackList:
    found = feedback.listed(service_of(request).history, status, before=before, limit=limit)
    return FeedbackList(revision=release_of(request).revision, feedback=list(map(_shown, found)))


@api.post("/feedback/{id}/accept", summary="Make it an example, if that passes the gate", dependencies=ADMIN)
def accept_feedback(id: Number, request: Request, reason: Reason = "") -> Changed:
    sent = feedback.numbered(history := service_of(request).history, id)
    plan, reason = partial(edits.accept, feedback=sent), reason or f"Feedback from {sent.author}"
    if sent.status != "dismissed":
        return make_change(request, plan, reason, accepting=id)
    feedback.mark(history, id, "pending")  # So that dismissing it again, meanwhile, is noticed.
    try:
        return make_change(request, plan, reason, accepting=id)
    finally:
        feedback.mark(history, id, "dismissed")  # Unless it is accepted now.


@api.post("/feedback/{id}/dismiss", summary="Set it aside", dependencies=ADMIN)
def dismiss_feedback(id: Number, request: Request) -> FeedbackAnswer:
    sent = feedback.mark(service_of(request).history, id, "dismissed")
    if sent.status == "accepted":
        raise Conflict(f"feedback {id} has been accepted. Undo that change to take its example out.")
    return FeedbackAnswer(revision=release_of(request).revision, feedback=_shown(sent))


def _shown(sent: feedback.Feedback) -> Feedback:
    return Feedback(**vars(sent), request=sent.case.request, expected=next(iter(sent.case.expected), None))
