"""One server's entry in the `mcpServers` settings, in any client's dialect."""

import os
import re
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from skillpick.errors import SkillpickError

_VARIABLE = re.compile(
    r"\$\{(?:env:)?(?P<braced>[^{}]+?)(?::-(?P<default>[^{}]*))?\}|\$(?P<bare>[A-Za-z_]\w*)", re.ASCII
)
_FILLED = ("command", "args", "env", "cwd", "url", "httpUrl", "serverUrl", "headers")
_HEADER = re.compile(r"[\w-]+:[ -~]*", re.ASCII)
_GATEWAY = re.compile(r"\bskillpick(\.exe|[@=\[]\S*)? mcp\b")


class Entry(BaseModel):
    """It holds secrets, so no message quotes its values."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: Path = Path()

    url: str = Field("", validation_alias=AliasChoices("httpUrl", "url", "serverUrl"))
    type: str = ""
    headers: dict[str, str] = {}

    include: list[str] | None = Field(None, validation_alias="includeTools")
    exclude: list[str] = Field([], validation_alias=AliasChoices("excludeTools", "disabledTools"))

    secrets: list[str] = []
    """What the variables in "env" and "headers" hold."""

    @classmethod
    def read(cls, written: object, folder: Path) -> Self:
        """With its variables filled in. A command runs in `folder`, unless the entry says otherwise."""
        if not isinstance(written, dict):
            raise SkillpickError('expected an object with a "command" or a "url".')
        unset: list[str] = []
        given = {key: value for key, value in written.items() if value is not None}
        filled = {key: _filled(value, unset) if key in _FILLED else value for key, value in given.items()}
        if unset:
            raise SkillpickError(f"set {', '.join(dict.fromkeys(unset))} in the environment.")
        try:
            entry = cls.model_validate(filled)
        except ValidationError as error:
            first = error.errors()[0]
            field = f'"{".".join(map(str, first["loc"]))}": ' if first["loc"] else ""
            raise SkillpickError(f"{field}{first['msg'].removeprefix('Value error, ')}.") from None
        private = _VARIABLE.finditer(str([given.get("env"), given.get("headers")]))
        secrets = [os.environ.get(found["braced"] or found["bare"], "") for found in private]
        return entry.model_copy(update={"cwd": folder / entry.cwd.expanduser(), "secrets": secrets})

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if not self.command and not self.url.lower().startswith(("http://", "https://")):
            raise ValueError('give it a "command", or a "url" that begins with https:// or http://')
        for name, value in self.headers.items():
            if not _HEADER.fullmatch(f"{name}:{value.strip()}"):
                raise ValueError(f'the header "{name}" must be one line of ASCII')
        return self

    @property
    def is_sse(self) -> bool:
        return self.type == "sse" or (not self.type and urlsplit(self.url).path.endswith("/sse"))

    def wants(self, tool: str) -> bool:
        return tool not in self.exclude and (self.include is None or tool in self.include)


def is_gateway(written: object) -> bool:
    """Whether this starts `skillpick mcp`, which from the same file would start itself without end."""
    if not isinstance(written, dict) or not isinstance(args := written.get("args", []), list):
        return False
    return bool(_GATEWAY.search(" ".join(map(str, _filled([written.get("command"), *args], [])))))


def _filled(value: Any, unset: list[str]) -> Any:
    def fill(found: re.Match[str]) -> str:
        name = found["braced"] or found["bare"]
        if found["default"] is not None:
            return os.environ.get(name) or found["default"]
        if name not in os.environ:
            unset.append(name)
        return os.environ.get(name, "")

    if isinstance(value, dict):
        return {key: _filled(each, unset) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, unset) for each in value]
    return _VARIABLE.sub(fill, value) if isinstance(value, str) else value
