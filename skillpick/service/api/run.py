"""Running a skill."""

import logging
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
from skillpick.service.gateway.mirror import Mirror
from skillpick.service.queues import Places
from skillpick.service.state import Service, caller_of, edition_of
from skillpick.service.tokens import Caller
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.sources import catalogue_of
from skillpick.skills.versions import with_code

api = endpoints("running")

log = logging.getLogger("skillpick")

MOST_CALLS = 32
NEEDS_TOKEN = (
    'running a skill needs a token with role = "run", even on loopback. Start the service with SKILLPICK_RUN_TOKEN '
    'set to what `openssl rand -hex 24` gives, and send that in the header "Authorization: Bearer TOKEN".'
)


class RunBody(Body):
    name: str = Field(min_length=1, max_length=300, description="As in the catalogue, or as a model called it.")
    arguments: Any = Field(None, description="An object, or its JSON text.")
    version: str | None = Field(None, max_length=100, description="A range, such as 1, ^1.2 or >=1.2,<2.")


class Runs:
    """The runner of the live catalogue. Code comes from this machine's files, and never from the store."""

    def __init__(self, service: Service, servers: Servers, *, wanted: bool) -> None:
        settings = service.settings
        if servers.names and not wanted:
            log.warning("MCP tools can be found but not called: %s", NEEDS_TOKEN)
        is_replica = wanted and service.store.shared
        self._mirror = Mirror(servers, settings) if is_replica and servers.names else None
        self._local: Catalogue | None = None
        if self._mirror:
            self._local, _ = self._mirror.read()
        elif is_replica and settings.sources:
            self._local = catalogue_of(settings)
        self._edition = service.library.live
        self._runner = Runner(self._catalogue(self._edition), settings, servers=servers)
        self._runner.warn_of_refused()
        self._calls = Places(MOST_CALLS)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with self._runner:
            yield

    def runner(self, edition: Edition) -> Runner:
        if self._servers_changed() or edition is not self._edition:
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

    def _servers_changed(self) -> bool:
        """A replica's editions come from the store, so they do not follow its servers."""
        if not (self._mirror and self._mirror.update()):
            return False
        try:
            self._local, _ = self._mirror.read()
        except SkillpickError as error:
            log.warning("New MCP tools cannot be called yet: %s", error)
        return True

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
        raise HTTPException(403, NEEDS_TOKEN)


@api.post("/run", response_model=Result, dependencies=[Depends(may_run)], summary="Run a skill")
async def run(body: RunBody, request: Request) -> Response:
    """The answer is 200 with a result, whether the skill succeeded or not."""
    runs: Runs = request.app.state.runs
    result = await runs.run(edition_of(request), caller_of(request), body)
    return Response(result.model_dump_json(), media_type="application/json")
