"""Every error as one JSON shape, which OpenAI's clients can read too."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Literal

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from skillpick.errors import SkillpickError
from skillpick.live.gate import Refused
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
    message: str = Field(description="What is wrong, and how to fix it.")
    type: Literal["invalid_request_error", "server_error"] = Field(description="Whose fault it is, in OpenAI's words.")
    param: str | None = Field(description="The field at fault, if it is known.")
    reasons: list[str] = Field(
        [], description="If the gate refused a change, the checks that failed and the cases that broke."
    )


class Failure(BaseModel):
    error: Problem = Field(description="What went wrong.")


def failure(status: int, message: str, headers: Mapping[str, str] | None = None, **details: object) -> Response:
    """`details` are other fields of the Problem."""
    problem = {
        "code": CODES.get(status) or HTTPStatus(status).name.lower(),
        "message": message,
        "type": "invalid_request_error" if status < 500 else "server_error",
        "param": None,
    }
    body = Failure(error=Problem.model_validate(problem | details)).model_dump_json(exclude_defaults=True)
    return Response(body, status, {**_HEADERS.get(status, {}), **(headers or {})}, "application/json")


async def handle(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return failure(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        # Unlike pydantic's own message, this one does not repeat the input.
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"][1:] or first["loc"]))[:200]
        if first["type"] == "string_too_short":
            return failure(422, f'"{field}" is empty. Give it some text.', param=field)
        complaint = first["msg"].removeprefix("Value error, ").removesuffix(".")
        return failure(422, f'"{field}": {complaint}.', param=field)
    if isinstance(error, Refused):
        return failure(409, str(error), code="gate_failed", reasons=error.reasons)
    return failure(next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422), str(error))


HANDLED = (HTTPException, RequestValidationError, SkillpickError)
