"""A runner that can call MCP tools, for a command that runs some skills and ends."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from skillpick.errors import SkillpickError
from skillpick.runtime.runner import Runner
from skillpick.settings import Settings
from skillpick.skills.sources import catalogue_of

log = logging.getLogger("skillpick")


@contextmanager
def open_runner(settings: Settings, needed: Collection[str] | None = None) -> Iterator[Runner]:
    """If there is a snapshot, and no skill that is `needed` is missing, only a server that is called starts."""
    if not settings.mcp.servers:
        with Runner(catalogue_of(settings), settings) as runner:
            yield runner
        return

    # The SDK takes most of a second to import.
    from skillpick.runtime.servers.configured import servers_of
    from skillpick.runtime.servers.mirror import Mirror

    with servers_of(settings) as servers:
        mirror = Mirror(servers, settings)
        catalogue = mirror.read()[0] if needed is not None and settings.mcp.snapshot else None
        if not catalogue or any(name not in catalogue for name in needed or ()):
            servers.start()
            mirror.update()
            catalogue, _ = mirror.read()
        for problem in mirror.problems.values():
            log.warning(problem)
        if not catalogue:
            raise SkillpickError(
                "the catalogue is empty: no MCP server gave a tool. Fix them, or name a source with -c."
            )
        with Runner(catalogue, settings, servers=servers) as runner:
            yield runner
