"""A limit on a request's address and headers, which uvicorn would read into memory without end."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

LARGEST_HEAD = 1_000_000


class Protocol(HttpToolsProtocol):
    _outside_bodies = 0
    """The bytes that have come since a head ended, or a part of a body came."""

    def data_received(self, data: bytes) -> None:
        self._outside_bodies += len(data)
        super().data_received(data)
        if self._outside_bodies > LARGEST_HEAD and not self.transport.is_closing():
            self.send_400_response(f"The headers are larger than the limit of {LARGEST_HEAD:,} bytes.")

    def on_headers_complete(self) -> None:
        self._outside_bodies = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._outside_bodies = 0
        super().on_body(body)
