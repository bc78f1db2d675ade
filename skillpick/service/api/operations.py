"""Health, readiness, metrics and status."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import Field

from skillpick.service.api.common import Answer, endpoints
from skillpick.service.errors import Failure
from skillpick.service.state import caller_of, release_of, service_of

probes = APIRouter(tags=["operations"])
api = endpoints("operations")


class Health(Answer):
    status: Literal["ok"] = "ok"


class Status(Answer):
    change: int = Field(description="The number of the store's change that is being served.")
    skills: int
    caller: str = Field(description="The name of the token.")
    admin: bool
    recording: bool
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
    problems = service.live.problems
    allowed = caller.only(release.catalogue)
    return Status(
        revision=release.revision,
        change=release.state.number,
        skills=len(release.skills if allowed is None else allowed),
        caller=caller.name,
        admin=caller.admin,
        recording=service.settings.recording.enabled,
        cases=release.has_cases,
        problems=[text if caller.admin else f"There is a problem with the {part}." for part, text in problems.items()],
    )
