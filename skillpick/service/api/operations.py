"""Health, readiness, metrics and status."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import Field

from skillpick.live.effect import Documented
from skillpick.service.api.common import Answer, endpoints
from skillpick.service.errors import Failure
from skillpick.service.state import caller_of, release_of, service_of

probes = APIRouter(tags=["operations"])
api = endpoints("operations")


class Health(Answer):
    status: Literal["ok"] = "ok"
    """Any other state is an error."""


class Activity(Documented):
    author: str
    """Whose change or preview it is."""
    step: str
    """What is being done, in words."""


class Status(Answer):
    change: int = Field(description="The number of the store's change that is being served.")
    skills: int
    """How many skills the token may use."""
    caller: str = Field(description="The name of the token.")
    role: Literal["route", "run", "admin"] = Field(description="The token's role.")
    admin: bool
    """Whether the token may change the catalogue."""
    chat_model: str | None = Field(description="The model that makes proposals, if there is one. Only admins are told.")
    activity: Activity | None = Field(
        description="The slow step that a change or a preview is at. Only admins are told."
    )
    recording: bool
    """Whether requests are being stored."""
    cases: bool = Field(description="Whether changes are gated on cases.")
    problems: list[str] = Field(description="Why what is served is not the latest. Only admins are told the details.")


@probes.get("/healthz", summary="Whether the process answers", openapi_extra={"security": []})
async def health(request: Request) -> Health:
    return Health(revision=release_of(request).revision)


@probes.get(
    "/readyz",
    summary="Whether it can route, which it can without its store",
    responses={503: {"model": Failure}},
    openapi_extra={"security": []},
)
async def readiness(request: Request) -> Health:
    # A proxy needs no catalogue.
    release = release_of(request)
    return Health(revision=release.revision if release.settings.proxy.upstream else release.router.revision)


@probes.get(
    "/metrics",
    summary="For Prometheus",
    response_class=Response,
    responses={200: {"content": {"text/plain": {}}}, 401: {"model": Failure}},
)
async def metrics(request: Request) -> Response:
    return Response(generate_latest(service_of(request).metrics.registry), media_type=CONTENT_TYPE_LATEST)


@api.get("/status", summary="What is being served, and to whom")
async def status(request: Request) -> Status:
    service, release, caller = service_of(request), release_of(request), caller_of(request)
    problems, activity, chat = service.live.problems, service.live.activity, service.settings.chat
    allowed = caller.only(release.catalogue)
    return Status(
        revision=release.revision,
        change=release.state.number,
        skills=len(release.skills if allowed is None else allowed),
        caller=caller.name,
        role=caller.role,
        admin=caller.admin,
        chat_model=chat.model if chat and caller.admin else None,
        activity=Activity(**activity._asdict()) if activity and caller.admin else None,
        recording=service.settings.recording.enabled,
        cases=await asyncio.to_thread(lambda: release.has_cases),
        problems=[text if caller.admin else f"There is a problem with the {part}." for part, text in problems.items()],
    )
