import base64
import os
import subprocess
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import numpy as np
import pytest

from skillpick.clients import connection
from skillpick.clients.embeddings import EmbeddingClient
from skillpick.settings import Endpoint

SKILLS = [{"name": f"skill_{number}", "description": f"Does job number {number}."} for number in range(130)]
NO_CALL = "None of these fits."


def vectors(body):
    seeds = (zlib.crc32(text.encode()) for text in body["input"])
    width = body.get("dimensions", 8)
    return {"data": [{"embedding": np.random.default_rng(seed).normal(size=width).tolist()} for seed in seeds]}


@pytest.fixture
def ask(cli, write, endpoint, empty_cache):
    """Runs `eval --llm` with both of its models at the endpoint."""
    endpoint.answer = lambda body: vectors(body) if "input" in body else NO_CALL
    skills = write("skills.jsonl", SKILLS)
    cases = write("cases.jsonl", [{"request": "do the first job", "expected": "skill_1"}])

    def ask(*options, url=endpoint.url, chat="", embeddings=""):
        model = 'model = "m"\n' + (f'base_url = "{url}"\n' if url else "")
        file = write("skillpick.toml", f"[chat]\n{model}{chat}\n[embeddings]\n{model}{embeddings}")
        return cli("eval", cases, "--llm", "-c", skills, "--settings", file, *options)

    return ask


@pytest.fixture
def paths(monkeypatch):
    seen = set()
    monkeypatch.setattr(BaseHTTPRequestHandler, "log_request", lambda handler, *_: seen.add(handler.path))
    return seen


@pytest.mark.parametrize("slash", ["", "/"])
def test_the_query_of_an_address_follows_the_path(ask, endpoint, paths, slash):
    query = "?api-version=2024-10-21&key=a%2Bb"
    assert ask(url=endpoint.url + slash + query).code == 0
    assert paths == {f"/v1/embeddings{query}", f"/v1/chat/completions{query}"}


def test_a_query_is_not_shown_even_if_the_server_repeats_it(ask, endpoint):
    endpoint.answer = lambda body: (404, {"error": {"message": "Cannot POST /v1/embeddings?key=hush"}})
    failed = ask(url=f"{endpoint.url}?key=hush")
    assert "answered 404" in failed.err
    assert "hush" not in failed.err


