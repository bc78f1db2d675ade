"""What the endpoints share."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer, SecurityScopes
from pydantic import ConfigDict, Field, model_validator

from skillpick.live.effect import Documented
from skillpick.service.bodies import JsonRoute
from skillpick.service.errors import CODES, Failure
from skillpick.service.runs import NEEDS_TOKEN
from skillpick.service.state import caller_of, service_of
from skillpick.store.changes import Change
from skillpick.store.feedback import MOST_PENDING

MOST = 2**53
LONGEST_NAME = 2000
Number = Annotated[int, Path(ge=0, le=MOST, description="Its `id`, as the list gives it.")]
Before = Annotated[int | None, Query(ge=0, le=MOST, description="The last id of the page before.")]
Offset = Annotated[int, Query(ge=0, le=MOST, description="How many entries to pass over.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most entries to give.")]
SkillName = Annotated[str, Path(description="The skill's name or full name.")]
FeedbackIds = Annotated[list[Annotated[int, Field(ge=0, le=MOST)]], Field(max_length=MOST_PENDING)]
Reason = Annotated[str, Field(max_length=2000, description="Why, for the history.")]


class Body(Documented):
    """A misspelt field is an error, since it would otherwise do nothing."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _without_further_strangers(cls, fields: Any) -> Any:
        """Only the first is told of, and wording a complaint for each of many would hold up the service."""
        if not isinstance(fields, dict) or len(fields) <= len(known := cls.model_fields):
            return fields
        first = next(key for key in fields if key not in known)
        return {key: value for key, value in fields.items() if key in known or key == first}


class Answer(Documented):
    revision: str | None = Field(description="Of the router that gave this answer. Null while there is no skill.")


class Page(Answer):
    total: int = Field(description="How many there are, on all pages.")


class Changed(Answer):
    change: Change | None = Field(description="Null if there was nothing to change.")


def endpoints(tag: str, route_class: type[APIRoute] = JsonRoute) -> APIRouter:
    failures: dict[int | str, dict[str, Any]] = {
        status: {"model": Failure, "description": code.replace("_", " ")} for status, code in CODES.items()
    }
    return APIRouter(prefix="/v1", tags=[tag], route_class=route_class, responses=failures)


async def _queued(request: Request) -> AsyncIterator[None]:
    with service_of(request).store_calls.take():
        yield


class _Role(HTTPBearer):
    """Refuses a token of another role. FastAPI writes the role that it is given into the OpenAPI document."""

    async def __call__(self, request: Request, needed: SecurityScopes) -> None:  # type: ignore[override]
        caller, (role,) = caller_of(request), needed.scopes
        if caller.role != role:
            lacks = f'the token "{caller.name}" has the role "{caller.role}". This needs one with role = "{role}".'
            raise HTTPException(403, NEEDS_TOKEN if role == "run" else lacks)


_ROLE = _Role(scheme_name="bearer")
QUEUED = [Depends(_queued)]
"""For an endpoint that runs on a thread, whose queue has no end of its own."""
ADMIN = [Security(_ROLE, scopes=["admin"]), *QUEUED]
RUN = [Security(_ROLE, scopes=["run"])]
