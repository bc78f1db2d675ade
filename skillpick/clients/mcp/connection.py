"""A connection to one server, which mends itself."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from operator import itemgetter
from typing import Any, Literal

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client.oauth import OAuthError
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError
from pydantic import ValidationError

from skillpick.clients.mcp.entry import Entry
from skillpick.clients.mcp.exchange import LONGEST_CALL, exchange, with_requesters_capabilities
from skillpick.clients.mcp.listing import KINDS, Item, Kind, Tool, sound_page, whole_list
from skillpick.clients.mcp.oauth import last_sign_in, refusal
from skillpick.clients.mcp.requester import Calls, Requester
from skillpick.clients.mcp.shelves import Shelves
from skillpick.clients.mcp.subscriptions import Subscriptions
from skillpick.clients.mcp.transport import streams
from skillpick.errors import SkillpickError

log = logging.getLogger("skillpick")

_POLL_SECONDS = 60
_LEAST_SECONDS_BETWEEN_LISTS = 0.2
_LONGEST_PAUSE = 300
_LONGEST_INSTRUCTIONS = 32_000


class NoAnswer(SkillpickError):
    """An error that the server did answer with is an MCPError. Only after UNREACHABLE has nothing been done."""

    def __init__(self, code: Literal["UNREACHABLE", "TIMEOUT", "CRASHED"], message: str) -> None:
        super().__init__(message)
        self.code = code


class Connection:
    """Its methods belong to one event loop. Its attributes may be read from any thread."""

    def __init__(self, name: str, entry: Entry, timeout: float) -> None:
        self.name, self.entry = name, entry
        self._timeout, self._call_timeout = entry.start_timeout or timeout, entry.call_timeout or timeout
        self.host = Requester()
        """Its capabilities are declared on connecting, and it gets the questions that come between calls."""
        self.tools: list[Tool] | None = None
        """The last whole list, as far as the entry admits it."""
        self.has_tools = False
        self.offers: frozenset[str] = frozenset()
        """Which of "prompts", "resources" and "completions" the server has, and the entry lets through."""
        self.instructions = ""
        self.problem: str | None = "it is still starting."
        self.access_token = ""
        self.shelves, self.subscriptions = Shelves(self._fetch), Subscriptions()
        self._calls = Calls(self._call_timeout)
        self._client: Client | None = None
        self._tried, self._wanted, self._stale = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._warned: set[str] = set()

    async def keep(self) -> None:
        """Connects, and does so again whenever the server goes: after a growing pause, or at once for a call."""
        pause = 1
        while True:
            began = anyio.current_time()
            try:
                await self._session()
            except Exception as error:
                self.problem = self._cause(error)
            self._client = None
            self._tried.set()
            pause = 1 if anyio.current_time() - began > _LONGEST_PAUSE else min(2 * pause, _LONGEST_PAUSE)
            with anyio.move_on_after(pause):
                await self._wanted_or_signed_in()

    async def tried(self) -> None:
        """Returns when the attempt to connect has ended, well or not."""
        await self._tried.wait()

    async def request(self, method: str, params: dict[str, Any], requester: Requester) -> Any:
        """Never sent twice, unless the server says that it did not know the session, as after a restart."""
        with suppress(SessionNotFoundError):
            return await self._request(method, params, requester)
        return await self._request(method, params, requester)

    async def notify(self, notification: types.ClientNotification) -> None:
        if self._client:
            await self._client.session.send_notification(notification)

    @property
    def needs_sign_in(self) -> bool:
        return self.entry.login in (self.problem or "")

    async def _request(self, method: str, params: dict[str, Any], requester: Requester) -> Any:
        client, server = await self._connected(), f'The MCP server "{self.name}"'
        if method == "tools/call" and not any(each["name"] == params["name"] for each in self.tools or ()):
            raise NoAnswer("UNREACHABLE", f'{server} has no tool "{params["name"]}" now.')
        try:
            return await exchange(client, self._calls, method, params, requester, partial(self._list, client))
        except (TimeoutError, RequestTimeoutError):
            self._stale.set()  # If it cannot list its tools either, it hangs, and is started again.
            raise NoAnswer("TIMEOUT", f"{server} did not answer in {self._call_timeout:g} seconds.") from None
        except OAuthError as error:
            if error.reason != "insufficient_scope":
                self._drop(client, self._cause(error))  # The next connection has the tokens of a later sign-in.
            raise NoAnswer("UNREACHABLE", f"{server} refused: {self._cause(error)}") from None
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

    async def _wanted_or_signed_in(self) -> None:
        before = last_sign_in()
        while not (self._wanted.is_set() or (self.needs_sign_in and last_sign_in() != before)):
            with anyio.move_on_after(1):
                await self._wanted.wait()

    def _drop(self, client: Client | None, problem: str = "it closed the connection.") -> None:
        if client and client is self._client:
            self._client, self.problem = None, problem
            self._stale.set()

    async def _session(self) -> None:
        can = self.host.capabilities
        client = Client(
            streams(self.name, self.entry, on_end=lambda: self._drop(client), on_token=self._note_token),
            read_timeout_seconds=LONGEST_CALL,  # Each request has a shorter limit of our own.
            message_handler=self._notice,
            middleware=[self._mended, with_requesters_capabilities],
            elicitation_callback=partial(self._ask, types.ElicitRequest) if can.elicitation else None,
            elicitation_capabilities=can.elicitation,
            sampling_callback=partial(self._ask, types.CreateMessageRequest) if can.sampling else None,
            sampling_capabilities=can.sampling,
            list_roots_callback=partial(self._ask, types.ListRootsRequest) if can.roots else None,
            client_info=types.Implementation(name="skillpick", version=version("skillpick")),
            cache=None,
        )
        self._wanted.clear()
        self._stale.clear()
        with anyio.fail_after(self._timeout) as starting:
            async with client, anyio.create_task_group() as tasks:
                await self._list(client)
                self.instructions = (client.instructions or "").strip()[:_LONGEST_INSTRUCTIONS]
                offers = (each for each in ("prompts", "resources", "completions") if each not in self.entry.withheld)
                self.offers = frozenset(each for each in offers if getattr(client.server_capabilities, each))
                self.shelves.changes.update(self.offers)
                starting.deadline = math.inf
                self._client, self.problem = client, None
                self._wanted.clear()
                self._tried.set()
                tasks.start_soon(self.subscriptions.keep, client, self._stale.set)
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
                log.warning('The MCP server "%s" keeps its last list: %s', self.name, self._cause(error))
            await anyio.sleep(_LEAST_SECONDS_BETWEEN_LISTS)

    async def _list(self, client: Client) -> None:
        with anyio.fail_after(self._timeout):
            listed = sorted(await whole_list(client, self.name, Kind.TOOL), key=itemgetter("name"))
        self.has_tools = bool(listed)
        self.tools = [tool for tool in listed if self.entry.tools.admits(self.name, tool)]

    async def _fetch(self, kind: Kind) -> list[Item] | None:
        if not (client := self._client):
            return None
        try:
            with anyio.fail_after(self._timeout):
                return await whole_list(client, self.name, kind)
        except Exception as error:
            # Many servers that have resources do not know of templates.
            if not (isinstance(error, MCPError) and error.code == types.METHOD_NOT_FOUND):
                self._warn(f"its {kind.field} cannot be listed: {self._cause(error)}")
            return None

    async def _mended(self, message: Any, call_next: Callable[[Any], Awaitable[Item]]) -> Item:
        result, kind = await call_next(message), KINDS.get(message.method)
        return sound_page(kind, message.context.protocol_version, result, self._warn) if kind else result

    async def _ask(self, question: Callable[..., types.InputRequest], _: object, params: object = None) -> Any:
        return await self._calls.ask(self._calls.requester(self.host), question(params=params))

    async def _notice(self, message: object) -> None:
        match message:
            case types.ToolListChangedNotification():
                self._stale.set()
            case types.PromptListChangedNotification():
                self.shelves.changes["prompts"] += 1
            case types.ResourceListChangedNotification():
                self.shelves.changes["resources"] += 1
            case types.ResourceUpdatedNotification():
                for heard in self.subscriptions.watchers.get(message.params.uri, ()):
                    heard()

    def _note_token(self, token: str) -> None:
        self.access_token = token

    def _warn(self, message: str) -> None:
        """Once, though a list is read every minute."""
        if message not in self._warned:
            self._warned.add(message)
            log.warning('The MCP server "%s": %s', self.name, message)

    def _cause(self, error: BaseException) -> str:
        """In our own words where we can, since a library's may quote an address that holds a key."""
        match error:
            case BaseExceptionGroup():
                return self._cause(error.exceptions[0])
            case SkillpickError():
                return str(error)
            case OAuthError():
                return refusal(error, self.entry.login)
            case TimeoutError() | RequestTimeoutError():
                return f"it did not answer in {self._timeout:g} seconds. If it needs longer, raise mcp.timeout."
            case ConnectionClosedError():
                return "it closed the connection."
            case MCPError():
                said = error.message.replace(self.access_token, "***") if self.access_token else error.message
                return f"it answered with the error {error.code}, {said!r:.200}."
            case httpx2.HTTPError():
                return f'it cannot be reached ({type(error).__name__}). Check its "url".'
        return f"it does not follow the protocol ({type(error).__name__})."
