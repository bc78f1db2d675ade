"""What passes through, in both directions."""

import gzip
import json
import logging
import socket
import threading

import httpx2
import openai
import pytest
from starlette.responses import JSONResponse, RedirectResponse, Response

ASKED = {"model": "m", "messages": [{"role": "user", "content": "Where is my parcel?"}]}
TOKEN = "our-own-token-0123456789"
CHUNK = b'data: {"choices": [{"index": 0, "delta": {"content": "Hi"}}]}\n\n'


async def begin_stream(send):
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]})
    await send({"type": "http.response.body", "body": CHUNK, "more_body": True})


def test_the_client_gets_the_answer_streamed_or_not(start, tools, flat):
    client = start(top_k=1).openai
    (call,) = client.chat.completions.create(**ASKED, tools=tools).choices[0].message.tool_calls
    assert call.function.name == "track_parcel"
    chunks = client.chat.completions.create(**ASKED, tools=tools, stream=True)
    assert [chunk.choices[0].delta.tool_calls[0].function.name for chunk in chunks] == ["tra", "ck_parcel", None]
    assert client.responses.create(model="m", input="parcel", tools=flat).output[0].name == "track_parcel"
    *_, last = client.responses.create(model="m", input="parcel", tools=flat, stream=True)
    assert last.response.output[0].name == "track_parcel"


def test_other_paths_pass_through_but_not_all(start, upstream):
    proxy = start(proxy={"upstream": upstream.url.removesuffix("/v1") + "?api-version=1"})
    assert [model.id for model in proxy.openai.models.list(extra_query={"a": "b c"})] == ["test-model"]
    assert (upstream.last.path, upstream.last.query) == ("/v1/models", "api-version=1&a=b+c")
    proxy.openai.responses.cancel("resp_1")
    assert upstream.last.path == "/v1/responses/resp_1/cancel"
    for path in ("/v1/files", "/v1/models/%2e%2e/files"):
        assert proxy.http.get(path).status_code == 404
    assert len(upstream.received) == 2
    assert 'path="/v1/responses/{rest:path}",status="200"} 1.0' in proxy.http.get("/metrics").text


@pytest.mark.parametrize("shadow", [False, True])
def test_a_stream_is_not_buffered_and_ends_when_the_client_leaves(start, tools, upstream, shadow):
    left = threading.Event()

    async def endless(scope, receive, send):
        await begin_stream(send)
        await receive()
        left.set()

    upstream.answer = endless
    client = start(top_k=1, proxy={"shadow": shadow}).openai
    with client.chat.completions.create(**ASKED, tools=tools, stream=True) as stream:
        assert next(stream).choices[0].delta.content == "Hi"
        assert not left.is_set()
    assert left.wait(10)


def test_a_client_that_leaves_before_any_answer_cancels_the_call(start, upstream):
    arrived, left = threading.Event(), threading.Event()

    async def thinking(scope, receive, send):
        arrived.set()
        await receive()
        left.set()

    upstream.answer, body = thinking, json.dumps(ASKED)
    with socket.create_connection(("127.0.0.1", httpx2.URL(start().url).port)) as client:
        head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        client.sendall(f"{head}{body}".encode())
        assert arrived.wait(10)
    assert left.wait(10)


def test_a_stream_that_breaks_does_not_look_finished(start, upstream):
    upstream.answer = lambda scope, receive, send: begin_stream(send)
    with pytest.raises(httpx2.RemoteProtocolError):
        start().http.post("/v1/chat/completions", json=ASKED | {"stream": True})


def test_errors_and_retry_headers_pass_unchanged(start, tools, upstream):
    error = {"message": "Slow down.", "type": "rate_limit_error", "param": None, "code": "rate_limit_exceeded"}
    headers = {"retry-after": "7", "retry-after-ms": "1", "x-should-retry": "true", "x-request-id": "req_1"}
    upstream.answer = JSONResponse({"error": error}, 429, headers)
    with pytest.raises(openai.RateLimitError) as raised:
        start(top_k=1).openai.with_options(max_retries=1).chat.completions.create(**ASKED, tools=tools)
    assert raised.value.body == error
    assert {key: raised.value.response.headers[key] for key in headers} == headers
    assert len(upstream.received) == 2


def test_compression_in_either_direction(start, upstream):
    packed = gzip.compress(json.dumps(ASKED).encode())
    upstream.answer = Response(packed, headers={"content-encoding": "gzip"})
    answer = start().http.post("/v1/chat/completions", content=packed, headers={"content-encoding": "gzip"})
    assert (upstream.last.raw, answer.json()) == (packed, ASKED)


