"""Saying which skill a request should have gone to, and making an example of that."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from skillpick.improve.label.order import questions
from skillpick.index.pieces import ends
from skillpick.live.effect import Documented
from skillpick.live.examples import HeldOut, examples_by_request, key_of, obstacle
from skillpick.live.recording import LONGEST_RECORDED, recorded
from skillpick.router.query.identity import Identity
from skillpick.service.api.common import (
    ADMIN,
    LONGEST_NAME,
    QUEUED,
    Answer,
    Before,
    Body,
    Changed,
    FeedbackIds,
    Limit,
    Number,
    Offset,
    Page,
    Reason,
    endpoints,
)
from skillpick.service.api.edits import Accept, make_change
from skillpick.service.api.route import Match
from skillpick.service.state import caller_of, release_of, service_of
from skillpick.skills.case import Case, Message
from skillpick.skills.fields import Text
from skillpick.store import feedback
from skillpick.store.errors import Conflict

api = endpoints("feedback")

_TURNS_KEPT, _LONGEST_TURN = 20, 2000
_MOST_RANKED = 1000


class FeedbackBody(Body):
    request: Text = Field(max_length=LONGEST_RECORDED, description="What the user said.")
    expected: str | None = Field(
        max_length=LONGEST_NAME, description="The skill that it should have gone to, or null if none fits."
    )
    history: list[Message] | None = Field(None, max_length=10_000)
    """The chat messages before the request. The last 20 are kept, without system prompts, in 2,000 characters each."""

    def conversation(self) -> tuple[Message, ...]:
        said = [each for each in self.history or () if each.role not in ("system", "developer") and each.content]
        return tuple(Message(role=each.role, content=ends(each.content, _LONGEST_TURN)) for each in said[-_TURNS_KEPT:])


class Feedback(Documented):
    id: int
    """Its number, by which it is accepted or dismissed."""
    at: datetime
    """When it was sent."""
    author: str
    """The name of the token that sent it."""
    status: feedback.Status
    """It is pending until an admin decides on it."""
    request: str
    """What the user said."""
    history: Sequence[Message]
    """The messages before the request."""
    expected: str | None = Field(description="The skill's full name.")


class FeedbackAnswer(Answer):
    feedback: Feedback
    """As it is now stored."""


class FeedbackList(Answer):
    feedback: list[Feedback]
    """Each as it is now stored."""


class DismissBody(Body):
    feedback: FeedbackIds
    """The ids. Those that have been accepted stay as they are."""


class Opinion(Documented):
    expected: str | None
    """The skill's full name, or null if no skill fits."""
    feedback: list[int]
    """The ids of the feedback that says so, newest first."""
    authors: list[str]
    """Who sent it."""
    obstacle: str | None
    """Why it cannot be accepted, or null if it can."""


class Group(Documented):
    request: str
    """As the newest feedback words it."""
    history: Sequence[Message]
    """The messages before it."""
    at: datetime
    """When the newest feedback came."""
    opinions: list[Opinion]
    """The commonest first. More than one means that people disagree."""
    learnt_as: list[str] | None
    """The skills of an earlier example of this request, which accepting would replace. Null if there is none."""


class Groups(Page):
    groups: list[Group]
    """The requests with the most feedback first."""


class Unlabelled(Documented):
    request: str
    """What a user said."""
    matches: list[Match]
    """Its five best matches."""


class Recorded(Page):
    requests: list[Unlabelled]
    """Those that would teach the router most come first."""


@api.post("/feedback", status_code=201, summary="Send feedback, which does nothing until accepted", dependencies=QUEUED)
def send_feedback(body: FeedbackBody, request: Request) -> FeedbackAnswer:
    release, caller = release_of(request), caller_of(request)
    expected = () if body.expected is None else (caller.skill(release, body.expected).full_name,)
    case = Case(request=body.request, expected=expected, history=body.conversation())
    sent = feedback.add(service_of(request).history, case, caller.name)
    return FeedbackAnswer(revision=release.revision, feedback=_shown(sent))


