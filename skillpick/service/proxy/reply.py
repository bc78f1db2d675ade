"""What the client is sent."""

from collections.abc import Mapping

import aiohttp
from starlette.types import Send

from skillpick.service.proxy.upstream import OF_ONE_CONNECTION

_NOT_RETURNED = OF_ONE_CONNECTION | {"date", "set-cookie", "alt-svc", "strict-transport-security", "content-encoding"}
_LARGEST_COPY = 16_000_000


class Reply:
    """It starts with its first byte, and takes the status and headers of the upstream's answer at that moment."""

    def __init__(self, send: Send, ours: Mapping[str, str] | None = None, *, copied: bool = False) -> None:
        self._send, self._room = send, _LARGEST_COPY if copied else 0
        self.ours = dict(ours or {})
        self.started = False
        self.copy = bytearray()

    async def relay(self, answer: aiohttp.ClientResponse) -> None:
        """Passes on each piece as it arrives."""
        await self._start(answer, None if "content-encoding" in answer.headers else answer.content_length)
        async for piece in answer.content.iter_any():
            await self.write(answer, piece)
        await self.end(answer)

    async def write(self, answer: aiohttp.ClientResponse, piece: bytes) -> None:
        if piece:
            await self._put(answer, piece, more=True)

    async def end(self, answer: aiohttp.ClientResponse, piece: bytes = b"") -> None:
        await self._put(answer, piece, more=False)

    async def _put(self, answer: aiohttp.ClientResponse, piece: bytes, *, more: bool) -> None:
        if not self.started:
            await self._start(answer, None if more else len(piece))
        if len(self.copy) < self._room:
            self.copy += piece
        await self._send({"type": "http.response.body", "body": piece, "more_body": more})

    async def _start(self, answer: aiohttp.ClientResponse, length: int | None) -> None:
        self.started = True
        theirs = ((key.lower(), value) for key, value in answer.raw_headers)
        headers = [
            (key, value) for key, value in theirs if key.decode() not in _NOT_RETURNED and key != b"content-length"
        ]
        ours = self.ours | ({} if length is None else {"content-length": str(length)})
        headers += [(key.encode(), value.encode()) for key, value in ours.items()]
        await self._send({"type": "http.response.start", "status": answer.status, "headers": headers})
