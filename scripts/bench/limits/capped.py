"""skillpick in a process whose memory and time are capped and measured."""

import json
import os
import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from bench.shared.processes import SKILLPICK, measured, serving

GIGABYTES, SECONDS = 4, 120
_CAPPED = ["prlimit", f"--data={GIGABYTES * 2**30}", *SKILLPICK]


class Attempt(NamedTuple):
    """Neither accepted nor refused is a crash."""

    accepted: bool
    refused: bool
    said: str
    seconds: float
    megabytes: int


def command(*arguments: str, given: str = "") -> Attempt:
    run = measured("timeout", "-sKILL", SECONDS, *_CAPPED, *arguments, stdin=given, check=False)
    refused = run.status in (1, 2) and "Traceback" not in run.stderr and len(run.stderr) < 2000
    return Attempt(run.status == 0, refused, run.stderr, run.cpu_seconds, int(run.megabytes))


class _Upstream(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(200)
        self.end_headers()


class Service:
    """`skillpick serve`, in front of a model that answers nothing. Its memory counts from before each call."""

    def __init__(self, source: str) -> None:
        self._source = source

    @contextmanager
    def running(self) -> Iterator[None]:
        with ThreadingHTTPServer(("127.0.0.1", 0), _Upstream) as upstream:
            threading.Thread(target=upstream.serve_forever, daemon=True).start()
            options = "-c", self._source, "--upstream", f"http://127.0.0.1:{upstream.server_port}"
            with serving(*options, cwd=Path.cwd(), program=_CAPPED) as (self._port, self._process):
                try:
                    self._send("/v1/route", '{"request": "warm up"}')
                    yield
                finally:
                    self._process.kill()
                    upstream.shutdown()

    def post(self, path: str, body: object, padding: int = 0) -> Attempt:
        text, before = body if isinstance(body, str) else json.dumps(body, separators=(",", ":")), self._start()
        return self._outcome(*self._send(path, text, padding), before)

    def crowd(self, callers: int) -> Attempt:
        """The worst answer that any of them gets."""
        bodies = [json.dumps({"request": f"{n} find the entry in the ledger. " * 50}) for n in range(callers)]
        together, before = threading.Barrier(callers), self._start()

        def call(body: str) -> tuple[int, str]:
            together.wait()
            return self._send("/v1/route", body)

        with ThreadPoolExecutor(callers) as pool:
            return self._outcome(*max(pool.map(call, bodies)), before)

    def _send(self, path: str, body: str, padding: int = 0) -> tuple[int, str]:
        headers = {"Content-Type": "application/json", "Accept": "application/json", "X-Padding": "x" * padding}
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=SECONDS)) as connection:
            try:
                with suppress(ConnectionError):  # A refusal does not wait for the rest.
                    connection.request("POST", path, body.encode(), headers)
                answer = connection.getresponse()
                return answer.status, f"{answer.getheader('X-Skillpick-Outcome', '')} {answer.read().decode()}"
            except (OSError, HTTPException) as error:
                return 999, repr(error)

    def _start(self) -> tuple[float, int]:
        Path(f"/proc/{self._process.pid}/clear_refs").write_text("5")  # Forgets the peak so far.
        return self._used()

    def _used(self) -> tuple[float, int]:
        folder = Path(f"/proc/{self._process.pid}")
        ticks = sum(map(int, (folder / "stat").read_text().split()[13:15]))
        return ticks / os.sysconf("SC_CLK_TCK"), int(re.findall(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[0])

    def _outcome(self, status: int, said: str, before: tuple[float, int]) -> Attempt:
        seconds, kilobytes = (now - then for now, then in zip(self._used(), before, strict=True))
        accepted = status == 200 and '"isError":true' not in said and not said.startswith(("too_large", "failed"))
        refused = not accepted and status not in (500, 999) and len(said) < 2000
        return Attempt(accepted, refused, said, seconds, max(int(kilobytes), 0) // 1024)
