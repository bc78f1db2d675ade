"""Where skills come from."""

import os
from typing import Annotated
from urllib.parse import unquote

from pydantic import (
    BeforeValidator,
    Field,
)

from skillpick.settings.section import Location, Locations, Section, Words, listed


class Source(Section):
    """A file or folder of skills. `include` and `exclude` are glob patterns over skill names."""

    path: Location
    name: str | None = None
    include: Words = ()
    exclude: Words = ()


def _source(value: object) -> object:
    return {"path": value} if isinstance(value, str | os.PathLike) else value


Sources = Annotated[tuple[Annotated[Source, BeforeValidator(_source)], ...], BeforeValidator(listed)]


class Mcp(Section):
    """The MCP servers behind the gateway; docs/mcp.md describes each key."""

    servers: Locations = ()
    snapshot: Location | None = None
    timeout: float = Field(default=60, gt=0, le=86_400)
    start_wait: float = Field(default=5, ge=0, le=86_400)

    def saved(self) -> list[Source]:
        """The snapshot's files, each a source that is named after its server."""
        files = sorted(self.snapshot.glob("*.json")) if self.snapshot else []
        return [Source(path=file, name=unquote(file.stem)) for file in files]
