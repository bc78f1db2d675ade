"""A scripted model and MCP server, and clients that do next to nothing themselves."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import msgspec
from mcp import Client, StdioServerParameters

from bench.shared.data import ROOT, Row
from bench.shared.processes import SKILLPICK

EVENTS = 1000
"""In a streamed answer."""
_BUFFER = 2**24


class Reply(NamedTuple):
    status: int
    head: bytes
    body: bytes
    seconds: float


class Http:
    """One connection. A full client would take much of the processors that it shares with the service."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def to(cls, port: int) -> "Http":
        return cls(*await asyncio.open_connection("127.0.0.1", port, limit=_BUFFER))

    async def send(self, line: str, document: object = None, token: str = "none") -> Reply:
        body, start = msgspec.json.encode(document) if document else b"", perf_counter()
        headers = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: {len(body)}"
        self._writer.write(f"{line} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body)
        head, answer = await _message(self._reader)
        return Reply(int(head[9:12]), head, answer, perf_counter() - start)

    async def chat(self, messages: list[Row], tools: object, *, stream: bool = False) -> Reply:
        document = {"stream": stream, "model": "scripted", "messages": messages, "tools": tools}
        return await self.send("POST /v1/chat/completions", document)


class Upstream:
    """A model that answers at once."""

    port: int
    _last = b""

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def tools(self) -> list[Row]:
        """Those of the last request."""
        return list(json.loads(self._last)["tools"])

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Upstream"]:
        with closing(await asyncio.start_server(self._answer, "127.0.0.1", limit=_BUFFER)) as server:
            self.port = server.sockets[0].getsockname()[1]
            yield self

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        event = b'data: {"choices": [{"index": 0, "delta": {"content": "word"}}]}\n\n'
        with closing(writer), suppress(asyncio.IncompleteReadError, asyncio.CancelledError):
            while True:
                _, self._last = await _message(reader)
                if not self._last.startswith(b'{"stream":true'):
                    writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")
                    continue
                writer.write(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")
                for chunk in [*[event] * EVENTS, b""]:
                    writer.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
                    await asyncio.sleep(0)


def gateway(folder: Path, skills: Iterable[Row], *options: object) -> Client:
    """A client of `skillpick mcp`, in front of a scripted server that has these skills and answers at once."""
    tools = [_described(skill, "inputSchema") for skill in skills]
    (script := folder / "server.json").write_text(json.dumps({"first": {"tools": tools}}))
    entry = {"command": sys.executable, "args": [str(ROOT / "tests/service/gateway/scripted_server.py"), str(script)]}
    (servers := folder / "servers.json").write_text(json.dumps({"mcpServers": {"scripted": entry}}))
    line = [*SKILLPICK[1:], "mcp", "--servers", str(servers), *map(str, options)]
    return Client(StdioServerParameters(command=sys.executable, args=line, env=dict(os.environ), cwd=script.parent))


def as_tools(skills: Iterable[Row]) -> list[Row]:
    return [{"type": "function", "function": _described(skill, "parameters")} for skill in skills]


def asking(request: str) -> list[Row]:
    return [{"role": "user", "content": request}]


def _described(skill: Row, schema_key: str) -> Row:
    schema = skill.get("input_schema") or {"type": "object"}
    return {"name": skill["name"], "description": skill["description"], schema_key: schema}


async def _message(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if length := head.partition(b"content-length:")[2].partition(b"\r")[0]:
        return head, await reader.readexactly(int(length))
    return head, await reader.readuntil(b"\r\n0\r\n\r\n")
