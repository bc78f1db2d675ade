"""Running a skill."""

from typing import Any

from fastapi import Request, Response
from pydantic import Field

from skillpick.runtime.result import Result
from skillpick.service.api.common import RUN, Body, endpoints
from skillpick.service.runs import Runs
from skillpick.service.state import caller_of, release_of

api = endpoints("running")


class RunBody(Body):
    name: str = Field(min_length=1, max_length=300, description="As in the catalogue, or as a model called it.")
    arguments: Any = Field(None, description="The skill's arguments: an object, or its JSON text.")
    version: str | None = Field(
        None, max_length=100, description="The versions that may run: a range, such as 1, ^1.2 or >=1.2,<2."
    )


@api.post("/run", response_model=Result, dependencies=RUN, summary="Run a skill")
async def run(body: RunBody, request: Request) -> Response:
    """The answer is 200 with a result, whether the skill succeeded or not."""
    runs: Runs = request.app.state.runs
    result = await runs.run(release_of(request), caller_of(request), body.name, body.arguments, body.version)
    return Response(result.model_dump_json(), media_type="application/json")
