import json
import logging
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from skillpick import Router
from skillpick.eval.runs import Player
from skillpick.service.proxy import lists
from skillpick.skills.run import ChatMessage


def user(content):
    return {"role": "user", "content": content}


def call(name, result="done"):
    made = {"id": "c", "type": "function", "function": {"name": name, "arguments": "{}"}}
    return [{"role": "assistant", "tool_calls": [made]}, {"role": "tool", "tool_call_id": "c", "content": result}]


@pytest.fixture
def builds(monkeypatch):
    """The size of each list that a router has been built for."""
    sizes, picker = [], lists.Picker
    monkeypatch.setattr(lists, "Picker", lambda tools, *rest: sizes.append(tools.count) or picker(tools, *rest))
    return sizes


def test_a_short_list_passes_whole_unless_k_is_given(start, many):
    proxy = start()
    assert proxy.ask("hello", many[:20]).tools == many[:20]
    assert proxy.headers["x-skillpick-outcome"] == "whole"
    assert "tools" not in proxy.chat(messages=[user("hello")]).body
    assert len(proxy.ask(many[0]["function"]["description"], many[:21]).names) < 21
    assert len(start(top_k=5).ask("hello", many[:20]).names) == 5


def test_k_widens_when_the_router_is_unsure(start, many, tools):
    proxy, offered = start(), [*many, tools[7]]
    clear = proxy.ask("Find a cooking recipe with leeks", offered).names
    assert clear[0] == "find_recipe"
    assert 5 <= len(clear) < len(proxy.ask("show me the status of my request", offered).names) <= 20


def test_headers_tell_what_was_offered_and_saved(start, tools, router):
    proxy = start(top_k=2)
    sent = proxy.ask("Where is my parcel?", tools)
    left_out = [tool for tool in tools if tool not in sent.tools]
    assert proxy.headers["x-skillpick-outcome"] == "trimmed"
    assert proxy.headers["x-skillpick-offered"] == ",".join(sent.names)
    assert proxy.headers["x-skillpick-tools"] == "2/8"
    saved = sum(map(router.count_tokens, left_out)) - router.count_tokens(json.loads(sent.raw)["tools"][0])
    assert int(proxy.headers["x-skillpick-tokens-saved"]) == saved


def test_a_changed_list_has_only_its_new_tools_counted(start, tools, monkeypatch):
    proxy, counted, count = start(top_k=2), [], Router.count_tokens
    proxy.ask("Where is my parcel?", tools[:-1])
    monkeypatch.setattr(Router, "count_tokens", lambda router, text: counted.append(text) or count(router, text))
    proxy.ask("Where is my parcel?", tools)
    assert [tool["function"]["name"] for tool in counted] == ["find_recipe", "search_tools"]


def test_all_that_is_kept_is_the_bytes_that_were_sent(start, tools, upstream):
    odd = (
        '{ "function":{"parameters":{"z":1.0,"a":1E+2,"m":123456789012345678901234567890,"t":1e999},'
        '"description":"Feed the cat \\u00e9 é 🐈 \\ud83d\\udc08 \\/","name":"feed_cat"}, "type":"function","x":-0.0}'
    )
    before = '{"seed":18446744073709551617,"temperature":0.10,"messages":[ {"content":"feed my cat","role":"user"} ]'
    listed = ",".join([*map(json.dumps, tools), odd])
    answer = start(top_k=1).http.post("/v1/chat/completions", content=f'{before},"tools":[{listed}],"a":[ ]}}')
    assert answer.status_code == 200
    search = json.dumps(upstream.last.body["tools"][0])
    assert upstream.last.raw.decode() == f'{before},"tools":[{search},{odd}],"a":[ ]}}'