def test_an_unreachable_upstream_is_a_502_that_names_it(start, caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        with pytest.raises(openai.InternalServerError, match=address) as raised:
            start(proxy={"upstream": f"{address}?key=hush"}).chat(**ASKED)
    assert (raised.value.status_code, raised.value.type, raised.value.code) == (502, "server_error", "bad_gateway")
    assert "hush" not in raised.value.message + caplog.text


def test_a_redirect_is_followed_by_nobody(start, upstream):
    upstream.answer = RedirectResponse(f"{upstream.url}/elsewhere")
    with pytest.raises(openai.InternalServerError, match="redirects"):
        start().chat(**ASKED)
    assert len(upstream.received) == 1


def test_the_callers_key_goes_on_and_our_token_does_not(start, tools, upstream, monkeypatch, caplog):
    monkeypatch.setenv("SKILLPICK_TOKEN", TOKEN)
    caplog.set_level(logging.DEBUG, "skillpick")
    proxy = start(top_k=1)
    with pytest.raises(openai.AuthenticationError, match="X-Skillpick-Token") as raised:
        proxy.chat(**ASKED)
    assert (raised.value.type, raised.value.body["param"]) == ("invalid_request_error", None)
    assert not upstream.received

    sent = proxy.chat(**ASKED, tools=tools, extra_headers={"X-Skillpick-Token": TOKEN, "OpenAI-Project": "p"})
    assert (sent.headers["authorization"], sent.headers["openai-project"]) == ("Bearer sk-of-the-caller", "p")
    proxy.chat(**ASKED, extra_headers={"Authorization": f"Bearer {TOKEN}", "api-key": TOKEN})
    assert "authorization" not in upstream.last.headers
    assert TOKEN not in str(upstream.received)
    logged = str([vars(record) for record in caplog.records])
    assert not any(secret in logged for secret in (TOKEN, "sk-of-the-caller", "parcel"))


def test_the_proxy_can_hold_the_key(start, monkeypatch):
    monkeypatch.setenv("SKILLPICK_TOKEN", TOKEN)
    monkeypatch.setenv("TEAM_KEY", "sk-of-the-team")
    sent = start(proxy={"api_key_env": "TEAM_KEY"}).chat(**ASKED, extra_headers={"Authorization": f"Bearer {TOKEN}"})
    assert sent.headers["authorization"] == "Bearer sk-of-the-team"


def test_a_body_that_is_no_json_object_is_refused_in_openais_shape(start, upstream):
    http = start().http
    for body in (b"", b"{", b"[]", b"\xff\x00", b'{"a":' + b"[" * 100_000):
        answer = http.post("/v1/responses", content=body)
        assert answer.status_code == 400
        assert answer.json()["error"].keys() == {"message", "type", "param", "code"}
    assert not upstream.received


def test_any_other_odd_body_is_the_upstreams_to_judge(start, tools, upstream):
    http, upstream.answer = start(top_k=1).http, Response(status_code=418)
    odd = [{"tools": "all"}, {"tools": [7]}, {"tools": []}, {"messages": None}, {"messages": [{}]}, {"n": float("nan")}]
    for fields in odd:
        body = json.dumps(ASKED | {"tools": tools} | fields).encode()
        assert http.post("/v1/chat/completions", content=body).status_code == 418
        assert upstream.last.raw == body


def test_half_an_emoji_does_not_stop_a_request(start, tools, upstream):
    body = json.dumps({"messages": [{"role": "user", "content": "Where is my parcel \ud83d"}], "tools": tools})
    assert start(top_k=1).http.post("/v1/chat/completions", content=body).status_code == 200
    assert "track_parcel" in upstream.last.names


def test_a_conversation_of_too_many_turns_goes_on_whole(start, tools, upstream):
    body = json.dumps({"messages": [{"role": "user", "content": "and again"}] * 10_001, "tools": tools}).encode()
    answer = start(top_k=1).http.post("/v1/chat/completions", content=body)
    assert (answer.headers["x-skillpick-outcome"], upstream.last.raw) == ("too_large", body)


@pytest.mark.parametrize("slash", ["", "/"])
def test_the_upstreams_query_goes_on_once(start, upstream, slash):
    proxy = start(proxy={"upstream": f"{upstream.url}{slash}?api-version=1&key=a%2Bb"})
    sent = proxy.chat(messages=ASKED["messages"], extra_query={"api-version": "2", "more": "c"})
    assert (sent.path, sent.query) == ("/v1/chat/completions", "api-version=1&key=a%2Bb&more=c")


def test_the_callers_organisation_does_not_go_on_with_another_key(start, monkeypatch):
    monkeypatch.setenv("UPSTREAM_KEY", "sk-of-the-service")
    account = {"OpenAI-Organization": "org-1", "OpenAI-Project": "proj-1"}
    for settings, expected in (({}, 2), ({"api_key_env": "UPSTREAM_KEY"}, 0)):
        sent = start(proxy=settings).chat(messages=ASKED["messages"], extra_headers=account)
        assert sum(name.startswith("openai-") for name in sent.headers) == expected
