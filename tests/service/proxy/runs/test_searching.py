"""A search is answered by the proxy and never shows, in any dialect, streamed or not."""

import json
import threading
from typing import NamedTuple

import anthropic
import openai
import pytest
from starlette.responses import JSONResponse, Response

from skillpick.router.search import MOST_SEARCHES, ToolSearch

ASKED = [{"role": "user", "content": "What is the weather forecast?"}]
SLOW_DOWN = JSONResponse({"error": {"type": "rate_limit_error", "message": "Slow down."}}, 429, {"retry-after": "7"})


class Answer(NamedTuple):
    text: str
    called: list
    tokens: tuple
    """In, cached and out."""
    stopped_to_call: bool


def chat(client, stream, **more):
    more |= {"model": "m", "messages": ASKED}
    if stream:
        state = openai.lib.streaming.chat.ChatCompletionStreamState()
        chunks = list(client.chat.completions.create(**more, stream=True))
        assert len({chunk.id for chunk in chunks}) == 1 == sum(bool(c.finish_reason) for e in chunks for c in e.choices)
        for chunk in chunks:
            state.handle_chunk(chunk)
    whole = state.current_completion_snapshot if stream else client.chat.completions.create(**more)
    (choice,), usage = whole.choices, whole.usage
    assert choice.message.role == "assistant"
    called = [(call.function.name, json.loads(call.function.arguments)) for call in choice.message.tool_calls or ()]
    tokens = usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens, usage.completion_tokens
    return Answer(choice.message.content or "", called, tokens, choice.finish_reason == "tool_calls")


def responses(client, stream, **more):
    more |= {"model": "m", "input": ASKED[0]["content"]}
    if stream:
        with client.responses.stream(**more) as helper:  # It is stricter than `create`.
            events = list(helper)
        whole, added = events[-1].response, [each for each in events if each.type == "response.output_item.added"]
        assert [each.sequence_number for each in events] == list(range(len(events)))
        assert [each.type for each in events if hasattr(each, "response")] == ["response.created", "response.completed"]
        assert [(each.output_index, each.item.id) for each in added] == [*enumerate(item.id for item in whole.output)]
        assert "search_tools" not in str(events)
    else:
        whole = client.responses.create(**more)
        assert "search_tools" not in str(whole)
    called = [(item.name, json.loads(item.arguments)) for item in whole.output if item.type == "function_call"]
    tokens = whole.usage.input_tokens, whole.usage.input_tokens_details.cached_tokens, whole.usage.output_tokens
    return Answer(whole.output_text, called, tokens, bool(called))


def messages(client, stream, **more):
    more |= {"model": "claude-haiku-4-5", "messages": ASKED, "max_tokens": 100}
    if stream:
        with client.messages.stream(**more) as events:
            kinds = [event.type for event in events]
            whole = events.get_final_message()
        assert [kind for kind in kinds if kind.startswith("message")] == [
            "message_start",
            "message_delta",
            "message_stop",
        ]
    else:
        whole = client.messages.create(**more)
    text = "".join(block.text for block in whole.content if block.type == "text")
    called = [(block.name, block.input) for block in whole.content if block.type == "tool_use"]
    tokens = whole.usage.input_tokens, whole.usage.cache_read_input_tokens, whole.usage.output_tokens
    return Answer(text, called, tokens, whole.stop_reason == "tool_use")


