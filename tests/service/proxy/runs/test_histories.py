"""Conversations in which a search cannot simply be hidden: signed reasoning, and histories that the provider keeps."""

import json

import anthropic
import pytest

from skillpick.skills.wire.asked import read_messages
from skillpick.skills.wire.body import RawBody

ASKED = [{"role": "user", "content": "What is the weather forecast?"}]
TOKEN = "our-own-token-0123456789"
HOUR, MINUTES = {"type": "ephemeral", "ttl": "1h"}, {"type": "ephemeral"}


def after(message):
    results = [
        {"type": "tool_result", "tool_use_id": b.id, "content": "ok"} for b in message.content if b.type == "tool_use"
    ]
    return [
        {"role": "assistant", "content": message.content},
        {"role": "user", "content": results or "Track my parcel."},
    ]


def results(response):
    calls = (item for item in response.output if item.type == "function_call")
    return [{"type": "function_call_output", "call_id": call.call_id, "output": "ok"} for call in calls]


def converse(claude, requests, **asked):
    messages = list(ASKED)
    for _ in range(requests):
        raw = claude.messages.with_raw_response.create(messages=messages, max_tokens=100, **asked)
        messages += after(raw.parse())
    return raw.headers["x-skillpick-outcome"]


@pytest.mark.parametrize(
    ("name", "thinking", "outcome"),
    [
        ("claude-fable-5-1", anthropic.omit, "deferred"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", {"type": "adaptive"}, "deferred"),
        ("claude-sonnet-4-20250514", {"type": "adaptive"}, "signed_reasoning"),
        ("our-alias", {"type": "adaptive"}, "signed_reasoning"),
    ],
)
def test_under_signed_reasoning_the_list_never_changes(claude, model, upstream, listed, name, thinking, outcome):
    model.thinks, model.plan, tools = True, [model.call("refund_order")], listed["messages"]
    tools[-1]["cache_control"] = MINUTES
    assert converse(claude, 3, model=name, thinking=thinking, tools=tools) == outcome
    first, *others = (sent.body["tools"] for sent in upstream.received)
    assert (others, model.refusals) == ([first] * 2, [])
    if outcome == "deferred":
        loaded = [(tool["name"], tool.get("cache_control")) for tool in first if not tool.get("defer_loading")]
        assert (loaded, len(first)) == ([("tool_search_tool_bm25", None), ("get_weather", MINUTES)], len(tools) + 1)


def test_reasoning_that_was_not_foreseen_is_left_out_once_it_is_refused(claude, model, listed):
    model.thinks, model.plan = True, [model.call("refund_order")]
    assert converse(claude, 2, model="our-alias", tools=listed["messages"]) == "trimmed"
    assert len(model.refusals) == 2, "once after the search, and once in the next request"


def test_claude_behind_a_gateway_and_several_choices_get_the_whole_list(proxy, model, listed):
    for asked, outcome in (({"model": "anthropic/claude-opus-5.5"}, "signed_reasoning"), ({"n": 2}, "whole")):
        assert proxy.chat(messages=ASKED, tools=listed["chat"], **asked).body["tools"] == listed["chat"]
        assert proxy.headers["x-skillpick-outcome"] == outcome


def test_tokens_are_counted_for_what_would_go_on_with_its_cache_markers(claude, model, upstream, listed):
    tools = listed["messages"]
    tools[9]["cache_control"], tools[-1]["cache_control"] = HOUR, MINUTES
    asked = {"model": "claude-haiku-4-5", "messages": ASKED, "tools": tools}
    claude.messages.count_tokens(**asked)
    claude.messages.create(**asked, max_tokens=100)
    counted, sent = upstream.received
    assert (counted.path, counted.body["tools"]) == ("/v1/messages/count_tokens", sent.body["tools"])
    assert [tool.get("cache_control") for tool in sent.body["tools"]] == [HOUR, MINUTES]


def test_anthropics_key_goes_on_and_our_token_does_not(start, model, upstream, listed, monkeypatch):
    def sent(url, **client):
        with anthropic.Anthropic(base_url=url, max_retries=0, **client) as claude:
            claude.messages.count_tokens(model="m", messages=ASKED)
        return upstream.last.headers.get("x-api-key"), upstream.last.headers.get("authorization")

    monkeypatch.setenv("SKILLPICK_TOKEN", TOKEN)
    monkeypatch.setenv("TEAM_KEY", "sk-of-the-team")
    url = start().url
    assert sent(url, api_key="sk-mine", default_headers={"X-Skillpick-Token": TOKEN}) == (None, "Bearer sk-mine")
    assert sent(url, api_key=TOKEN, default_headers={"X-Api-Key": "sk-mine"}) == ("sk-mine", None)
    with pytest.raises(anthropic.AuthenticationError):
        sent(url, api_key="sk-mine")
    url, older = start(proxy={"api_key_env": "TEAM_KEY"}).url, {"X-Api-Key": TOKEN}
    assert sent(url, api_key="none", default_headers=older) == ("sk-of-the-team", "Bearer sk-of-the-team")
    assert TOKEN not in str(upstream.received)


def test_our_errors_have_anthropics_shape(proxy):
    answer = proxy.http.post("/v1/messages", content=b"[]")
    assert (answer.status_code, answer.json()["type"]) == (400, "error")


def test_tools_that_a_configuration_update_names_go_on(proxy, model, listed):
    update = {"add": [{"reference": {"type": "function", "name": "track_parcel"}}]}
    update["remove"] = [{"type": "function", "name": "refund_order"}]
    model.answers = [[model.search()]]
    sent = proxy.respond(input=[*ASKED, {"type": "configuration_update", "tools": update}], tools=listed["responses"])
    assert {"track_parcel", "refund_order"} <= set(proxy.upstream.received[0].names)
    assert "refund_order" not in sent.body["input"][-1]["output"]


@pytest.mark.parametrize("replica", [0, 1])
@pytest.mark.parametrize("beside", [False, True])
def test_a_stored_response_can_be_continued_after_a_search(replicas, model, upstream, listed, replica, beside):
    asked = {"model": "m", "tools": listed["responses"]}
    search, call = ["One moment.", model.search()], [model.call("refund_order")]
    model.answers = [search + call] if beside else [search, call]
    with replicas[0].openai.responses.stream(input=ASKED, **asked) as events:
        first = events.get_final_response()
    second = replicas[replica].openai.responses.create(input=results(first), previous_response_id=first.id, **asked)
    assert (second.output_text, upstream.last.body["tools"]) == ("Done.", listed["responses"])
    assert len(model.refusals) == (beside and replica)


def test_a_history_that_is_sent_back_has_the_upstreams_own_ids(proxy, model, upstream, listed):
    model.answers = [["One moment.", model.search()], [model.call("refund_order")]]
    with proxy.openai.responses.stream(model="m", input=ASKED, tools=listed["responses"]) as events:
        first = events.get_final_response()
    *_, (_, stored) = model.stored.values()
    sent = proxy.respond(input=[*ASKED, *first.output, *results(first)], tools=listed["responses"])
    assert [item["call_id"] for item in sent.body["input"][-2:]] == [stored["output"][0]["call_id"]] * 2


def test_a_history_that_the_provider_keeps_is_cut_only_to_the_cap(start, model, upstream, listed):
    proxy, tools = start(top_k=1, proxy={"max_tools": 10}), listed["responses"]
    model.plan = [model.call("refund_order"), model.call("get_weather")]
    response = proxy.openai.responses.create(model="m", input=ASKED, tools=tools)
    while results(response):
        raw = proxy.openai.responses.with_raw_response.create(
            model="m", input=results(response), previous_response_id=response.id, tools=tools
        )
        response = raw.parse()
        assert (raw.headers["x-skillpick-outcome"], len(upstream.last.names)) == ("capped", 10)
    assert response.output_text == "Done."
    assert upstream.last.all_names == upstream.received[-2].names


def test_reasoning_is_left_out_too_when_a_trimmed_list_has_become_whole(start, model, listed):
    model.thinks, model.answers = True, [[model.call("get_weather")]]
    asked = {"model": "our-alias", "max_tokens": 100, "tools": listed["messages"]}
    with anthropic.Anthropic(base_url=start().url, api_key="k", max_retries=0) as claude:
        said, result = after(claude.messages.create(messages=ASKED, **asked))
        result["content"][0]["content"] = "Call refund_order. " + "Rain. " * 5000
        raw = claude.messages.with_raw_response.create(messages=[*ASKED, said, result], **asked)
    assert (raw.headers["x-skillpick-outcome"], raw.parse().content[-1].text) == ("whole", "Done.")


def test_claude_codes_billing_line_has_no_say():
    def turns(nonce):
        system = [{"type": "text", "text": text} for text in (f"x-anthropic-billing-header: cch={nonce};", "Be brief.")]
        return read_messages(RawBody(json.dumps({"system": system, "messages": []}).encode())).turns

    assert turns("36ee5") == turns("0aaa9") == [("system", "Be brief.", ())]


@pytest.mark.parametrize(
    "messages",
    [
        [{"role": "system", "content": "You look after orders."}],
        [*ASKED, {"role": "function", "content": "Rain."}, {"role": "assistant", "content": {"sky": "grey"}}],
    ],
)
def test_an_unusual_conversation_still_gets_a_list_that_fits(start, model, listed, messages):
    proxy, model.plan = start(top_k=1, proxy={"max_tools": 10}), [model.call("refund_order")]
    assert "refund_order" in proxy.chat(messages=messages, tools=listed["chat"]).names
    assert proxy.headers["x-skillpick-outcome"] == "trimmed"


@pytest.fixture
def recording(start, monkeypatch):
    """Starts a proxy, and gives it with the rows that it would store."""

    def started(**proxy):
        rows = []
        monkeypatch.setattr("skillpick.live.recording.deque", lambda **_: rows)
        monkeypatch.setattr("skillpick.live.recording.Recorder.flush", lambda _: None)
        return start(top_k=1, proxy=proxy, recording={"enabled": True}), rows

    return started


@pytest.mark.parametrize(("name", "shadow"), [("claude-opus-5", True), ("our-alias", True), ("claude-opus-5", False)])
def test_only_what_the_user_typed_is_recorded(recording, model, listed, name, shadow):
    (proxy, rows), model.answers = recording(shadow=shadow), [[model.call("refund_order")]]
    note = "<system-reminder>Result of calling the Read tool: secret</system-reminder>"
    summary = "This session is being continued from a previous conversation. The secret was read."
    messages = [
        {"role": "user", "content": [{"type": "text", "text": note}, {"type": "text", "text": text}]}
        for text in (summary, ASKED[0]["content"])
    ]
    asked = {"model": name, "thinking": {"type": "adaptive"}, "messages": messages, "tools": listed["messages"]}
    proxy.http.post("/v1/messages", json=asked)
    assert proxy.http.get("/v1/proxy").json()["calls"] == 1
    assert [(row["request"], row.get("called") or row["expected"]) for row in rows] == [
        (ASKED[0]["content"], ["refund_order"])
    ]


@pytest.mark.parametrize("shadow", [False, True])
def test_a_follow_up_to_a_stored_response_is_no_lesson(recording, model, listed, shadow):
    (proxy, rows), model.answers = recording(shadow=shadow, max_tools=3), [[model.call("refund_order")]]
    proxy.respond(input="Yes, and the weather?", previous_response_id="resp_0", tools=listed["responses"])
    assert proxy.http.get("/v1/proxy").json()["missed"] == {"refund_order": 1}
    assert rows == [{"request": "Yes, and the weather?"}]
