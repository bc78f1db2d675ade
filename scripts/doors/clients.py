"""skillpick's processes, a scripted model behind them, and clients that do next to nothing themselves."""

import asyncio
import json
import os
import re
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from tempfile import NamedTemporaryFile
from time import perf_counter
from typing import Any, NamedTuple

import msgspec
from mcp import Client, StdioServerParameters

from skillpick.skills.skill import Skill

SKILLPICK = (sys.executable, "-m", "skillpick")
ROOT = Path(__file__).resolve().parents[2]
EVENTS = 1000
"""In a streamed answer."""
_BUFFER = 2**24

Json = dict[str, Any]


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

    async def chat(self, messages: list[Json], tools: object, *, stream: bool = False) -> Reply:
        document = {"stream": stream, "model": "scripted", "messages": messages, "tools": tools}
        return await self.send("POST /v1/chat/completions", document)


class Upstream:
    """A model that answers at once."""

    port: int
    _last = b""

    @property
    def tools(self) -> list[Json]:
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


@asynccontextmanager
async def serving(folder: Path, *options: object, **environment: str) -> AsyncIterator[int]:
    """The port of a `skillpick serve`."""
    line = [*SKILLPICK, "serve", "--port", "0", *map(str, options)]
    with NamedTemporaryFile() as log, Popen(line, cwd=folder, stderr=log, env=os.environ | environment) as process:
        try:
            while not (found := re.search(r"Listening on \S+:(\d+)", said := Path(log.name).read_text())):
                if process.poll() is not None:
                    sys.exit(said)
                await asyncio.sleep(0.05)
            yield int(found[1])
        finally:
            process.terminate()


async def command(folder: Path, *arguments: object, given: str = "") -> None:
    line = [*SKILLPICK, *map(str, arguments)]
    process = await asyncio.create_subprocess_exec(*line, cwd=folder, stdin=PIPE, stdout=DEVNULL, stderr=PIPE)
    _, said = await process.communicate(given.encode())
    assert not process.returncode, (arguments, said.decode())


def gateway(folder: Path, skills: Iterable[Skill], *options: object) -> Client:
    """A client of `skillpick mcp`, in front of a scripted server that has these skills and answers at once."""
    tools = [
        {"name": s.name, "description": s.description, "inputSchema": s.input_schema or {"type": "object"}}
        for s in skills
    ]
    (script := folder / "server.json").write_text(json.dumps({"first": {"tools": tools}}))
    entry = {"command": sys.executable, "args": [str(ROOT / "tests/service/gateway/scripted_server.py"), str(script)]}
    (servers := folder / "servers.json").write_text(json.dumps({"mcpServers": {"scripted": entry}}))
    line = [*SKILLPICK[1:], "mcp", "--servers", str(servers), *map(str, options)]
    return Client(StdioServerParameters(command=sys.executable, args=line, env=dict(os.environ), cwd=script.parent))


def as_tools(skills: Iterable[Skill]) -> list[Json]:
    fields = ({"name": s.name, "description": s.description, "parameters": s.input_schema} for s in skills)
    return [{"type": "function", "function": function} for function in fields]


def asking(request: str) -> list[Json]:
    return [{"role": "user", "content": request}]


async def _message(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if length := head.partition(b"content-length:")[2].partition(b"\r")[0]:
        return head, await reader.readexactly(int(length))
    return head, await reader.readuntil(b"\r\n0\r\n\r\n")
