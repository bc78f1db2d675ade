"""All the servers that a team's settings name."""

import asyncio
import atexit
import threading
from collections.abc import Callable, Coroutine, Mapping
from concurrent import futures
from contextlib import ExitStack, suppress
from typing import Any, Self, TypeVar

from anyio.from_thread import start_blocking_portal

from skillpick.clients.mcp.connection import Connection, NoAnswer
from skillpick.clients.mcp.entry import Entry
from skillpick.clients.mcp.exchange import LONGEST_CALL
from skillpick.clients.mcp.listing import Tool
from skillpick.clients.mcp.requester import Requester

T = TypeVar("T")


class Servers:
    """They are served from a thread of their own, so that any thread or event loop can call them."""

    longest_call = LONGEST_CALL

    def __init__(self, entries: Mapping[str, Entry | str], timeout: float) -> None:
        """In place of an entry, a text says why that server is disabled."""
        self.names = sorted(entries)
        self.entries = [entry for entry in entries.values() if isinstance(entry, Entry)]
        self._disabled = {name: entry for name, entry in entries.items() if isinstance(entry, str)}
        self.connections = {
            name: Connection(name, entry, timeout) for name, entry in entries.items() if isinstance(entry, Entry)
        }
        self._started: set[str] = set()
        self._lock, self._stack = threading.Lock(), ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._stack.callback(self._portal.call, self._portal.stop, True)
        self._loop = self._portal.call(asyncio.get_running_loop)
        atexit.register(self.close)

    def serve(self, host: Requester) -> None:
        """Before they start: the client that the servers are told of, and that they may ask between calls."""
        for each in self.connections.values():
            each.host = host

    def start(self, *, wait: float | None = None) -> None:
        """Waits until each has connected or failed, or for `wait` seconds. Without it, a call starts its own server."""
        chosen = [self._kept(name) for name in self.connections]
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
        return {name: each.tools for name, each in self.connections.items() if each.tools is not None}

    @property
    def problems(self) -> dict[str, str]:
        """A sentence on each server that cannot be called now."""
        down = {name: each.problem for name, each in self.connections.items() if name in self._started}
        return self._disabled | {name: f'The MCP server "{name}" is down: {why}' for name, why in down.items() if why}

    async def request(self, server: str, method: str, params: dict[str, Any], requester: Requester) -> Any:
        """Raises the server's own MCPError, or NoAnswer. Cancelling it cancels the request on the server."""
        if server not in self.connections:
            reason = "is disabled, as the log says" if server in self._disabled else "is not in the settings"
            raise NoAnswer("UNREACHABLE", f'The MCP server "{server}" {reason}.')
        return await self.run(self._kept(server).request, method, params, requester)

    async def run(self, work: Callable[..., Coroutine[Any, Any, T]], *arguments: object) -> T:
        """On the event loop that the connections belong to."""
        # The portal would block this loop until the other had taken the task.
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(*arguments), self._loop))

    def soon(self, work: Callable[..., object], *arguments: object) -> None:
        """The same without waiting, for as long as the servers run."""
        with suppress(RuntimeError):
            self._portal.start_task_soon(work, *arguments)

    def _kept(self, name: str) -> Connection:
        with self._lock:
            if name not in self._started:
                self._started.add(name)
                self._portal.start_task_soon(self.connections[name].keep)
        return self.connections[name]
