import io
import json
import logging
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from skillpick import Router
from skillpick.cli import main
from skillpick.index.encoders.fast import FastEncoder
from skillpick.integrations.coding_agents import hosts

ROOT = Path(__file__).parent.parent
AGENTS_VARIABLES = ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")


@pytest.fixture(scope="session", autouse=True)
def cache(pytestconfig):
    """A cache apart from the user's own. It outlives the run, so that the models are converted once."""
    folder = pytestconfig.cache.mkdir("skillpick")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKILLPICK_CACHE_DIR", str(folder))
        for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", *AGENTS_VARIABLES):
            patch.delenv(variable, raising=False)
        # The coding agents of whoever runs the tests stay out of them.
        patch.setattr(hosts, "home", lambda: folder / "nobody")
        yield folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SKILLPICK_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the real encoder has been given."""
    texts, each = [], FastEncoder._each

    def recording(self, work, passages):
        texts.extend(" ".join(passage) for passage in passages)
        return each(self, work, passages)

    monkeypatch.setattr(FastEncoder, "_each", recording)
    return texts


@pytest.fixture(scope="session")
def workplace():
    return ROOT / "examples" / "workplace"


@pytest.fixture(scope="session")
def router(workplace, cache):
    """The example catalogue, from descriptions alone."""
    return Router.load(workplace / "skills")


@pytest.fixture
def write(tmp_path):
    """write("cases.jsonl", rows) saves text as it is, and data as JSON or JSON Lines."""

    def write(name, content):
        if not isinstance(content, str):
            rows = content if name.endswith(".jsonl") else [content]
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, "utf-8")
        return file

    return write


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """cli("route", "-c", file, "hello") runs the command's own entry point."""

    def run(*arguments, stdin=""):
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stopped:
            patch.setattr(sys, "argv", ["skillpick", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.StringIO(stdin))
            patch.setattr(logging.root, "handlers", [])
            main()
        return Finished(stopped.value.code, *capsys.readouterr())

    return run


class ScriptedEndpoint(ThreadingHTTPServer):
    """Stands in for a paid model. `answer(body)` gives a chat reply as text, a JSON body, or (status, JSON body)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ScriptedHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.bodies, self.headers = [], []
        self.answer = lambda body: (500, {"error": {"message": "nothing is scripted"}})

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # A client that gave up waiting.
            super().handle_error(request, client_address)


class ScriptedHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append(self.headers)
        answer = self.server.answer(body)
        if isinstance(answer, str):
            message = {"role": "assistant", "content": answer}
            answer = {"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}
        status, answer = answer if isinstance(answer, tuple) else (200, answer)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with ScriptedEndpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
