"""The servers in the files that the user named. Reading them starts nothing."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from skillpick.clients.mcp.entry import Entry, is_gateway
from skillpick.clients.mcp.restrictions import denied_to_all, is_left_out, is_switched_off
from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.settings import Settings
from skillpick.skills.files.document import read_text
from skillpick.skills.files.json_text import parse_json

log = logging.getLogger("skillpick")

MOST_SERVERS = 256


def servers_of(settings: Settings) -> Servers:
    return Servers(read_servers(settings.mcp.servers), settings.mcp.timeout)


def read_servers(files: Sequence[Path]) -> dict[str, Entry | str]:
    """By name. An entry that cannot be used costs only its own server: a message stands in for it."""
    servers: dict[str, Entry | str] = {}
    for file in dict.fromkeys(files):
        for name, entry, place in _entries(file):
            if name in servers:
                raise SkillpickError(f'{place}: another file has a server "{name}" too. Rename one.')
            servers[name] = entry
            if len(servers) > MOST_SERVERS:
                raise SkillpickError(f"{file}: more than the limit of {MOST_SERVERS} servers. Disable some.")
    return servers


def _entries(file: Path) -> Iterator[tuple[str, Entry | str, str]]:
    document = parse_json(read_text(file), file)
    top = document.data if isinstance(document.data, dict) else {}
    if not isinstance(entries := top.get("mcpServers", top.get("servers")), dict):
        raise SkillpickError(f'{file}:1: expected {{"mcpServers": {{"NAME": {{"command": ...}} or {{"url": ...}}}}}}.')
    for name, written in entries.items():
        place = document.place(written)
        if not (name.strip() and name.isprintable() and len(name.encode()) <= 80):
            raise SkillpickError(f"{place}: a server's name is one line of 1 to 80 bytes. Rename it.")
        if isinstance(written, dict) and (is_switched_off(written) or is_gateway(written)):
            continue
        try:
            if is_left_out(name, top):
                log.warning('%s: the file\'s lists of allowed and excluded servers leave out "%s".', place, name)
            else:
                yield name, Entry.read(written, file.parent.absolute(), denied_to_all(top)), place
        except (SkillpickError, RuntimeError) as error:  # The latter is for a path under an unknown ~user.
            yield name, f'{place}: the MCP server "{name}" is disabled: {error}', place
