"""Routing a request, or a batch of them."""

from dataclasses import asdict, replace
from math import inf
from typing import Annotated, Any, Literal

from fastapi import Request, Response
from pydantic import BaseModel, BeforeValidator, Field
from pydantic_core import to_json

from skillpick.errors import SkillpickError
from skillpick.router.retrieve.reasons import Reason
from skillpick.router.route import Decision, Route
from skillpick.router.router import LONGEST_REQUEST, Router
from skillpick.service.api.common import LONGEST_NAME, Answer, Body, endpoints
from skillpick.service.bodies import DirectRoute
from skillpick.service.state import caller_of, release_of, service_of
from skillpick.skills.case import Message
from skillpick.skills.skill import Skill
from skillpick.skills.writers import Platform

api = endpoints("routing", DirectRoute)

LARGEST_BATCH = 1000
_MOST_EXPLAINED, _MOST_OFFERS = 20, 200
_MOST_MATCHES = 50_000
Text = Annotated[str, Field(min_length=1, max_length=LONGEST_REQUEST, description="What the user said.")]
Name = Annotated[str, Field(max_length=LONGEST_NAME)]
History = Annotated[list[Message] | None, Field(max_length=10_000, description="The chat messages before it.")]


class Options(Body):
    top_k: int | None = Field(
        None,
        ge=1,
        le=1000,
        strict=True,
        description="How many to offer beside the core skills. Without it, the settings decide.",
    )
    only: list[Name] | None = Field(
        None,
        max_length=10_000,
        description="Only the skills with these names or tags. Without it, all that the token has.",
    )
    format: Platform | None = Field(None, description="Adds `tools`, ready for that platform.")


class RouteBody(Options):
    request: Text
    history: History = None
    explain: bool = Field(False, description="Adds `reasons`, `offers` and `threshold`.")


class BatchItem(Body):
    request: Text
    history: History = None


def _as_item(value: object) -> object:
    return {"request": value} if isinstance(value, str) else value


class BatchBody(Options):
    requests: list[Annotated[BatchItem, BeforeValidator(_as_item, json_schema_input_type=Text | BatchItem)]] = Field(
        max_length=LARGEST_BATCH, description="Each is a text, or a request with its history."
    )


class Match(BaseModel):
    name: str = Field(description="The skill's name.")
    confidence: float = Field(description="The probability that this skill is the right one.")


class Routed(BaseModel):
    decision: Decision = Field(
        description='"select": the first match is sure enough to act on. "ask": it is not. "none": no skill fits.'
    )
    matches: list[Match] = Field(description="The best skills, the likeliest first.")
    offered: list[str] = Field(description="What a model should see, whatever the decision.")
    question: str | None = Field(description='On "ask", a sentence that offers the alternatives.')
    note: str | None = Field(None, description="What came of a second opinion, or that the route is provisional.")
    tools: Any = Field(
        default=None, description="With `format`: the offered skills, ready for that platform's `tools`."
    )


class Offer(BaseModel):
    name: str = Field(description="One of the offered skills.")
    why: Literal["core", "match", "needed", "likely", "all"] = Field(
        description="It is always offered, is one of the matches, is needed by another, may well be called too, or "
        'is there because the mode is "full".'
    )
    needed_by: list[str] = Field(description="The offered skills that depend on it.")


class RouteAnswer(Answer, Routed):
    reasons: list[Reason] = Field(
        [],
        description=f"What speaks for each of the first {_MOST_EXPLAINED} matches. Unless the token is an admin's, "
        "`nearest` is empty if it is an example from outside the skill's definition.",
    )
    offers: list[Offer] = Field([], description=f"Why each of the first {_MOST_OFFERS} offered skills is offered.")
    threshold: float | None = Field(None, description="The confidence that the first match needs to be selected.")


class BatchAnswer(Answer):
    routes: list[Routed]
    """One for each request, in their order."""


@api.post("/route", response_model=RouteAnswer, summary="Find the skills for a request")
async def route(body: RouteBody, request: Request) -> Response:
    service, caller, router = service_of(request), caller_of(request), release_of(request).router

    def work() -> bytes:
        found = router.route(body.request, body.top_k, body.history, caller.only(router.catalogue, body.only))
        answer = _answered(request, body.request, body.history, found, body)
        if body.explain:
            names = [match.name for match in found.matches[:_MOST_EXPLAINED]]
            reasons = router.explain(body.request, names, body.history)
            answer["reasons"] = list(map(asdict, reasons if caller.admin else _unquoted(router, reasons)))
            answer |= {"offers": _offers(router, found), "threshold": router.threshold(names[0] if names else "")}
        return to_json(answer | {"revision": router.revision})

    size = inf if body.explain or (body.top_k or 0) > _MOST_EXPLAINED else len(await request.body())
    answer = await service.routing.run(router, [(body.request, body.history)], work, size)
    return Response(answer, media_type="application/json")


@api.post(
    "/route/batch",
    response_model=BatchAnswer,
    summary="Route many requests on one revision",
    description=f"`top_k` times the number of requests may be up to {_MOST_MATCHES:,}.",
)
async def route_batch(body: BatchBody, request: Request) -> Response:
    service, caller, router = service_of(request), caller_of(request), release_of(request).router
    asked = [(each.request, each.history) for each in body.requests]
    texts, histories = [text for text, _ in asked], [history for _, history in asked]
    if len(texts) * (body.top_k or 0) > _MOST_MATCHES:
        raise SkillpickError(f'"top_k" times the number of requests is over the limit of {_MOST_MATCHES:,}.')

    def work() -> bytes:
        found = router.route_many(texts, body.top_k, histories, caller.only(router.catalogue, body.only))
        routes = [_answered(request, *question, each, body) for question, each in zip(asked, found, strict=True)]
        return to_json({"routes": routes, "revision": router.revision})

    return Response(await service.routing.run(router, asked, work, inf), media_type="application/json")


def _unquoted(router: Router, reasons: list[Reason]) -> list[Reason]:
    """Examples from feedback and from files may be what other users have asked, which only admins may read."""
    examples = {example.request for example in router.training.examples}
    return [
        replace(each, nearest="")
        if each.nearest in examples and each.nearest not in router.catalogue[each.name].examples
        else each
        for each in reasons
    ]


def _offers(router: Router, route: Route) -> list[Offer]:
    offered, matched = route.offered[:_MOST_OFFERS], {match.name for match in route.matches}
    needs = {skill.name: router.catalogue.dependencies(skill.name) for skill in offered}

    def offer(skill: Skill) -> Offer:
        needed_by = [name for name, needed in needs.items() if skill in needed]
        reasons = {
            "all": router.settings.mode == "full",
            "core": skill.core and bool(router.policy.core),
            "match": skill.name in matched,
            "needed": bool(needed_by),
        }
        why = next((reason for reason, holds in reasons.items() if holds), "likely")
        return Offer.model_validate({"name": skill.name, "why": why, "needed_by": needed_by})

    return list(map(offer, offered))


def _answered(request: Request, text: str, history: object, found: Route, options: Options) -> dict[str, Any]:
    service_of(request).routed(text, found, follows_up=bool(history))
    return found.to_dict() | ({"tools": found.tools(options.format)} if options.format else {})
