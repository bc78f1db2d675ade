"""All that drives one skill's routing, and what a chat model suggests for it."""

from collections.abc import Sequence
from contextlib import closing
from typing import Literal

from fastapi import HTTPException, Request
from pydantic import Field

from skillpick.clients.chat import ChatClient
from skillpick.clients.connection import EndpointError
from skillpick.errors import SkillpickError
from skillpick.improve import lint
from skillpick.improve.suggestions import Suggestions
from skillpick.live.effect import Documented
from skillpick.live.examples import HeldOut, Source, example_id, learnt
from skillpick.service.api.common import ADMIN, Answer, Body, Limit, Offset, Page, SkillName, endpoints
from skillpick.service.api.edits import Name
from skillpick.service.api.skills import Listed
from skillpick.service.errors import Failure
from skillpick.service.state import caller_of, release_of, service_of
from skillpick.skills.case import Message
from skillpick.store import feedback

api = endpoints("skills")

_MOST_FEEDBACK = 500


class Example(Documented):
    id: str
    """For `forget` in an edit."""
    request: str
    """What a user might say."""
    history: Sequence[Message]
    """The messages before it."""
    source: Source
    """A file of examples, accepted feedback, or a chat model that was asked through the service."""
    place: str | None
    """Its file and line. Replicas do not know them."""
    labelled_by: Literal["person", "model"] | None
    """Null if that was not stated."""
    author: str | None
    """Who sent it, if it was feedback."""


class Examples(Page):
    examples: list[Example]
    """Those from feedback and from the service's chat model come first."""


class Finding(Documented):
    rule: str
    """As `skillpick lint` names it."""
    skills: list[str]
    """The skills that it concerns."""
    problem: str
    """What is wrong."""
    fix: str
    """What to do about it."""


class Advice(Answer):
    neighbours: list[Listed]
    """The five skills that are closest to its description."""
    findings: list[Finding]
    """What `skillpick lint` says of it."""


class ProposalBody(Body):
    name: Name
    kind: Literal["examples", "rewrite"]
    """Examples as `skillpick teach` writes them, or a description and a few examples as `skillpick rewrite` does."""
    description: str | None = Field(None, max_length=100_000)
    """A draft, which the model is shown in place of the live description."""


class ProposalAnswer(Answer):
    model: str
    """The chat model that wrote it."""
    description: str | None
    """Null if it proposes no other."""
    examples: Sequence[str]
    """To publish as `taught`. Copies of test cases have been left out."""


@api.get("/examples/{name:path}", summary="List a skill's examples, apart from its definition's", dependencies=ADMIN)
def list_examples(name: SkillName, request: Request, offset: Offset = 0, limit: Limit = 100) -> Examples:
    release = release_of(request)
    found = list(learnt(release, caller_of(request).skill(release, name).full_name))
    shown = found[offset : offset + limit]
    sent = feedback.numbered(service_of(request).history, [each.feedback for each in shown if each.feedback])
    authors: dict[int | None, str] = {each.id: each.author for each in sent}
    page = [
        Example(
            id=example_id(case),
            request=case.request,
            history=case.history,
            source=source,
            place=case.place or None,
            labelled_by=case.labelled_by,
            author=authors.get(number),
        )
        for case, source, number in shown
    ]
    return Examples(revision=release.revision, total=len(found), examples=page)


@api.get("/advice/{name:path}", summary="Read a skill's neighbours, and what lint says of it", dependencies=ADMIN)
def read_advice(name: SkillName, request: Request) -> Advice:
    release = release_of(request)
    router, skill = release.unaided_router, caller_of(request).skill(release, name)
    return Advice(
        revision=release.revision,
        neighbours=list(map(Listed.of, lint.neighbours(router, skill))),
        findings=[Finding(**each.to_dict()) for each in lint.findings_of(router, skill)],
    )


@api.post(
    "/proposals",
    summary="Have the chat model write for a skill",
    dependencies=ADMIN,
    responses={502: {"model": Failure, "description": "the chat model failed"}},
)
def propose(body: ProposalBody, request: Request) -> ProposalAnswer:
    """It changes nothing. The model is the one under [chat] in the settings, and it is shown no test case."""
    release = release_of(request)
    if not release.settings.chat:
        raise SkillpickError("there is no chat model. Set model under [chat] in skillpick.toml, and restart.")
    skill, chat = caller_of(request).skill(release, body.name), ChatClient(release.settings.chat)
    draft = skill.revised(description=body.description or skill.description)
    suggestions = Suggestions(chat, release.unaided_router, draft, HeldOut(release.settings).originals)
    pending = feedback.listed(service_of(request).history, "pending", limit=_MOST_FEEDBACK)
    cases = list(release.cases(each.case for each in pending))
    try:
        with closing(chat.client):
            proposal = suggestions.examples() if body.kind == "examples" else suggestions.rewrite(cases)
    except EndpointError as error:
        raise HTTPException(502, str(error)) from None
    return ProposalAnswer(
        revision=release.revision,
        model=chat.endpoint.model,
        description=proposal.description or None,
        examples=proposal.examples,
    )