@api.get("/feedback", summary="List feedback, newest first", dependencies=ADMIN)
def list_feedback(
    request: Request,
    status: Annotated[feedback.Status, Query(description="Only the feedback in this state.")] = "pending",
    before: Before = None,
    limit: Limit = 100,
) -> FeedbackList:
    found = feedback.listed(service_of(request).history, status, before=before, limit=limit)
    return FeedbackList(revision=release_of(request).revision, feedback=list(map(_shown, found)))


@api.get("/feedback/groups", summary="List pending feedback by request", dependencies=ADMIN)
def list_groups(request: Request, offset: Offset = 0, limit: Limit = 100) -> Groups:
    """Requests that differ only in case, spacing or punctuation are one."""
    release, by_request = release_of(request), defaultdict[Identity, list[feedback.Feedback]](list)
    for each in feedback.listed(service_of(request).history, "pending"):
        by_request[key_of(each.case)].append(each)
    tests, examples = HeldOut(release.settings), examples_by_request(release.state)

    def opinion(sent: list[feedback.Feedback]) -> Opinion:
        return Opinion(
            expected=next(iter(sent[0].case.expected), None),
            feedback=[each.id for each in sent],
            authors=sorted({each.author for each in sent}),
            obstacle=obstacle(release, tests, sent[0].case),
        )

    def group(sent: list[feedback.Feedback]) -> Group:
        case, by_skill = sent[0].case, defaultdict[object, list[feedback.Feedback]](list)
        for each in sent:
            by_skill[each.case.expected].append(each)
        opinions = list(map(opinion, sorted(by_skill.values(), key=len, reverse=True)))
        learnt_as = next((each.content["expected"] for each in examples.get(key_of(case), ())), None)
        return Group(request=case.request, history=case.history, at=sent[0].at, opinions=opinions, learnt_as=learnt_as)

    page = sorted(by_request.values(), key=len, reverse=True)[offset : offset + limit]
    return Groups(revision=release.revision, total=len(by_request), groups=list(map(group, page)))


@api.post("/feedback/{id}/accept", summary="Make it an example, if that passes the gate", dependencies=ADMIN)
def accept_feedback(id: Number, request: Request, reason: Reason = "") -> Changed:
    return make_change(request, Accept(action="accept", feedback=[id]), reason)


@api.post("/feedback/{id}/dismiss", summary="Set it aside", dependencies=ADMIN)
def dismiss_feedback(id: Number, request: Request) -> FeedbackAnswer:
    (sent,) = _dismissed(request, [id])
    if sent.status == "accepted":
        raise Conflict(f"feedback {id} has been accepted. Undo that change to take its example out.")
    return FeedbackAnswer(revision=release_of(request).revision, feedback=sent)


@api.post("/feedback/dismiss", summary="Set several aside", dependencies=ADMIN)
def dismiss_several(body: DismissBody, request: Request) -> FeedbackList:
    return FeedbackList(revision=release_of(request).revision, feedback=_dismissed(request, body.feedback))


@api.get("/recorded", summary="List recorded requests that have no label", dependencies=ADMIN)
def list_recorded(request: Request, limit: Limit = 100) -> Recorded:
    """They are chosen from the newest 1,000. To label one, send it as feedback."""
    release = release_of(request)
    rows = islice(recorded(service_of(request).history, release.settings), _MOST_RANKED)
    asked = questions(release.unaided_router, [row["request"] for row in rows], random=False)
    page = [Unlabelled.model_validate(each, from_attributes=True) for each in asked[:limit]]
    return Recorded(revision=release.revision, total=len(asked), requests=page)


def _dismissed(request: Request, ids: Sequence[int]) -> list[Feedback]:
    feedback.numbered(history := service_of(request).history, ids)  # A wrong id changes nothing.
    feedback.mark(history, ids, "dismissed")
    return list(map(_shown, feedback.numbered(history, ids)))


def _shown(sent: feedback.Feedback) -> Feedback:
    case = sent.case
    return Feedback(**vars(sent), request=case.request, history=case.history, expected=next(iter(case.expected), None))
