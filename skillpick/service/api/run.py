"""Running a skill."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from fastapi import Depends, HTTPException, Request, Response
from pydantic import Field

from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.library.edition import Edition
from skillpick.runtime.result import Failure, Result
from skillpick.runtime.runner import Runner
from skillpick.service.api.common import Body, endpoints
from skillpick.service.queues import Places
from skillpick.service.state import Service, caller_of, edition_of
from skillpick.service.tokens import Caller
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.sources import catalogue_of
from skillpick.skills.versions import with_code

api = endpoints("running")

MOST_CALLS = 32


class RunBody(Body):
    name: str = Field(min_length=1, max_length=300, description="As in the catalogue, or as a model called it.")
    arguments: Any = Field(None, description="An object, or its JSON text.")
    version: str | None = Field(None, max_length=100, description="A range, such as 1, ^1.2 or >=1.2,<2.")


class Runs:
    """The runner of the live catalogue. Code comes from this machine's files, and never from the store."""

    def __init__(self, service: Service, servers: Servers, *, wanted: bool) -> None:
        settings = service.settings
        self._local = catalogue_of(settings) if wanted and service.store.shared and settings.sources else None
        self._edition = service.library.live
        self._runner = Runner(self._catalogue(self._edition), settings, servers=servers)
        self._runner.warn_of_refused()
        self._calls = Places(MOST_CALLS)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with self._runner:
            yield

    def runner(self, edition: Edition) -> Runner:
        if edition is not self._edition:
            self._runner, self._edition = self._runner.over(self._catalogue(edition)), edition
        return self._runner

    async def run(self, edition: Edition, caller: Caller, body: RunBody) -> Result:
        runner = self.runner(edition)
        if caller.limit is not None and not self._may_use(caller, body.name):
            # The runner's own answer would suggest other names.
            message = f'There is no skill "{body.name}".'
            return Failure(code="UNKNOWN_SKILL", message=message, suggestion="Call one of the skills that are offered.")
        with self._calls.take():
            return await runner.arun(body.name, body.arguments, body.version)

    def _may_use(self, caller: Caller, name: str) -> bool:
        with suppress(SkillpickError):
            return caller.may_use(self._runner.find(name))
        return False

    def _catalogue(self, edition: Edition) -> Catalogue:
        if self._local is None:
            return edition.catalogue
        local = {skill.full_name: skill for skill in self._local}
        return Catalogue([with_code(skill, local.get(name)) for name, skill in edition.skills.items()])


async def may_run(request: Request) -> None:
    if not caller_of(request).runs:
        raise HTTPException(403, 'running a skill needs a token with role = "run", such as SKILLPICK_RUN_TOKEN.')


@api.post("/run", response_model=Result, dependencies=[Depends(may_run)], summary="Run a skill")
async def run(body: RunBody, request: Request) -> Response:
    """The answer is 200 with a result, whether the skill succeeded or not."""
    runs: Runs = request.app.state.runs
    result = await runs.run(edition_of(request), caller_of(request), body)
    return Response(result.model_dump_json(), media_type="application/json")
