"""Reading a request's body, within limits."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from skillpick.schema.values import strict_json

LARGEST_BODY = 4_000_000
_SECONDS_TO_SEND = 30


async def read_body(request: Request, limit: int = LARGEST_BODY) -> bytes:
    """A body that declares too great a length is refused before any of it is read."""
    chunks, size, declared = [], 0, int(request.headers.get("content-length", 0))
    try:
        async with asyncio.timeout(_SECONDS_TO_SEND):
            stream = request.stream()
            while max(size, declared) <= limit and (chunk := await anext(stream)):
                chunks.append(chunk)
                size += len(chunk)
            await stream.aclose()
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the body did not arrive within the limit of {_SECONDS_TO_SEND} seconds.") from None
    if max(size, declared) > limit:
        raise HTTPException(413, f"the body is larger than the limit of {limit:,} bytes.")
    return b"".join(chunks)


def parse_body(body: bytes) -> Any:
    try:
        return strict_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise HTTPException(400, f"the body is not valid JSON: {error!s:.200}.") from None


class JsonRequest(Request):
    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            self._body = await read_body(self)
        return self._body

    async def json(self) -> Any:
        return parse_body(await self.body())


class JsonRoute(APIRoute):
    """Takes any body as JSON, as `curl -d` sends it. It is the check of Origin that keeps out other sites' forms."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            request.scope["headers"] = [(b"content-type", b"application/json"), *request.scope["headers"]]
            return await handler(JsonRequest(request.scope, request.receive))

        return handle


class DirectRoute(APIRoute):
    """For a hot `async (body, request) -> Response`. It leaves out FastAPI's solving of dependencies."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        model = self.endpoint.__annotations__["body"]

        async def handle(request: Request) -> Response:
            request = JsonRequest(request.scope, request.receive)
            try:
                body = model.model_validate(await request.json())
            except ValidationError as error:
                raise RequestValidationError(
                    [each | {"loc": ("body", *each["loc"])} for each in error.errors()]
                ) from None
            response: Response = await self.endpoint(body, request)
            return response

        return handle
