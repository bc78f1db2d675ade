"""What running a skill calls. Only readers and the gateway say so: no field of a definition, overlay or upload can."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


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
    style: str = "form"
    """As in OpenAPI 3, like the next two. "tabDelimited" stands for the tsv of OpenAPI 2."""
    explode: bool = True
    allow_reserved: bool = False
    media_type: str | None = None
    """If there is one, the value is written in it, and has no style."""


class Body(NamedTuple):
    media_type: str
    required: bool
    encodings: Mapping[str, Slot]
    """For the fields of a form that have one."""


class Operation(NamedTuple):
    """An operation of an OpenAPI description."""

    method: str
    path: str
    slots: Mapping[str, Slot]
    body: Body | None


class McpTool(NamedTuple):
    """A tool that a server in the settings lists."""

    server: str
    name: str


Code = Folder | Function | Operation | McpTool


def is_json(media_type: str) -> bool:
    """Whether it is one JSON value. JSON Lines and the like are not."""
    return bool(re.search(r"\bjson\b(?!-seq|-lines)", media_type, re.IGNORECASE))
