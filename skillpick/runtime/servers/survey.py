"""Taking a snapshot of every server."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.runtime.servers import snapshot
from skillpick.runtime.servers.configured import NO_FILE, servers_of
from skillpick.runtime.servers.mirror import Mirror
from skillpick.runtime.servers.snapshot import Drift
from skillpick.settings import Settings

log = logging.getLogger("skillpick")


@dataclass
class Survey:
    tools: dict[str, int] = field(default_factory=dict)
    """How many each server has."""
    drift: dict[str, Drift] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def take_snapshot(settings: Settings, folder: Path, *, write: bool) -> Survey:
    """The file of a server that does not answer stays as it is, and none is ever deleted."""
    if not settings.mcp.servers:
        raise SkillpickError(NO_FILE)
    saved = dict(map(snapshot.read, sorted(folder.glob("*.json"))))
    with servers_of(settings) as servers:
        servers.start()
        mirror = Mirror(servers, Settings())
        survey = Survey(problems=list(servers.problems.values()))
    for message in mirror.left_out.values():
        log.warning("%s", message)

    for server, tools in mirror.tools.items():
        survey.tools[server] = len(tools)
        if drift := Drift.of(server, saved.get(server, []), tools):
            survey.drift[server] = drift
        if write:
            snapshot.write(snapshot.file_of(server, folder), server, tools)
    for server in sorted(saved.keys() - set(servers.names)):
        file = snapshot.file_of(server, folder)
        survey.problems.append(f'{file}: the settings have no server "{server}". Delete the file if it is gone.')
    return survey
