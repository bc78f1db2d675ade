"""Streams to a server, over stdio or HTTP."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from skillpick.clients.mcp.entry import Entry
from skillpick.errors import SkillpickError

_LARGEST_EVENT = 64 * 2**20


@asynccontextmanager
async def streams(entry: Entry, on_end: Callable[[], None]) -> AsyncIterator[Any]:
    """The SDK tells only a caller that the server has gone. `on_end` hears of it at once, before a call is lost."""
    async with AsyncExitStack() as stack:
        incoming, outgoing = await _opened(entry, stack)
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


async def _opened(entry: Entry, stack: AsyncExitStack) -> Any:
    if entry.command:
        child = StdioServerParameters(command=entry.command, args=entry.args, env=entry.env, cwd=entry.cwd)
        try:
            return await stack.enter_async_context(stdio_client(child, sys.__stderr__ or sys.stderr))
        except OSError as error:
            raise SkillpickError(f'it cannot be started: {error.strerror}. Check "command" and "cwd".') from None
        except ValueError:
            raise SkillpickError(
                'it cannot be started: "args" or "env" holds a character that no program can get.'
            ) from None

    def http(**_: Any) -> httpx2.AsyncClient:
        headers = {name: value.strip() for name, value in entry.headers.items()}
        # Each request has its own time limit, and a stream of notices has none.
        return httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [_refuse_sign_in]})

    if entry.is_sse:
        return await stack.enter_async_context(sse_client(entry.url, httpx_client_factory=http))  # type: ignore[arg-type]
    client = await stack.enter_async_context(http())
    return await stack.enter_async_context(
        streamable_http_client(entry.url, http_client=client, max_sse_event_size=_LARGEST_EVENT)
    )


async def _refuse_sign_in(response: httpx2.Response) -> None:
    if response.status_code == 401:
        raise SkillpickError('it answers HTTP 401. Put a valid token in "headers": browser sign-in is not supported.')
