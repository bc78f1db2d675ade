"""Running the live catalogue's skills, for every door of the service."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.live.release import Release
from skillpick.runtime.result import Failure, Result
from skillpick.runtime.runner import Runner
from skillpick.runtime.servers.mirror import Mirror
from skillpick.service.queues import ConcurrencyLimit
from skillpick.service.state import Service
from skillpick.service.tokens import Caller
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.sources import catalogue_of
from skillpick.skills.versions import with_code

log = logging.getLogger("skillpick")

MOST_CALLS = 32
NEEDS_TOKEN = (
    'running a skill needs a token with role = "run", even on loopback. Start the service with SKILLPICK_RUN_TOKEN '
    'set to what `openssl rand -hex 24` gives, and send that in the header "Authorization: Bearer TOKEN".'
)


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
        self._release = service.live.release
        self._runner = Runner(self._catalogue(self._release), settings, servers=servers)
        self._runner.warn_of_refused()
        self._calls = ConcurrencyLimit(MOST_CALLS)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with self._runner:
            yield

    def runner(self, release: Release) -> Runner:
        if self._servers_changed() or release is not self._release:
            self._runner, self._release = self._runner.over(self._catalogue(release)), release
        return self._runner

    async def run(
        self, release: Release, caller: Caller, name: str, arguments: object, version: str | None = None
    ) -> Result:
        runner = self.runner(release)
        if caller.limit is not None and not self._may_use(caller, name):
            # The runner's own answer would suggest other names.
            message = f'There is no skill "{name}".'
            return Failure(code="UNKNOWN_SKILL", message=message, suggestion="Call one of the skills that are offered.")
        with self._calls.take():
            return await runner.arun(name, arguments, version)

    def _servers_changed(self) -> bool:
        """A replica's releases come from the store, so they do not follow its servers."""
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

    def _catalogue(self, release: Release) -> Catalogue:
        if self._local is None:
            return release.catalogue
        local = {skill.full_name: skill for skill in self._local}
        return Catalogue([with_code(skill, local.get(name)) for name, skill in release.skills.items()])
