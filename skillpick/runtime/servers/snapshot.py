"""A server's tools as an ordinary source, and how they have drifted from it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

from skillpick.clients.mcp.listing import Tool
from skillpick.errors import SkillpickError
from skillpick.skills.files.document import read_text
from skillpick.skills.files.json_text import json_value
from skillpick.skills.files.saving import save
from skillpick.skills.names import some

MARK = "mcp_server"
"""The field that names the server, in the file and in each of its skills."""


def file_of(server: str, folder: Path) -> Path:
    return folder / f"{quote(server, safe=' @')}.json"


def write(file: Path, server: str, tools: Sequence[Tool]) -> None:
    save(file, json.dumps({MARK: server, "tools": marked(server, tools)}, ensure_ascii=False, indent=2) + "\n")


def read(file: Path) -> tuple[str, list[Tool]]:
    """The server's name and its tools."""
    match json_value(read_text(file), file):
        case {"mcp_server": str(server), "tools": list(tools)} if all(map(_is_tool, tools)):
            return server, tools
    raise SkillpickError(f"{file}: not a snapshot of an MCP server. Give the snapshot a folder of its own.")


@dataclass(frozen=True)
class Drift:
    added: list[str]
    removed: list[str]
    changed: dict[str, list[str]]
    """The fields that differ, by tool."""

    @classmethod
    def of(cls, server: str, saved: Sequence[Tool], live: Sequence[Tool]) -> Self:
        before, after = ({tool["name"]: tool for tool in tools} for tools in (saved, marked(server, live)))
        changed = {
            name: [field for field in before[name] | tool if before[name].get(field) != tool.get(field)]
            for name, tool in after.items()
            if before.get(name, tool) != tool
        }
        return cls(sorted(after.keys() - before.keys()), sorted(before.keys() - after.keys()), changed)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed)

    def __str__(self) -> str:
        changed = [f"{name} ({', '.join(fields)})" for name, fields in self.changed.items()]
        parts = {"added": self.added, "removed": self.removed, "changed": changed}
        return "; ".join(f"{verb} {', '.join(some(names))}" for verb, names in parts.items() if names)


def marked(server: str, tools: Sequence[Tool]) -> list[Tool]:
    # With the alias, `server/tool` finds the skill even when the whole folder is read as one source.
    return [tool | {MARK: server, "tags": [server], "aliases": [f"{server}/{tool['name']}"]} for tool in tools]


def _is_tool(tool: object) -> bool:
    return isinstance(tool, dict) and isinstance(tool.get("name"), str)
