"""The client on whose behalf a server is called, and the questions that the server has for it."""

import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import anyio
from mcp import MCPError
from mcp.types import INVALID_REQUEST, ClientCapabilities, InputRequest, InputResponse

LONGEST_ANSWER = 600
"""Seconds that a user or a client may take over a server's question."""


async def ask_nobody(_: InputRequest) -> InputResponse:
    raise MCPError(INVALID_REQUEST, "The client behind skillpick cannot answer this request.")


@dataclass(frozen=True)
class Requester:
    """The default is a caller that is no MCP client. The callbacks run on the servers' event loop."""

    client: object = field(default_factory=object)
    """Equal for requests that are known to come from one client."""
    capabilities: ClientCapabilities = field(default_factory=ClientCapabilities)
    params: dict[str, Any] = field(default_factory=dict)
    """What goes to the server with the request: `_meta`, and on a retry `inputResponses` and `requestState`."""
    progress: Callable[[float, float | None, str | None], Awaitable[None]] | None = None
    ask: Callable[[InputRequest], Awaitable[InputResponse]] = ask_nobody
    retries: bool = False
    """Whether it takes an InputRequiredResult as the answer, and sends the request again itself."""


class Calls:
    """The requests under way on one connection. A server's time runs only while it waits for no client."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._requesters: dict[anyio.CancelScope, Requester] = {}
        self._asked: list[object] = []

    @contextmanager
    def timed(self, requester: Requester) -> Iterator[Callable[[], None]]:
        """Raises TimeoutError. What it gives starts the time again."""
        with anyio.fail_after(self._timeout) as scope:
            self._requesters[scope] = requester
            try:
                yield lambda: self._restart(scope)
            finally:
                del self._requesters[scope]

    def requester(self, otherwise: Requester) -> Requester:
        """Before 2026 a question does not say which request it belongs to, and it must reach no other client."""
        under_way = list(self._requesters.values()) or [otherwise]
        if any(each.client != under_way[0].client for each in under_way):
            raise MCPError(INVALID_REQUEST, "skillpick cannot tell which of several clients to ask. Try again.")
        return under_way[-1]

    async def ask(self, requester: Requester, question: InputRequest) -> InputResponse:
        self._asked.append(requester.client)
        try:
            self._restart_all(requester.client)
            with anyio.move_on_after(LONGEST_ANSWER):
                return await requester.ask(question)
            raise MCPError(INVALID_REQUEST, f"The client did not answer in {LONGEST_ANSWER} seconds.")
        finally:
            self._asked.remove(requester.client)
            self._restart_all(requester.client)

    def _restart_all(self, client: object) -> None:
        for scope, requester in self._requesters.items():
            if requester.client == client:
                self._restart(scope)

    def _restart(self, scope: anyio.CancelScope) -> None:
        if requester := self._requesters.get(scope):
            scope.deadline = math.inf if requester.client in self._asked else anyio.current_time() + self._timeout
