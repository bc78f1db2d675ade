"""The client behind a request, as a server meets it: its `_meta`, its wish for progress, and its answers."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.server.session import ServerSession
from mcp.shared.message import ServerMessageMetadata
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import RootModel

from skillpick.clients.mcp.requester import LONGEST_ANSWER, Requester, ask_nobody
from skillpick.service.tokens import Caller

T = TypeVar("T")
Context = ServerRequestContext[Any, Any]
Work = Callable[[Requester], Coroutine[Any, Any, Any]]

SESSION = "skillpick.session"
"""Set in the ASGI scope of a request that belongs to a session, or opens one."""
_HELD = "skillpick-held:"
_Answer = RootModel[types.InputResponse]


def session_of(context: Context) -> str | None:
    """What a client's requests have in common, if anything."""
    if context.request is None:
        return "stdio"
    return context.request.headers.get("mcp-session-id", "") if SESSION in context.request.scope else None


def is_modern(context: Context) -> bool:
    return context.protocol_version in MODERN_PROTOCOL_VERSIONS


def passable(declared: types.ClientCapabilities | None) -> types.ClientCapabilities:
    """The capabilities that work through the gateway."""
    can = declared or types.ClientCapabilities()
    return types.ClientCapabilities(elicitation=can.elicitation, sampling=can.sampling, roots=can.roots)


def called_from_afar(work: Callable[..., Coroutine[Any, Any, T]]) -> Callable[..., Awaitable[T]]:
    """For the servers' event loop to call, while it runs on this one."""
    loop = asyncio.get_running_loop()
    return lambda *arguments: asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(*arguments), loop))


async def ask(session: ServerSession, question: types.InputRequest, during: Context | None = None) -> Any:
    """As a request of our own, which only clients before 2026 take."""
    if not _can_answer(session, question):
        return await ask_nobody(question)
    if isinstance(params := question.params, types.ElicitRequestURLParams) and not params.elicitation_id:
        params.elicitation_id = secrets.token_urlsafe()
    metadata = ServerMessageMetadata(related_request_id=during.request_id if during else None)
    return (await session.send_request(question, _Answer, metadata=metadata)).root


class Relay:
    """Runs clients' requests to servers.

    A server before 2026 asks its question in the middle of a call, while a later client expects the question as the
    result, and sends the request again with the answer. Between those two, the call is held here.
    """

    def __init__(self) -> None:
        self._held: dict[tuple[Caller, str, str], _Call] = {}

    async def run(self, caller: Caller, context: Context, work: Work) -> Any:
        params = context.params or {}
        if str(state := params.get("requestState")).startswith(_HELD):
            if not (call := self._held.pop((caller, context.method, str(state)), None)):
                raise MCPError(types.INVALID_PARAMS, "This request is no longer waiting for an answer.")
            call.resume(context)
        elif not (call := _Call(context)).may_be_held:
            return await call.finished(work)
        else:
            call.task = asyncio.create_task(call.finished(work))
        if not (questions := await call.next_questions()):
            return call.task.result()
        self._held[key := (caller, context.method, _HELD + secrets.token_urlsafe())] = call
        asyncio.get_running_loop().call_later(LONGEST_ANSWER, self._abandon, key)
        return types.InputRequiredResult(input_requests=questions, request_state=key[2])

    def _abandon(self, key: tuple[Caller, str, str]) -> None:
        if (call := self._held.pop(key, None)) and not call.task.cancel():
            call.task.exception()  # Nobody is left to tell.


class _Call:
    task: asyncio.Task[Any]

    def __init__(self, context: Context) -> None:
        self._context = context
        self._can = passable(context.session.client_capabilities)
        self.may_be_held = is_modern(context) and any(value is not None for _, value in self._can)
        self._questions: dict[str, tuple[types.InputRequest, asyncio.Future[Any]]] = {}
        self._news, self._in_order = asyncio.Event(), asyncio.Lock()

    async def finished(self, work: Work) -> Any:
        try:
            result = await work(self._requester())
            async with self._in_order:  # After the last report of progress.
                return result
        finally:
            self._news.set()

    async def next_questions(self) -> dict[str, types.InputRequest]:
        """There are none once the call has ended."""
        try:
            while not (self._questions or self.task.done()):
                await self._news.wait()
                self._news.clear()
        except asyncio.CancelledError:
            self.task.cancel()
            raise
        return {key: question for key, (question, _) in self._questions.items()}

    def resume(self, context: Context) -> None:
        """A question that is still without an answer is asked again."""
        self._context = context
        for key, answer in ((context.params or {}).get("inputResponses") or {}).items():
            if (asked := self._questions.pop(key, None)) and not asked[1].done():
                asked[1].set_result(answer)

    def _requester(self) -> Requester:
        context, sent = self._context, self._context.params or {}
        params = {key: sent[key] for key in ("inputResponses", "requestState") if key in sent and is_modern(context)}
        meta = sent.get("_meta") or {}
        # The protocol's own keys are about this connection, and the next one has its own.
        if passed := {
            key: meta[key] for key in meta if not key.startswith(("io.modelcontextprotocol/", "progressToken"))
        }:
            params["_meta"] = passed
        progress = called_from_afar(self._progress) if "progressToken" in meta else None
        client = session_of(context) or self
        return Requester(client, self._can, params, progress, called_from_afar(self._ask), retries=is_modern(context))

    async def _progress(self, progress: float, total: float | None, message: str | None) -> None:
        async with self._in_order:
            await self._context.session.report_progress(progress, total, message)

    async def _ask(self, question: types.InputRequest) -> Any:
        session = self._context.session
        if not (self.may_be_held and _can_answer(session, question)):
            return await ask(session, question, self._context)
        answer = asyncio.get_running_loop().create_future()
        self._questions[key := secrets.token_hex(8)] = question, answer
        self._news.set()
        try:
            return _Answer.model_validate(await answer).root
        finally:
            self._questions.pop(key, None)


def _can_answer(session: ServerSession, question: types.InputRequest) -> bool:
    needs: dict[str, Any] = {"roots": {}}
    if isinstance(question, types.ElicitRequest):
        needs = {"elicitation": {question.params.mode: {}}}
    elif isinstance(question, types.CreateMessageRequest):
        needs = {"sampling": {"tools": {}} if question.params.tools else {}}
    return session.check_client_capability(types.ClientCapabilities.model_validate(needs))
