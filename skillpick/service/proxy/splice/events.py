"""Server-sent events."""

import json
import re
from typing import Any, NamedTuple

Json = dict[str, Any]

_GAP = re.compile(rb"(?<=\n\n)|(?<=\n\r\n)")


class Event(NamedTuple):
    raw: bytes
    data: Json | None
    """None for a comment, and for OpenAI's closing [DONE]."""

    def saying(self, data: Json) -> bytes:
        """The event with other data. It keeps its bytes if that is the same."""
        return self.raw if data == self.data else written(data)


def written(data: Json) -> bytes:
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data, separators=(',', ':'))}\n\n".encode()


def parsed(document: bytes | str) -> Json | None:
    try:
        value = json.loads(document)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def events_in(block: bytes) -> list[Event]:
    return [
        Event(raw, parsed(b"\n".join(line[5:] for line in raw.splitlines() if line.startswith(b"data:"))))
        for raw in _GAP.split(block)
        if raw
    ]


class Framer:
    """Cuts a stream's pieces where events end."""

    def __init__(self) -> None:
        self.rest = bytearray()

    def whole_events(self, piece: bytes) -> bytes:
        if not self.rest and piece.endswith(b"\n\n"):
            return piece
        start = max(len(self.rest) - 2, 0)
        self.rest += piece
        end = max(
            (at + len(gap) for gap in (b"\n\n", b"\n\r\n") if (at := self.rest.rfind(gap, start)) >= 0), default=0
        )
        block = bytes(self.rest[:end])
        del self.rest[:end]
        return block
