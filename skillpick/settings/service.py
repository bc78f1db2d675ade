"""How the service listens, proxies and records."""

from typing import Literal

from pydantic import Field

from skillpick.settings.section import Section, Words


class Token(Section):
    """Who may call the service. The secret stays in the environment variable `env`, out of files."""

    env: str
    role: Literal["route", "run", "admin"] = "route"
    only: Words | None = None


class Service(Section):
    """How `serve` listens; docs/operations.md describes each key."""

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    allowed_hosts: Words = ()
    tokens: dict[str, Token] = {}
    max_waiting: int = Field(default=128, ge=1)


class Proxy(Section):
    """Where `serve` sends chat requests on to; docs/proxy.md describes each key."""

    upstream: str | None = Field(default=None, repr=False)
    api_key_env: str | None = None
    shadow: bool = False
    add_catalogue: bool = False
    max_tools: int = Field(default=128, ge=1)


class Recording(Section):
    enabled: bool = False
    max_days: float = Field(default=30, gt=0, le=36_500)
    max_requests: int = Field(default=100_000, ge=1)
