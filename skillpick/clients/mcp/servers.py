"""All the servers that a team's settings name."""

import asyncio
import atexit
import threading
from collections.abc import Mapping
from concurrent import futures
from contextlib import ExitStack
from typing import Any, Self

from anyio.from_thread import start_blocking_portal
from mcp.types import CallToolResult

from skillpick.clients.mcp.connection import Connection, NoAnswer
from skillpick.clients.mcp.entry import Entry
from skillpick.clients.mcp.listing import Tool


class Servers:
    """They are served from a thread of their own, so that any thread or event loop can call them."""

    def __init__(self, entries: Mapping[str, Entry | str], timeout: float) -> None:
        """In place of an entry, a text says why that server is disabled."""
        self.names, self.timeout = sorted(entries), timeout
        self.entries = [entry for entry in entries.values() if isinstance(entry, Entry)]
        self._disabled = {name: entry for name, entry in entries.items() if isinstance(entry, str)}
        self._connections = {
            name: Connection(name, entry, timeout) for name, entry in entries.items() if isinstance(entry, Entry)
        }
        self._started: set[str] = set()
        self._lock, self._stack = threading.Lock(), ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._stack.callback(self._portal.call, self._portal.stop, True)
        atexit.register(self.close)

    def start(self, *, wait: float | None = None) -> None:
        """Waits until each has connected or failed, or for `wait` seconds. Without it, a call starts its own server."""
        chosen = [self._kept(name) for name in self._connections]
        futures.wait([self._portal.start_task_soon(each.tried) for each in chosen], wait)

    def close(self) -> None:
        """When this returns, the child processes have ended."""
        atexit.unregister(self.close)
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def tools(self) -> dict[str, list[Tool]]:
        """The last list of each server that has given one."""
        return {name: each.tools for name, each in self._connections.items() if each.tools is not None}

    @property
    def problems(self) -> dict[str, str]:
        """A sentence on each server that cannot be called now."""
        down = {name: each.problem for name, each in self._connections.items() if name in self._started}
        return self._disabled | {name: f'The MCP server "{name}" is down: {why}' for name, why in down.items() if why}

    async def call(self, server: str, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        """Raises the server's own MCPError, or NoAnswer. Cancelling it cancels the call on the server."""
        if server not in self._connections:
            reason = "is disabled, as the log says" if server in self._disabled else "is not in the settings"
            raise NoAnswer("UNREACHABLE", f'The MCP server "{server}" {reason}.')
        return await asyncio.wrap_future(self._portal.start_task_soon(self._kept(server).call, tool, arguments))

    def _kept(self, name: str) -> Connection:
        with self._lock:
            if name not in self._started:
                self._started.add(name)
                self._portal.start_task_soon(self._connections[name].keep)
        return self._connections[name]
