"""Streams as odd servers send them, cut anywhere."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick.service.proxy.calls import called_in
from skillpick.service.proxy.splice.chat import ChatSplice
from skillpick.service.proxy.splice.events import events_in, written
from skillpick.service.proxy.splice.messages import MessagesSplice
from skillpick.service.proxy.splice.responses import ResponsesSplice

THEIRS = ["search", "search_tools_shed", "send"]


def stream(fragments, gap="\n\n"):
    choices = [*({"delta": {"tool_calls": [each]}} for each in fragments), {"delta": {}, "finish_reason": "tool_calls"}]
    return "".join(f"data: {json.dumps({'choices': [each]})}{gap}" for each in choices).encode()


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    names=st.lists(st.sampled_from([*THEIRS, "search_tools"]), min_size=1, max_size=4),
    told_by=st.sampled_from([("index",), ("id",), ("index", "id")]),
    cut=st.sampled_from([None, 1, 6, 12]),
    gap=st.sampled_from(["\n\n", "\r\n\r\n"]),
    size=st.integers(1, 300),
)
def test_exactly_the_searches_are_taken_out(names, told_by, cut, gap, size):
    fragments = []
    for number, name in enumerate(names):
        index = number if "index" in told_by else 0
        first, second = (name, name) if cut is None else (name[:cut], name[cut:])
        fragments += [{"index": index, "id": f"call_{number}" * ("id" in told_by), "function": {"name": first}}]
        fragments += [{"index": index, "function": {"name": second, "arguments": "{}"}}]
    sent, splice = stream(fragments, gap), ChatSplice("search_tools")
    shown = b"".join(splice.feed(sent[at : at + size]) for at in range(0, len(sent), size))
    searches, _ = splice.searches(splice.streamed())
    shown += splice.close()
    assert len(searches) == names.count("search_tools")
    assert called_in(shown, [*THEIRS, "search_tools"]) == [name for name in names if name in THEIRS]
    assert searches or "search" in names or cut or shown == sent


def test_geminis_signature_moves_to_the_first_call_that_is_left():
    signed = {"extra_content": {"google": {"thought_signature": "abc"}}}
    calls = [
        {"index": at, "function": {"name": name, "arguments": "{}"}} for at, name in enumerate(["search_tools", "send"])
    ]
    calls[0] |= signed
    whole = ChatSplice("search_tools").whole({"choices": [{"message": {"tool_calls": calls}}]})
    assert whole["choices"][0]["message"]["tool_calls"] == [calls[1] | signed]
    (event,) = events_in(ChatSplice("search_tools").feed(stream(calls)))
    assert event.data["choices"][0]["delta"]["tool_calls"] == [calls[1] | signed | {"index": 0}]


@pytest.mark.parametrize(
    ("kind", "api", "key"),
    [
        (ChatSplice, "_completions", "chat"),
        (ResponsesSplice, "_responses", "responses"),
        (MessagesSplice, "_messages", "messages"),
    ],
)
def test_events_that_come_one_by_one_give_what_they_give_together(model, listed, kind, api, key):
    model.thinks = True
    model.answers = [["Hm.", model.search()], [model.search()], ["So.", model.search(), model.call("send")]]
    body = {"messages": [], "input": "hello", "tools": listed[key]}
    rounds = [list(map(written, getattr(model, api)(body)[1])) for _ in range(3)]

    def spliced(rounds):
        splice, shown = kind("search_tools"), b""
        for pieces in rounds:
            shown += b"".join(map(splice.feed, pieces))
            if splice.searches(answer := splice.streamed())[1]:
                splice.next_round(answer)
        return shown + splice.close()

    assert spliced(rounds) == spliced([[b"".join(pieces)] for pieces in rounds])
