"""Signing in to a server that the settings name, and out again. Nothing else opens a browser."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio
from mcp.client.oauth import OAuthError

from skillpick.clients.mcp.entry import Entry
from skillpick.clients.mcp.oauth import Account, refusal
from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.runtime.servers.configured import NO_FILE, read_servers
from skillpick.settings import Settings
from skillpick.skills.names import suggestion

T = TypeVar("T")


def sign_in(settings: Settings, server: str) -> int:
    """Tries the new tokens, and gives the number of tools."""
    if (entry := _remote_entry(settings, server)).has_token:
        raise SkillpickError(f'"{server}" has a token in its "headers". Remove that header to sign in instead.')
    _with_account(server, entry, Account.sign_in)
    with Servers({server: entry}, settings.mcp.timeout) as servers:
        servers.start()
        if problem := servers.problems.get(server):
            raise SkillpickError(f"you are signed in, but the server does not work. {problem}")
        return len(servers.tools[server])


def sign_out(settings: Settings, server: str) -> bool:
    return _with_account(server, _remote_entry(settings, server), Account.sign_out)


def _with_account(server: str, entry: Entry, work: Callable[[Account], Awaitable[T]]) -> T:
    try:
        return anyio.run(work, Account(server, entry.url, entry.oauth))
    except OAuthError as error:
        raise SkillpickError(f'the MCP server "{server}": {refusal(error, entry.login)}') from None


def _remote_entry(settings: Settings, server: str) -> Entry:
    if not settings.mcp.servers:
        raise SkillpickError(NO_FILE)
    entries = read_servers(settings.mcp.servers)
    if (entry := entries.get(server)) is None:
        raise SkillpickError(f'there is no MCP server "{server}".{suggestion(server, list(entries))}')
    if isinstance(entry, str):
        raise SkillpickError(entry)
    if entry.command:
        raise SkillpickError(f'"{server}" is a local program, which signs in by itself or takes a key in its "env".')
    return entry
