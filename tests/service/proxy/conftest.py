"""A real proxy on loopback, in front of a scripted upstream that refuses what OpenAI is known to refuse."""

import json
import re
import socket
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest
import uvicorn
from openai import OpenAI
from starlette.requests import Request
from starlette.responses import JSONResponse, StreamingResponse

from skillpick.service.app import create_app
from skillpick.settings import Settings

REPORTED = Path(__file__).parent / "reported"


@contextmanager
def listening(app, **options):
    started = threading.Event()

    class Server(uvicorn.Server):
        async def startup(self, sockets=None):
            await super().startup(sockets)
            started.set()

    server = Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=1, **options))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        assert started.wait(30)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def name_of(tool):
    return (tool.get("function") or tool.get("custom") or tool).get("name") or tool["type"]


@dataclass
class Received:
    path: str
    query: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def all_names(self):
        return list(map(name_of, self.body.get("tools", [])))

    @property
    def tools(self):
        """Without the search tool."""
        return [tool for tool in self.body.get("tools", []) if name_of(tool) != "search_tools"]

    @property
    def names(self):
        return list(map(name_of, self.tools))


def complaint(received):
    body, chat = received.body, received.path.endswith("/chat/completions")
    tools, choice = body.get("tools"), body.get("tool_choice")
    if tools == [] or (choice and not tools):
        return "tools is empty"
    if len(received.all_names) > 128:
        return "too many tools"
    for tool in tools or ():
        if tool["type"] == "function" and ("function" in tool) != chat:
            return "a tool has the other API's shape"
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name_of(tool)):
            return "a tool's name is illegal"
    if len(set(received.all_names)) < len(received.all_names):
        return "two tools have one name"
    if isinstance(choice, dict):
        named = choice.get("allowed_tools", choice).get("tools", [choice])
        if not set(map(name_of, named)) <= set(received.all_names):
            return "tool_choice names an absent tool"
    called = [call for message in body.get("messages", []) for call in message.get("tool_calls") or ()]
    if tools and len(called) < 100 and not set(map(name_of, called)) <= set(received.all_names):
        return "the history calls an absent tool"
    return None


class Upstream:
    """Calls the tool `calls`. With `answer` set, that ASGI app answers instead."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.received, self.calls, self.answer = [], "track_parcel", None

    @property
    def last(self):
        return self.received[-1]

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        received = Received(request.url.path, request.url.query, dict(request.headers), await request.body())
        self.received.append(received)
        await (self.answer or self._answer(received))(scope, receive, send)

    def _answer(self, received):
        if received.path not in ("/v1/chat/completions", "/v1/responses"):
            return JSONResponse({"object": "list", "data": [{"id": "test-model", "object": "model"}]})
        if message := complaint(received):
            return JSONResponse({"error": {"message": message, "type": "invalid_request_error"}}, 400)
        whole, events = self._responses() if received.path == "/v1/responses" else self._chat()
        if not received.body.get("stream"):
            return JSONResponse(whole)
        lines = [*(f"data: {json.dumps(event)}\n\n" for event in events), "data: [DONE]\n\n"]
        return StreamingResponse(iter(lines), media_type="text/event-stream")

    def _chat(self):
        def chunk(**call):
            return {"choices": [{"index": 0, "delta": {"tool_calls": [{"index": 0, **call}]}}]}

        call = {"id": "call_1", "type": "function", "function": {"name": self.calls, "arguments": "{}"}}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
        return {"choices": [{"index": 0, "finish_reason": "tool_calls", "message": message}]}, [
            chunk(id="call_1", type="function", function={"name": self.calls[:3]}),
            chunk(function={"name": self.calls[3:]}),
            chunk(function={"arguments": "{}"}),
        ]

    def _responses(self):
        item = {"type": "function_call", "call_id": "call_1", "name": self.calls, "arguments": "{}"}
        whole = {"id": "resp_1", "object": "response", "output": [item]}
        return whole, [
            {"type": "response.output_item.added", "item": item},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": whole},
        ]


@pytest.fixture(scope="package")
def scripted():
    upstream = Upstream()
    with listening(upstream, lifespan="off", interface="asgi3") as url:
        upstream.url = f"{url}/v1"
        yield upstream


@pytest.fixture
def upstream(scripted):
    scripted.reset()
    return scripted


@dataclass
class Running:
    url: str
    http: httpx2.Client
    openai: OpenAI
    upstream: Upstream

    def chat(self, **body):
        """What the upstream was sent."""
        self.headers = self.openai.chat.completions.with_raw_response.create(**{"model": "m"} | body).headers
        return self.upstream.last

    def ask(self, text, tools, **more):
        return self.chat(messages=[{"role": "user", "content": text}], tools=tools, **more)

    def respond(self, **body):
        self.headers = self.openai.responses.with_raw_response.create(model="m", **body).headers
        return self.upstream.last


@contextmanager
def starting(upstream, folder):
    with ExitStack() as stack:

        def start(proxy=(), **settings):
            proxy = {"upstream": upstream.url, **dict(proxy)}
            app = create_app(Settings.load(store=str(folder / "skillpick.db"), proxy=proxy, **settings))
            url = stack.enter_context(listening(app))
            http = stack.enter_context(httpx2.Client(base_url=url, timeout=60))
            client = stack.enter_context(OpenAI(base_url=f"{url}/v1", api_key="sk-of-the-caller", max_retries=0))
            return Running(url, http, client, upstream)

        yield start


@pytest.fixture
def start(upstream, tmp_path):
    """start(top_k=1, proxy={"shadow": True}) runs a proxy with these settings."""
    with starting(upstream, tmp_path) as start:
        yield start


@pytest.fixture(scope="package")
def replicas(scripted, tmp_path_factory):
    """Two that tests share, and that offer one tool for a request."""
    with starting(scripted, tmp_path_factory.mktemp("replicas")) as start:
        yield start(top_k=1), start(top_k=1)


@pytest.fixture
def reported():
    return lambda name: json.loads((REPORTED / f"{name}.json").read_text("utf-8"))


@pytest.fixture
def tools(reported):
    """Eight, each about something else."""
    return reported("follow-up/request")["tools"]


@pytest.fixture
def flat(tools):
    """The same, for Responses."""
    return [{"type": "function", **tool["function"]} for tool in tools]


@pytest.fixture(scope="session")
def many(router):
    """More than a hundred, but no more than OpenAI takes."""
    return router.tools("openai")[:120]