def test_content_parts_the_assistant_and_tool_results_all_count(start, tools):
    proxy = start(top_k=1)
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    asked = [{"role": "system", "content": "Find recipes."}, user([image, {"type": "text", "text": "Track my parcel"}])]
    assert proxy.chat(messages=asked, tools=tools).names == ["track_parcel"]
    lost = call("track_parcel", [{"type": "text", "text": "Refund the payment for the order."}])
    assert proxy.chat(messages=asked + lost, tools=tools).names == ["track_parcel", "refund_order"]
    plan = [{"role": "assistant", "content": "Next I will get the weather forecast."}, *call("track_parcel")]
    assert proxy.chat(messages=asked + plan, tools=tools).names == ["track_parcel", "get_forecast"]
    assert len(proxy.ask([image], tools).names) == 8
    assert proxy.headers["x-skillpick-outcome"] == "no_text"


def test_the_request_at_the_end_of_a_huge_message_is_found(start, tools):
    assert "get_forecast" in start(top_k=2).ask("0x7f ok. " * 100_000 + "Will it rain in Elmford?", tools).names


@pytest.mark.parametrize("seed", range(2))
def test_a_list_only_grows_at_its_end_and_any_replica_gives_the_same(start, many, seed):
    chance, proxy, messages, before = random.Random(seed), start(), [], []
    for _ in range(12):
        tool = chance.choice(many)["function"]
        asks = [[user(tool["description"])], [user("yes please")], call(tool["name"], tool["description"])]
        messages += chance.choice(asks) if messages else [user("hi")]
        now = proxy.chat(messages=messages, tools=many).tools
        assert now[: len(before)] == before or now == many
        assert all(tool in many for tool in now)
        before = now
    shuffled = chance.sample(many, len(many))
    assert start().chat(messages=messages, tools=shuffled).tools == (shuffled if before == many else before)


def test_earlier_turns_are_not_routed_again(start, tools, embedded):
    proxy, messages = start(top_k=1), [user("Where is my parcel?"), *call("track_parcel", "in transit")]
    proxy.chat(messages=messages, tools=tools)
    embedded.clear()
    proxy.chat(messages=[*messages, *call("track_parcel", "delivered")], tools=tools)
    assert embedded == ["delivered"]


def test_at_the_cap_the_list_starts_again_from_what_matters(start, tools):
    proxy, messages = start(top_k=2, core=["find_recipe"], proxy={"max_tools": 5}), []
    for tool in tools:
        messages.append(user(tool["function"]["description"]))
        messages += call("get_forecast") if len(messages) == 1 else []
        names = proxy.chat(messages=messages, tools=tools).names
        assert len(names) <= 5
        assert {tool["function"]["name"], "find_recipe", "get_forecast"} <= set(names)


def test_even_a_short_list_keeps_to_the_cap(start, tools):
    names = start(proxy={"max_tools": 3}).ask("Will it rain?", tools).all_names
    assert (names[:2], len(names)) == (["search_tools", "get_forecast"], 3)


def test_more_tools_than_the_provider_takes(start, many, tools):
    numbered = [{"type": "function", "function": {"name": f"report_{number}"}} for number in range(30)]
    assert "find_recipe" in start().ask("a recipe with leeks", [*many, *numbered, tools[7]]).names


def test_responses(start, flat):
    proxy = start(top_k=1)
    others = [
        {"type": "web_search"},
        {"type": "namespace", "name": "crm", "description": "CRM", "tools": [flat[0]]},
        {"type": "function", "name": "rarely", "defer_loading": True},
    ]
    assert proxy.respond(input="Where is my parcel?", tools=flat + others).tools == [*others, flat[3]]
    items = [
        user([{"type": "input_text", "text": "Will it rain?"}]),
        {"type": "reasoning", "id": "rs_1", "summary": []},
        {"type": "function_call", "call_id": "c", "name": "book_room", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "output": "Refund the payment for the order."},
    ]
    choice = {"type": "allowed_tools", "mode": "auto", "tools": [{"type": "function", "name": "find_recipe"}]}
    sent = proxy.respond(input=items, tools=flat, tool_choice=choice)
    assert sent.names == ["get_forecast", "book_room", "refund_order", "find_recipe"]


