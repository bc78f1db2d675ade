"""What running a skill calls. Only readers and the gateway say so: no field of a definition, overlay or upload can."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple


class Folder(NamedTuple):
    """A skill folder with a core.py."""

    path: Path


class Function(NamedTuple):
    """Takes the arguments as keywords."""

    function: Callable[..., Any]


class Slot(NamedTuple):
    """Where an argument goes in an HTTP request."""

    location: str
    """path, query, header, cookie, body (all of it) or field (of the body)."""
    name: str
    separator: str | None = None
    """What joins a list. Without one, the name is repeated."""
    bracketed: bool = False
    """Whether an object's keys are written name[key]."""


class Operation(NamedTuple):
    """An operation of an OpenAPI description."""

    method: str
    path: str
    slots: Mapping[str, Slot]
    media_type: str | None
    """Of the body, if it has one."""


class McpTool(NamedTuple):
    """A tool that a server in the settings lists."""

    server: str
    name: str


Code = Folder | Function | Operation | McpTool
