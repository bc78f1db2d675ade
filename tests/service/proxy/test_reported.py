"""Faults that users report against similar products."""

import pytest
from openai import BadRequestError


def test_a_follow_up_keeps_its_subject(start, reported):
    assert "refund_order" in start(top_k=2).chat(**reported("follow-up/request")).names


def test_a_called_tool_stays_and_messages_pass_unchanged(start, reported):
    request = reported("history/request")
    sent = start(top_k=1).chat(**request)
    assert sent.names == ["track_parcel", "get_forecast"]
    assert sent.body["messages"] == request["messages"]


def test_each_intent_gets_its_tool(start, reported):
    sent = start(top_k=3).chat(**reported("multi-intent/request"))
    assert sorted(sent.names) == ["book_room", "convert_currency", "get_forecast"]


def test_the_prompt_cache_keeps_its_prefix(start, reported):
    proxy = start(top_k=2)
    first, second, third = (proxy.chat(**reported(f"prompt-cache/request-{number}")) for number in (1, 2, 3))
    assert "track_parcel" in first.names
    assert first.raw.partition(b'"tools":')[2] == second.raw.partition(b'"tools":')[2] != b""
    assert third.tools[:2] == first.tools
    assert "refund_order" in third.names


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("allowed", ["get_forecast", "find_recipe", "book_room"]),
        ("forced", ["get_forecast", "find_recipe"]),
        ("no-match", None),
    ],
)
def test_tool_choice_keeps_what_it_names(start, reported, name, kept):
    request = reported(f"tool-choice/request-{name}")
    sent = start(top_k=1).chat(**request)
    assert sent.names == kept if kept else len(sent.names) == 1
    assert sent.body["tool_choice"] == request["tool_choice"]


def test_tools_keep_their_shapes(start, reported):
    request = reported("tool-shapes/request")
    assert start(top_k=1).chat(**request).tools == [request["tools"][8], request["tools"][3]]


def test_a_changed_list_is_never_stale_and_embeds_only_what_changed(start, reported, embedded):
    def listed(name):
        tools = reported(f"stale-index/list-{name}")["tools"]
        functions = ({"name": each["name"], "description": each["description"]} for each in tools)
        return [{"type": "function", "function": function} for function in functions]

    proxy = start(top_k=1)
    assert proxy.ask("Where is my parcel?", listed("before")).names == ["track_parcel"]
    embedded.clear()
    assert proxy.ask("What does 'ephemeral' mean in the dictionary?", listed("after")).names == ["lookup"]
    assert not any("forecast" in text for text in embedded)
    assert proxy.ask("Refund my order", listed("after")).names == ["refund_order"]
    assert "track_parcel" not in proxy.ask("Where is my parcel?", listed("after")).names


def test_namesakes_stay_together_for_the_upstream_to_judge(start, tools, upstream):
    twin = {"type": "function", "function": {"name": "track_parcel", "description": "Of another server."}}
    proxy = start(top_k=1)
    assert proxy.ask("Will it rain?", [*tools, twin]).names == ["get_forecast"]
    with pytest.raises(BadRequestError, match="two tools have one name"):
        proxy.ask("Where is my parcel?", [*tools, twin])
    assert upstream.last.tools == [tools[3], twin]


def test_the_output_tool_goes_on(start, reported):
    assert "final_result" in start().chat(**reported("output-tool-dropped/request")).names
