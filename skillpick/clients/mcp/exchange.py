"""One request to a server on a client's behalf, with its progress and its rounds of questions."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

import anyio
from mcp import Client, MCPError, types
from pydantic import BaseModel, TypeAdapter

from skillpick.clients.mcp.requester import Calls, Requester

LONGEST_CALL = 86_400
"""Seconds, however often the server reports progress."""
RawRequest = types.Request[dict[str, Any], str]
_MOST_ROUNDS = 20
_PAUSE = 0.25
_RESULTS: dict[str, TypeAdapter[Any]] = {
    "tools/call": TypeAdapter(types.CallToolResult | types.InputRequiredResult),
    "prompts/get": TypeAdapter(types.GetPromptResult | types.InputRequiredResult),
    "resources/read": TypeAdapter(types.ReadResourceResult | types.InputRequiredResult),
    "completion/complete": TypeAdapter(types.CompleteResult),
}
_requester: ContextVar[Requester | None] = ContextVar("requester", default=None)


async def exchange(
    client: Client,
    calls: Calls,
    method: str,
    params: dict[str, Any],
    requester: Requester,
    relist: Callable[[], Awaitable[None]],
) -> Any:
    """The server's result. Raises its MCPError, or TimeoutError."""
    _requester.set(requester)
    with calls.timed(requester) as restart:

        async def progress(progress: float, total: float | None, message: str | None) -> None:
            restart()
            if requester.progress:
                await requester.progress(progress, total, message)

        async def send(retry: dict[str, Any]) -> Any:
            request = RawRequest(method=method, params=requester.params | params | retry)
            wanted = progress if requester.progress else None
            return await client.session.send_request(request, _RESULTS[method], progress_callback=wanted)

        try:
            result = await send({})
        except MCPError as error:
            if error.code != types.HEADER_MISMATCH:
                raise
            await relist()  # The tool did not run, since its schema now wants other arguments repeated as headers.
            result = await send({})
        for _ in range(_MOST_ROUNDS):
            if requester.retries or not isinstance(result, types.InputRequiredResult):
                return result
            questions = (result.input_requests or {}).items()
            answers = {key: wire(await calls.ask(requester, question)) for key, question in questions}
            await anyio.sleep(0 if answers else _PAUSE)
            retry = {"inputResponses": answers or None, "requestState": result.request_state}
            result = await send({key: value for key, value in retry.items() if value is not None})
    raise MCPError(types.INTERNAL_ERROR, f"The server asked for input more than {_MOST_ROUNDS} times.")


async def with_requesters_capabilities(message: Any, call_next: Callable[[Any], Awaitable[Any]]) -> Any:
    """The SDK's middleware. Since 2026 each request declares capabilities, so these can be its client's own."""
    if (requester := _requester.get()) and types.CLIENT_CAPABILITIES_META_KEY in message.meta:
        message = message.with_meta({types.CLIENT_CAPABILITIES_META_KEY: wire(requester.capabilities)})
    return await call_next(message)


def wire(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)
