"""One server's entry in the `mcpServers` settings, in any client's dialect."""

import json
import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from dotenv import dotenv_values
from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from skillpick.clients.mcp.oauth import OAuth
from skillpick.clients.mcp.restrictions import ToolFilter, withheld
from skillpick.clients.mcp.variables import Variables, workspace
from skillpick.errors import SkillpickError

_FILLED = ("command", "cwd", "url", "httpUrl", "serverUrl", "type")
_TIMEOUTS = ("startup_timeout_sec", "tool_timeout_sec")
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
    oauth: OAuth = OAuth()
    login: str = "skillpick login"
    """The command that signs in to this server."""

    start_timeout: float | None = Field(None, validation_alias="startup_timeout_sec", gt=0, le=86_400)
    call_timeout: float | None = Field(None, validation_alias="tool_timeout_sec", gt=0, le=86_400)
    tools: ToolFilter = ToolFilter()
    withheld: frozenset[str] = frozenset()
    secrets: list[str] = []
    """The values in "env" and "headers" that came from the environment."""

    @classmethod
    def read(cls, written: object, folder: Path, denied: Iterable[str] = (), *, literal: bool = False) -> Self:
        """With its variables filled in. A command runs in `folder`, unless the entry says otherwise."""
        if not isinstance(written, dict):
            raise SkillpickError('expected an object with a "command" or a "url".')
        given = {key: value for key, value in written.items() if value is not None}
        tools, variables = ToolFilter.of(given, denied), Variables(folder, literal=literal)
        env = _environment(given, variables, folder)
        headers = _headers(given, variables, env)
        secrets = list(variables.used)
        filled = {key: variables.filled(key, given[key], env) for key in _FILLED if key in given}
        filled |= {"args": _arguments(given, variables, env), "env": env, "headers": headers, "tools": tools}
        filled |= {key: given[key] for key in _TIMEOUTS if key in given}
        filled |= {"oauth": variables.filled("oauth", _oauth(given), env), "withheld": withheld(given)}
        variables.refuse_unfilled()
        try:
            entry = cls.model_validate(filled)
        except ValidationError as error:
            first = error.errors()[0]
            field = f'"{".".join(map(str, first["loc"]))}": ' if first["loc"] else ""
            raise SkillpickError(f"{field}{first['msg'].removeprefix('Value error, ')}.") from None
        secrets.append(entry.oauth.client_secret)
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
    def has_token(self) -> bool:
        """If so, it does not sign in."""
        return any(name.lower() == "authorization" for name in self.headers)

    @property
    def is_sse(self) -> bool:
        return self.type == "sse" or (not self.type and urlsplit(self.url).path.endswith("/sse"))


def is_gateway(written: dict[str, Any]) -> bool:
    """Whether this starts `skillpick mcp`, which from the same file would start itself without end."""
    if not isinstance(args := written.get("args", []), list):
        return False
    words = Variables(Path()).filled("args", [written.get("command"), *args], {})
    return bool(_GATEWAY.search(" ".join(map(str, words))))


def _environment(given: dict[str, Any], variables: Variables, folder: Path) -> dict[str, str]:
    """As in VS Code, "env" beats "envFile", and a null takes a variable away."""
    if not isinstance(written := given.get("env", {}), dict):
        raise SkillpickError('"env" should be an object, such as {"NAME": "value"}.')
    stored = _read_env_file(str(given["envFile"]), folder) if "envFile" in given else {}
    names = (each.get("name") if isinstance(each, dict) else each for each in _typed(given, "env_vars", list))
    stored |= {str(name): value for name in names if (value := variables.named(name))}
    siblings = {name: str(each) for name, each in written.items() if each and "$" not in str(each)}
    env = stored | variables.filled("env", written, stored | siblings)
    # The SDK passes on a few variables whatever we say, so these can only be emptied.
    env |= {name: "" for name in DEFAULT_INHERITED_ENV_VARS if env.get(name, "") is None}
    return {name: each if isinstance(each, str) else json.dumps(each) for name, each in env.items() if each is not None}


def _headers(given: dict[str, Any], variables: Variables, env: dict[str, str]) -> dict[str, Any]:
    """All keys but "headers" are Codex's, which leaves out a header whose variable is not set."""
    headers = variables.filled("headers", _typed(given, "headers", dict) | _typed(given, "http_headers", dict), env)
    named = {header: variables.named(name) for header, name in _typed(given, "env_http_headers", dict).items()}
    if "bearer_token_env_var" in given:
        named["Authorization"] = f"Bearer {variables.named(given['bearer_token_env_var'], needed=True)}"
    return dict(headers) | {header: value for header, value in named.items() if value}


def _oauth(given: dict[str, Any]) -> dict[str, Any]:
    """Codex has two of its settings beside "oauth"."""
    written: dict[str, Any] = next((given[key] for key in ("oauth", "auth") if isinstance(given.get(key), dict)), {})
    return {"scopes": given.get("scopes"), "resource": given.get("oauth_resource")} | written


def _typed(given: dict[str, Any], key: str, kind: type[dict[str, Any] | list[Any]]) -> Any:
    if not isinstance(value := given.get(key, kind()), kind):
        raise SkillpickError(f'"{key}" should be {"a list" if kind is list else "an object"}.')
    return value


def _read_env_file(written: str, folder: Path) -> dict[str, str]:
    variables = Variables(folder)
    file = workspace(folder) / Path(variables.filled("envFile", written, {})).expanduser()
    variables.refuse_unfilled()
    try:
        with file.open(encoding="utf-8-sig") as stream:
            values = dotenv_values(stream=stream, interpolate=False)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "save it as UTF-8"
        raise SkillpickError(f'its "envFile" {file} cannot be read: {cause}.') from None
    return {name: value for name, value in values.items() if value is not None}


def _arguments(given: dict[str, Any], variables: Variables, env: dict[str, str]) -> object:
    """A shell and mcp-remote fill in the entry's own variables themselves, which keeps them out of `ps`."""
    if not isinstance(args := given.get("args", []), list):
        return args
    is_shell = Path(str(given.get("command"))).name in ("sh", "bash", "zsh")
    flags = ("-c", "-lc") if is_shell else ("--header",) if "mcp-remote" in str([given.get("command"), args]) else ()
    left = {name: f"${{{name}}}" for name in env}
    return [variables.filled("args", arg, left if before in flags else env) for before, arg in pairwise(["", *args])]
