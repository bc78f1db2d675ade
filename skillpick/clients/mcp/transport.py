"""Streams to a server, over stdio or HTTP."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
from mcp.client.oauth import AuthorizationRequiredError
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from skillpick.clients.mcp.entry import Entry
from skillpick.clients.mcp.leniency import read_leniently
from skillpick.clients.mcp.oauth import Account
from skillpick.errors import SkillpickError

_LARGEST_EVENT = 64 * 2**20


@asynccontextmanager
async def streams(
    server: str, entry: Entry, on_end: Callable[[], None], on_token: Callable[[str], None]
) -> AsyncIterator[Any]:
    """The SDK tells only a caller that the server has gone. `on_end` hears of it at once, before a call is lost."""
    read_leniently()
    async with AsyncExitStack() as stack:
        incoming, outgoing = await (_child(entry, stack) if entry.command else _remote(server, entry, stack, on_token))
        relayed, received = anyio.create_memory_object_stream[Any]()
        stack.enter_context(received)

        async def relay() -> None:
            with relayed, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                async for message in incoming:
                    await relayed.send(message)
            on_end()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(relay)
            yield received, outgoing
            tasks.cancel_scope.cancel()


async def _child(entry: Entry, stack: AsyncExitStack) -> Any:
    child = StdioServerParameters(command=entry.command, args=entry.args, env=entry.env, cwd=entry.cwd)
    try:
        return await stack.enter_async_context(stdio_client(child, sys.__stderr__ or sys.stderr))
    except OSError as error:
        raise SkillpickError(f'it cannot be started: {error.strerror}. Check "command" and "cwd".') from None
    except ValueError:
        raise SkillpickError(
            'it cannot be started: "args" or "env" holds a character that no program can get.'
        ) from None


async def _remote(server: str, entry: Entry, stack: AsyncExitStack, on_token: Callable[[str], None]) -> Any:
    """`on_token` hears of each access token, to keep it out of what is written."""
    auth = None if entry.has_token else await Account(server, entry.url, entry.oauth).auth()

    async def check(response: httpx2.Response) -> None:
        if auth:
            on_token(response.request.headers.get("authorization", "").removeprefix("Bearer "))
        elif response.status_code == 401 and entry.has_token:
            raise SkillpickError('it answers HTTP 401. Put a valid token in "headers", or remove that one to sign in.')
        elif response.status_code == 401:
            raise AuthorizationRequiredError

    def http(**_: Any) -> httpx2.AsyncClient:
        headers = {name: value.strip() for name, value in entry.headers.items()}
        # Each request has its own time limit, and a stream of notices has none.
        return httpx2.AsyncClient(headers=headers, auth=auth, timeout=None, event_hooks={"response": [check]})

    if entry.is_sse:
        return await stack.enter_async_context(sse_client(entry.url, httpx_client_factory=http))  # type: ignore[arg-type]
    client = await stack.enter_async_context(http())
    return await stack.enter_async_context(
        streamable_http_client(entry.url, http_client=client, max_sse_event_size=_LARGEST_EVENT)
    )
