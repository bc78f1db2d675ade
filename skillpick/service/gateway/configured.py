"""The servers in the files that the user named. Reading them starts nothing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skillpick.clients.mcp.entry import Entry, is_gateway
from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.settings import Settings
from skillpick.skills.files.document import read_text
from skillpick.skills.files.json_text import parse_json

MOST_SERVERS = 256


def servers_of(settings: Settings) -> Servers:
    return Servers(read_servers(settings.mcp.servers), settings.mcp.timeout)


def read_servers(files: Sequence[Path]) -> dict[str, Entry | str]:
    """By name. An entry that cannot be used costs only its own server: a message stands in for it."""
    servers: dict[str, Entry | str] = {}
    for file in dict.fromkeys(files):
        for name, written, place in _entries(file):
            if name in servers:
                raise SkillpickError(f'{place}: another file has a server "{name}" too. Rename one.')
            try:
                servers[name] = Entry.read(written, file.parent.absolute())
            except SkillpickError as error:
                servers[name] = f'{place}: the MCP server "{name}" is disabled: {error}'
            if len(servers) > MOST_SERVERS:
                raise SkillpickError(f"{file}: more than the limit of {MOST_SERVERS} servers. Disable some.")
    return servers


def _entries(file: Path) -> Iterator[tuple[str, object, str]]:
    document = parse_json(read_text(file), file)
    top = document.data if isinstance(document.data, dict) else {}
    if not isinstance(entries := top.get("mcpServers", top.get("servers")), dict):
        raise SkillpickError(f'{file}:1: expected {{"mcpServers": {{"NAME": {{"command": ...}} or {{"url": ...}}}}}}.')
    for name, written in entries.items():
        if not (name.strip() and name.isprintable() and len(name.encode()) <= 80):
            raise SkillpickError(f"{document.place(written)}: a server's name is one line of 1 to 80 bytes. Rename it.")
        switched_off = isinstance(written, dict) and (written.get("disabled") or written.get("enabled") is False)
        if not (switched_off or is_gateway(written)):
            yield name, written, document.place(written)
