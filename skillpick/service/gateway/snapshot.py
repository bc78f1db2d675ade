"""A server's tools as an ordinary source, and how they have drifted from it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

from skillpick.clients.mcp.listing import Tool
from skillpick.errors import SkillpickError
from skillpick.eval.saving import save
from skillpick.skills.files.document import read_text
from skillpick.skills.files.json_text import json_value

MARK = "mcp_server"
"""The field that names the server, in the file and in each of its skills."""

_NAMED = 10


def file_of(server: str, folder: Path) -> Path:
    return folder / f"{quote(server, safe=' @')}.json"


def write(file: Path, server: str, tools: Sequence[Tool], *, indent: int | None = None) -> None:
    """An `indent` is for people, and makes it several times slower."""
    save(file, json.dumps({MARK: server, "tools": _marked(server, tools)}, ensure_ascii=False, indent=indent) + "\n")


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
        before, after = ({tool["name"]: tool for tool in tools} for tools in (saved, _marked(server, live)))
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
        return "; ".join(f"{verb} {_some(names)}" for verb, names in parts.items() if names)


def _marked(server: str, tools: Sequence[Tool]) -> list[Tool]:
    # With the alias, `server/tool` finds the skill even when the whole folder is read as one source.
    return [tool | {MARK: server, "tags": [server], "aliases": [f"{server}/{tool['name']}"]} for tool in tools]


def _is_tool(tool: object) -> bool:
    return isinstance(tool, dict) and isinstance(tool.get("name"), str)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else "")