def test_a_history_that_we_cannot_see_passes_whole(start, flat):
    proxy = start(top_k=1)
    for unseen in ({"previous_response_id": "r"}, {"conversation": "c"}, {"input": [{"id": "msg_1"}, user("rain?")]}):
        assert proxy.respond(**{"input": "Will it rain?", "tools": flat} | unseen).tools == flat
        assert proxy.headers["x-skillpick-outcome"] == "unseen_history"


def test_if_routing_fails_the_request_goes_on_and_we_say_so(start, tools, monkeypatch, caplog):
    proxy = start(top_k=1)
    with monkeypatch.context() as patch, caplog.at_level(logging.ERROR):
        patch.setattr(Router, "route", lambda *_: 1 / 0)
        assert proxy.ask("Will it rain?", tools).tools == tools
    assert proxy.headers["x-skillpick-outcome"] == "failed"
    assert "Routing failed" in caplog.text
    assert 'skillpick_proxy_requests_total{outcome="failed"} 1.0' in proxy.http.get("/metrics").text
    assert proxy.ask("Will it rain?", tools).names == ["get_forecast"]


def test_a_failed_build_is_tried_again(start, tools, monkeypatch):
    proxy = start(top_k=1)
    with monkeypatch.context() as patch:
        patch.setattr(lists, "Picker", lambda *_: 1 / 0)
        assert len(proxy.ask("Will it rain?", tools).names) == 8
    assert proxy.ask("Will it rain?", tools).names == ["get_forecast"]


def test_a_list_is_built_once_and_never_on_disk(start, many, builds, cache, empty_cache):
    def on_disk():
        return {file: file.stat().st_size for file in empty_cache.rglob("*") if file.is_file()}

    empty_cache.mkdir()
    for models in ("model", "lexicon"):  # Other tests write to the rest of the usual cache meanwhile.
        (cache / models).mkdir(exist_ok=True)
        (empty_cache / models).symlink_to(cache / models)
    proxy, unseen = start(), [*many, {"type": "function", "function": {"name": f"new_{random.getrandbits(32)}"}}]
    before = on_disk()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: proxy.ask(f"book room {number}", unseen), range(8)))
    assert (builds, on_disk()) == ([121], before)


def test_the_lists_that_are_kept_are_bounded(start, tools, builds, monkeypatch):
    monkeypatch.setattr(lists, "_MOST_LISTS", 2)
    proxy = start(top_k=1)
    for count in (3, 4, 3, 5, 3, 4):
        proxy.ask("Will it rain?", tools[:count])
    assert builds == [3, 4, 5, 4]


def test_another_language_passes_whole_until_its_index_is_built(start, tools):
    proxy = start(top_k=1)
    assert len(proxy.ask("明天会下雨吗？", tools).names) == 8
    assert proxy.headers["x-skillpick-outcome"] == "preparing"
    while proxy.headers["x-skillpick-outcome"] == "preparing":
        sent = proxy.ask("明天会下雨吗？", tools)
    assert sent.names == ["get_forecast"]
    assert start(top_k=1, proxy={"max_tools": 4}).ask("明天会下雨吗？", tools).names == ["get_forecast"]


def test_the_proxy_and_eval_offer_the_same(start, router):
    proxy, tools = start(), router.tools("openai")
    player = Player(Router.load(tools))
    requests = ["reset my password", "something about the office", "book a room, email Ann and order a laptop"]
    offers = [player.offer([ChatMessage("user", request)]) for request in requests]
    assert 5 <= len(offers[0]) < len(offers[1]) <= 20
    for request, offered in zip(requests, offers, strict=True):
        body = {"model": "m", "messages": [{"role": "user", "content": request}], "tools": tools}
        answer = proxy.http.post("/v1/chat/completions", json=body)
        assert answer.headers["x-skillpick-offered"].split(",") == offered
