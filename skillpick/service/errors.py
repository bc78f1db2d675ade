"""Every error as one JSON shape, which OpenAI's clients can read too."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from skillpick.errors import SkillpickError
from skillpick.library.gatekeeper import Refused
from skillpick.store.errors import Conflict, NotFound, Unavailable

CODES = {
    400: "malformed",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    408: "too_slow",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    503: "unavailable",
}
_STATUSES = {NotFound: 404, Conflict: 409, Unavailable: 503}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Problem(BaseModel):
    code: str = Field(description=f"One of {', '.join(CODES.values())}, or gate_failed.")
    message: str
    reasons: list[str] = Field([], description="The checks that failed, if the gate refused a change.")


class Failure(BaseModel):
    error: Problem


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    code = CODES.get(status) or HTTPStatus(status).name.lower()
    return _response(status, Problem(code=code, message=message), headers)


async def handle(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return failure(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        # Unlike pydantic's own message, this one does not repeat the input.
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"][1:] or first["loc"]))
        return failure(422, f'"{field:.200}": {first["msg"].removeprefix("Value error, ").removesuffix(".")}.')
    if isinstance(error, Refused):
        return _response(409, Problem(code="gate_failed", message=str(error), reasons=error.reasons), None)
    return failure(next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422), str(error))


HANDLED = (HTTPException, RequestValidationError, SkillpickError)


def _response(status: int, problem: Problem, headers: Mapping[str, str] | None) -> Response:
    body = Failure(error=problem).model_dump_json(exclude_defaults=True)
    return Response(body, status, {**_HEADERS.get(status, {}), **(headers or {})}, "application/json")
