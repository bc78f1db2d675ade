"""A connection to one server, which mends itself."""

import asyncio
import logging
import math
from contextlib import suppress
from importlib.metadata import version
from typing import Any, Literal

import anyio
import httpx2
from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError
from mcp.types import CallToolResult, Implementation, ToolListChangedNotification
from pydantic import ValidationError

from skillpick.clients.mcp.entry import Entry
from skillpick.clients.mcp.listing import Tool, all_tools, subscribe
from skillpick.clients.mcp.transport import streams
from skillpick.errors import SkillpickError

log = logging.getLogger("skillpick")

_POLL_SECONDS = 60
_LEAST_SECONDS_BETWEEN_LISTS = 0.2
_LONGEST_PAUSE = 300


class NoAnswer(SkillpickError):
    """An error that the server did answer with is an MCPError. Only after UNREACHABLE has nothing been sent."""

    def __init__(self, code: Literal["UNREACHABLE", "TIMEOUT", "CRASHED"], message: str) -> None:
        super().__init__(message)
        self.code = code


class Connection:
    """Its methods belong to one event loop. `tools` and `problem` may be read from any thread."""

    def __init__(self, name: str, entry: Entry, timeout: float) -> None:
        self.name, self._entry, self._timeout = name, entry, timeout
        self.tools: list[Tool] | None = None
        """The last whole list."""
        self.problem: str | None = "it is still starting."
        self._client: Client | None = None
        self._tried, self._wanted, self._stale = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def keep(self) -> None:
        """Connects, and does so again whenever the server goes: after a growing pause, or at once for a call."""
        pause = 1
        while True:
            began = anyio.current_time()
            try:
                await self._session()
            except Exception as error:
                self.problem = _cause(error, self._timeout)
            self._client = None
            self._tried.set()
            pause = 1 if anyio.current_time() - began > _LONGEST_PAUSE else min(2 * pause, _LONGEST_PAUSE)
            with anyio.move_on_after(pause):
                await self._wanted.wait()

    async def tried(self) -> None:
        """Returns when the attempt to connect has ended, well or not."""
        await self._tried.wait()

    async def call(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        """Never sent twice, unless the server says that it did not know the session, as after a restart."""
        with suppress(SessionNotFoundError):
            return await self._call(tool, arguments)
        return await self._call(tool, arguments)

    async def _call(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        client, server = await self._connected(), f'The MCP server "{self.name}"'
        if not any(each["name"] == tool for each in self.tools or ()):
            raise NoAnswer("UNREACHABLE", f'{server} has no tool "{tool}" now.')
        try:
            return await client.call_tool(tool, arguments)
        except RequestTimeoutError:
            self._stale.set()  # If it cannot list its tools either, it hangs, and is started again.
            raise NoAnswer("TIMEOUT", f"{server} did not answer in {self._timeout:g} seconds.") from None
        except ConnectionClosedError:
            self._drop(client)
            raise NoAnswer("CRASHED", f"{server} closed the connection.") from None
        except SessionNotFoundError:
            self._drop(client)
            raise
        except (ValidationError, RuntimeError):
            raise NoAnswer("CRASHED", f"{server} answered with something other than a result.") from None

    async def _connected(self) -> Client:
        with anyio.move_on_after(self._timeout):
            # Twice, since the first may only see the end of the old session.
            for _ in range(2):
                if not self._client:
                    self._tried.clear()
                    self._wanted.set()
                    await self._tried.wait()
        if not self._client:
            raise NoAnswer("UNREACHABLE", f'The MCP server "{self.name}" is down: {self.problem}')
        return self._client

    def _drop(self, client: Client | None) -> None:
        if client and client is self._client:
            self._client, self.problem = None, "it closed the connection."
            self._stale.set()

    async def _session(self) -> None:
        client = Client(
            streams(self._entry, on_end=lambda: self._drop(client)),
            read_timeout_seconds=self._timeout,
            message_handler=self._notice,
            client_info=Implementation(name="skillpick", version=version("skillpick")),
            validate_tool_results=False,
            cache=None,
        )
        self._wanted.clear()
        self._stale.clear()
        with anyio.fail_after(self._timeout) as starting:
            async with client, anyio.create_task_group() as tasks:
                await self._list(client)
                starting.deadline = math.inf
                self._client, self.problem = client, None
                self._wanted.clear()
                self._tried.set()
                tasks.start_soon(subscribe, client, self._stale.set)
                try:
                    await self._follow(client)
                finally:
                    self._client = None
                tasks.cancel_scope.cancel()

    async def _follow(self, client: Client) -> None:
        while True:
            with anyio.move_on_after(_POLL_SECONDS):
                await self._stale.wait()
            self._stale.clear()
            if self._client is not client:
                return
            try:
                await self._list(client)
            except (ConnectionClosedError, RequestTimeoutError, SessionNotFoundError):
                raise
            except (MCPError, ValidationError, SkillpickError) as error:
                log.warning('The MCP server "%s" keeps its last list: %s', self.name, _cause(error, self._timeout))
            await anyio.sleep(_LEAST_SECONDS_BETWEEN_LISTS)

    async def _list(self, client: Client) -> None:
        with anyio.fail_after(self._timeout):
            listed = await all_tools(client, self.name)
        self.tools = [tool for tool in listed if self._entry.tools.admits(self.name, tool)]

    async def _notice(self, message: object) -> None:
        if isinstance(message, ToolListChangedNotification):
            self._stale.set()


def _cause(error: BaseException, timeout: float) -> str:
    """In our own words where we can, since a library's may quote an address that holds a key."""
    match error:
        case BaseExceptionGroup():
            return _cause(error.exceptions[0], timeout)
        case SkillpickError():
            return str(error)
        case TimeoutError() | RequestTimeoutError():
            return f"it did not answer in {timeout:g} seconds. If it needs longer, raise mcp.timeout."
        case ConnectionClosedError():
            return "it closed the connection."
        case MCPError():
            return f"it answered with the error {error.code}, {error.message!r:.200}."
        case httpx2.HTTPError():
            return f'it cannot be reached ({type(error).__name__}). Check its "url".'
    return f"it does not follow the protocol ({type(error).__name__})."