def test_openais_variables_go_only_to_the_address_that_the_environment_gives(ask, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: hush-team\nAuthorization: Bearer hush-token")
    for name in ("ORG_ID", "PROJECT_ID", "API_KEY", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", f"hush-{name}")
    monkeypatch.setenv("KEY", "theirs")
    assert ask(chat='api_key_env = "KEY"').code == 0
    assert not any("hush" in str(headers) for headers in endpoint.headers)
    assert endpoint.headers[-1]["Authorization"] == "Bearer theirs"

    monkeypatch.setenv("OPENAI_BASE_URL", f"{endpoint.url}/gateway")
    assert ask(url=None).code == 0
    assert endpoint.headers[-1]["OpenAI-Organization"] == "hush-ORG_ID"
    assert endpoint.headers[-1]["OpenAI-Project"] == "hush-PROJECT_ID"
    assert endpoint.headers[-1]["X-Team"] == "hush-team"
    assert endpoint.headers[-1].get_all("Authorization") == ["Bearer hush-token"]


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between tries, which are not waited. The clock stands at the start of 1970."""
    taken = []
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=taken.append, time=lambda: 0))
    return taken


def embed(url, **settings):
    return EmbeddingClient(Endpoint(model="m", base_url=url, **settings)).embed(["a text"])


@pytest.mark.parametrize(
    ("status", "headers", "expected"),
    [
        (429, {"Retry-After": "7"}, [7, 7]),
        (429, {"Retry-After": "7", "Retry-After-Ms": "20"}, [0.02, 0.02]),
        (503, {"Retry-After": "Thu, 01 Jan 1970 00:00:30 GMT"}, [30, 30]),
        (429, {"Retry-After": "3600"}, []),
        (401, {"Retry-After": "7"}, []),
        *((500, {"Retry-After": odd}, pytest.approx([0.5, 1], rel=0.25)) for odd in ("", "soon", "-1", "nan")),
    ],
)
def test_a_retry_waits_as_long_as_the_endpoint_asks(endpoint, monkeypatch, pauses, status, headers, expected):
    def send_headers(handler, name, _):
        for header in headers.items() if name == "Content-Type" else ():
            BaseHTTPRequestHandler.send_header(handler, *header)

    monkeypatch.setattr(endpoint.RequestHandlerClass, "send_header", send_headers)
    endpoint.answer = lambda body: (status, {"error": "not now"})
    with pytest.raises(connection.EndpointError, match=f"answered {status}: not now"):
        embed(endpoint.url)
    assert pauses == expected
    assert len(endpoint.bodies) == len(pauses) + 1


def test_a_call_that_times_out_is_tried_again(endpoint, pauses):
    over = threading.Event()
    endpoint.answer = lambda body: over.wait() and {}
    try:
        with pytest.raises(connection.EndpointError, match=r"did not answer within 0\.05 s"):
            embed(endpoint.url, timeout=0.05)
    finally:
        over.set()
    assert len(pauses) == 2


def test_vectors_may_come_in_base64_and_after_a_failure(endpoint):
    packed = base64.b64encode(np.array([0.5, -2], "<f4")).decode()
    answers = iter([(502, {}), {"data": [{"embedding": packed}]}])
    endpoint.answer = lambda body: next(answers)
    assert embed(endpoint.url) == [[0.5, -2]]


def test_calls_go_through_the_environments_proxy(endpoint, monkeypatch, paths):
    endpoint.answer = vectors
    monkeypatch.setenv("http_proxy", endpoint.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "elsewhere.invalid")
    embed(endpoint.url)
    assert paths == {f"{endpoint.url}/embeddings"}  # Only a proxy is sent the whole URL.


@pytest.mark.parametrize(("limit", "status", "refusals"), [(100, 400, 0), (32, 413, 2), (10, 400, 4), (1, 422, 6)])
def test_batches_shrink_to_what_the_endpoint_takes(ask, endpoint, limit, status, refusals):
    answer = endpoint.answer
    endpoint.answer = lambda body: (status, {}) if len(body.get("input", ())) > limit else answer(body)
    assert ask().code == 0
    assert sum(len(body.get("input", ())) > limit for body in endpoint.bodies) == refusals


def test_a_refusal_that_is_not_about_size_is_reported(ask, endpoint):
    endpoint.answer = lambda body: (400, {"error": {"message": "no such model"}})
    assert "answered 400: no such model" in ask().err
    assert len(endpoint.bodies) == 7


def test_extra_fields_reach_their_model(ask, endpoint):
    answer = endpoint.answer
    refusal = 400, {"error": {"message": "Function tools with reasoning_effort are not supported."}}
    endpoint.answer = lambda body: refusal if "tools" in body and "reasoning_effort" not in body else answer(body)
    refused = ask()
    assert "Set reasoning_effort in this model's extra_body" in refused.out + refused.err

    endpoint.bodies.clear()
    assert ask(chat='extra_body = { reasoning_effort = "none" }', embeddings="extra_body.dimensions = 4").code == 0
    *embedded, chatted = endpoint.bodies
    assert chatted["reasoning_effort"] == "none"
    assert sum(len(body["input"]) for body in embedded if body["dimensions"] == 4) >= len(SKILLS)


def test_extra_fields_stay_with_the_files_address(ask, endpoint):
    assert ask("--chat-url", f"{endpoint.url}/other", chat='extra_body.user = "me"').code == 0
    assert "user" not in endpoint.bodies[-1]


def test_bad_settings_of_a_model_are_named(ask):
    assert 'skillpick sets "stream" itself' in ask(chat="extra_body.stream = true").err
    assert "write an address such as" in ask("--chat-url", "localhost:11434").err


@pytest.mark.parametrize("first", ["pass", "import huggingface_hub.constants"])
def test_a_download_tells_the_hub_nothing_about_its_user(endpoint, tmp_path, monkeypatch, first):
    def head(handler):
        endpoint.headers.append(handler.headers)
        handler.send_error(403)

    monkeypatch.setattr(endpoint.RequestHandlerClass, "do_HEAD", head, raising=False)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    variables |= {"HF_ENDPOINT": endpoint.url, "HF_HOME": str(tmp_path), "AI_AGENT": "some-agent"}
    program = f"{first}; from skillpick.index.encoders import ENGLISH; ENGLISH.find('config.json')"
    subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True)
    assert endpoint.headers
    assert not any(word in headers["User-Agent"] for headers in endpoint.headers for word in ("agent/", "torch/"))