@pytest.fixture(params=[chat, responses, messages])
def dialect(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


@pytest.fixture
def ask(dialect, stream, proxy, claude, listed):
    client = claude if dialect is messages else proxy.openai
    return lambda **more: dialect(client, stream, **{"tools": listed[dialect.__name__]} | more)


def test_a_search_brings_the_tool_and_usage_adds_up(ask, model, upstream):
    model.plan = [model.call("refund_order", order="7")]
    assert ask(extra_headers={"Idempotency-Key": "k"}) == ("", [("refund_order", {"order": "7"})], (200, 14, 20), True)
    first, second = upstream.received
    assert "refund_order" not in first.names
    assert second.body["tools"][: len(first.all_names)] == first.body["tools"]
    assert first.headers["idempotency-key"] != second.headers["idempotency-key"]


def test_words_before_and_after_searches_are_one_answer(ask, model, upstream):
    model.answers = [["One moment. ", model.search()], [model.search(), model.search("track_parcel")], ["Done."]]
    assert ask() == ("One moment. Done.", [], (300, 21, 30), False)
    assert "One moment." in upstream.last.raw.decode()
    assert {"refund_order", "track_parcel"} <= set(upstream.last.names)


def test_beside_real_calls_a_search_is_dropped(ask, model, upstream):
    model.answers = [[model.search(), model.call("get_weather", a=1), model.search(), model.call("refund_order")]]
    assert ask() == ("", [("get_weather", {"a": 1}), ("refund_order", {})], (100, 7, 10), True)
    assert len(upstream.received) == 1


def test_at_the_bound_all_tools_go_on_without_the_search(ask, model, upstream, functions):
    model.answers = [[model.search()]] * 10
    assert ask() == ("", [], (400, 28, 40), False)
    assert len(upstream.received) == MOST_SEARCHES + 1
    assert sorted(upstream.last.all_names) == sorted(each["name"] for each in functions)


@pytest.mark.parametrize("said", [[], ["One moment."]])
def test_a_hidden_calls_error_is_the_upstreams_own(ask, stream, model, upstream, said):
    model.answers = [[*said, model.search()], SLOW_DOWN]
    with pytest.raises((openai.APIError, anthropic.APIError), match="Slow down") as raised:
        ask()
    assert len(upstream.received) == 2
    if not (stream and said):
        assert (raised.value.status_code, raised.value.response.headers["retry-after"]) == (429, "7")


def test_a_hidden_call_that_breaks_off_is_an_error(ask, stream, model, upstream):
    async def broken(scope, receive, send):
        kind = b"text/event-stream" if stream else b"application/json"
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", kind)]})

    model.answers = [["One moment.", model.search()], broken]
    with pytest.raises((openai.APIError, anthropic.APIError), match="broke off"):
        ask()
    assert len(upstream.received) == 2


def test_text_streams_at_once_and_leaving_cancels_the_hidden_call(proxy, model, upstream, listed):
    arrived, left = threading.Event(), threading.Event()

    async def thinking(scope, receive, send):
        arrived.set()
        await receive()
        left.set()

    model.answers = [["Hm", model.search()], thinking]
    with proxy.openai.chat.completions.create(model="m", messages=ASKED, tools=listed["chat"], stream=True) as chunks:
        assert "".join(next(chunks).choices[0].delta.content for _ in range(3)) == "Hm"
        assert arrived.wait(10)
    assert left.wait(10)
    assert len(upstream.received) == 2


def test_a_tool_that_was_found_and_called_stays_on_any_replica(replicas, model, upstream, listed):
    model.plan = [model.call("refund_order")]
    (choice,) = replicas[0].openai.chat.completions.create(model="m", messages=ASKED, tools=listed["chat"]).choices
    result = {"role": "tool", "tool_call_id": choice.message.tool_calls[0].id, "content": "ok"}
    sent = replicas[1].chat(messages=[*ASKED, choice.message, result], tools=listed["chat"])
    assert "refund_order" in sent.names
    assert sent.body["tools"][0] == upstream.received[0].body["tools"][0]


def test_a_search_finds_no_hidden_or_forbidden_tool_and_keeps_to_the_cap(start, model, upstream, listed, tmp_path):
    (tmp_path / "overlay.yaml").write_text("refund_order: {hidden: true}")
    proxy = start(top_k=1, overlay=str(tmp_path / "overlay.yaml"), proxy={"max_tools": 6})
    model.answers = [[model.search()]] * MOST_SEARCHES
    proxy.chat(messages=ASKED, tools=listed["chat"])
    assert [len(sent.all_names) for sent in upstream.received] == [2, 6, 6, 6]
    assert not any(b"refund" in sent.raw for sent in upstream.received)

    allowed = {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": listed["chat"][:1]}}
    model.answers = [[model.search("track_parcel")]] * MOST_SEARCHES
    proxy.chat(messages=ASKED, tools=listed["chat"], tool_choice=allowed)
    assert upstream.last.names == upstream.received[-4].names


def test_a_clients_tool_of_the_same_name_is_the_clients(proxy, model, upstream, listed):
    theirs = {"type": "function", "function": {"name": "search_tools", "description": "Find a drill or a saw."}}
    model.answers = [[model.call("search_tools_2", query="refund")], [model.call("search_tools", query="saw")]]
    assert chat(proxy.openai, True, tools=[theirs, *listed["chat"]]).called == [("search_tools", {"query": "saw"})]
    assert "refund_order" in upstream.last.names


def test_if_the_search_itself_fails_all_tools_go_on(proxy, model, upstream, listed, monkeypatch):
    monkeypatch.setattr(ToolSearch, "find", lambda *_: 1 / 0)
    model.plan = [model.call("refund_order")]
    assert chat(proxy.openai, False, tools=listed["chat"]).called == [("refund_order", {})]


def test_words_before_a_search_do_not_spoil_json(proxy, model, listed):
    for more, text in (({"response_format": {"type": "json_object"}}, "{}"), ({}, "Let me look.\n\n{}")):
        model.answers = [["Let me look.", model.search()], ["{}"]]
        assert chat(proxy.openai, False, tools=listed["chat"], **more).text == text


def test_searches_and_misses_are_reported(start, model, listed, monkeypatch):
    recorded = []
    monkeypatch.setattr("skillpick.live.recording.Recorder.add", lambda _, *row: recorded.append(row))
    proxy, model.plan = start(top_k=1), [model.call("refund_order")]
    proxy.chat(messages=ASKED, tools=listed["chat"])
    summary = proxy.http.get("/v1/proxy").json()
    assert (summary["searches"], summary["missed"]) == ({"used": 1}, {"refund_order": 1})
    assert proxy.headers["x-skillpick-searches"] == "1"
    assert 'skillpick_proxy_searches_total{result="used"} 1.0' in proxy.http.get("/metrics").text
    assert (model.search().arguments["query"], ["refund_order"]) in recorded


@pytest.mark.parametrize("answer", [b"[1]", b'{"choices": 7}', b'data: {"choices": [7]}\n\n'])
def test_an_odd_answer_without_a_search_passes(proxy, model, listed, answer):
    model.answers = [Response(answer, media_type="text/event-stream" if b"data" in answer else "application/json")]
    got = proxy.http.post("/v1/chat/completions", json={"messages": ASKED, "tools": listed["chat"]})
    assert (got.status_code, got.content) == (200, answer)


def test_a_silent_streams_opening_is_not_held_for_long(proxy, model, listed, monkeypatch):
    async def silent(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]})
        opening = b'data: {"type": "response.created", "response": {"id": "resp_1"}}\n\n'
        await send({"type": "http.response.body", "body": opening, "more_body": True})
        await receive()

    monkeypatch.setattr("skillpick.service.proxy.exchange._SECONDS_TO_OPEN", 0.01)
    model.answers = [silent]
    with proxy.openai.responses.create(model="m", input=ASKED, tools=listed["responses"], stream=True) as events:
        assert next(events).response.id == "resp_1"
