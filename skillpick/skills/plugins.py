"""The layout of a coding agent's plugin: skills, and beside them agents and commands, each one Markdown file."""

from collections.abc import Collection
from os.path import isdir
from pathlib import Path
from typing import Literal

Kind = Literal["agent", "command"]

MANIFEST_FOLDERS = (".claude-plugin", ".codex-plugin", ".cursor-plugin")
KINDS: dict[str, Kind] = {"agents": "agent", "commands": "command"}
_DEEPEST_COMPONENT = 4


def is_plugin(folder_name: str, names: Collection[str]) -> bool:
    """Whether a folder with these entries has a plugin's layout. The manifest is optional."""
    return folder_name == ".claude" or "skills" in names or any(each in names for each in MANIFEST_FOLDERS)


def has_manifest(folder: Path) -> bool:
    return any(isdir(folder / each) for each in MANIFEST_FOLDERS)  # noqa: PTH112 (Path's own may raise.)


def plugin_root(file: Path) -> Path | None:
    """The nearest folder above with a manifest, or else the one that holds its skills, agents or commands."""
    parents = file.resolve().parents
    unmarked = (each.parent for each in parents if each.name in ("skills", *KINDS))
    return next(filter(has_manifest, parents), None) or next(unmarked, None)


def component_folder(file: Path) -> Path | None:
    """The `agents` or `commands` folder that the file is in."""
    return next((each for each in file.absolute().parents[:_DEEPEST_COMPONENT] if each.name in KINDS), None)
