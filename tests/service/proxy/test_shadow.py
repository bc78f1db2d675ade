"""Which calls shadow mode sees in an answer."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.responses import Response

from skillpick.service.proxy.calls import called_in

TOOLS = ["get", "get_time", "get_time_zone", "send"]


def stream(*calls):
    chunks = ({"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]} for call in calls)
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode()


def call(name, **fields):
    return {"function": {"name": name, "arguments": ""}} | fields


@pytest.mark.parametrize("ids", [("a", "b"), ("", ""), ("same", "same")])
def test_two_missed_calls_at_one_index_are_two_misses(start, tools, upstream, ids):
    missed = ["track_parcel", "refund_order"]
    calls = (call(name, index=0, id=each) for name, each in zip(missed, ids, strict=True))
    upstream.answer = Response(stream(*calls), media_type="text/event-stream")
    proxy = start(top_k=1, proxy={"shadow": True})
    asked = {"messages": [{"role": "user", "content": "Will it rain?"}], "tools": tools, "stream": True}
    proxy.http.post("/v1/chat/completions", json=asked)
    summary = proxy.http.get("/v1/proxy").json()
    assert (summary["calls"], summary["recall"], summary["missed"]) == (2, 0, dict.fromkeys(missed, 1))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    names=st.lists(st.sampled_from(TOOLS), max_size=4),
    told_by=st.sampled_from([("index",), ("id",), ("index", "id")]),
    cut=st.sampled_from([None, 1, 3, 100]),
)
def test_every_call_is_seen_once_however_it_is_streamed(names, told_by, cut):
    calls = []
    for number, name in enumerate(names):
        index = number if "index" in told_by else 0
        first, second = (name, name) if cut is None else (name[:cut], name[cut:])
        calls += [call(first, index=index, id=f"call_{number}" * ("id" in told_by)), call(second, index=index)]
    assert called_in(stream(*calls), TOOLS) == names


def test_a_name_that_no_tool_has_is_no_hit():
    answer = stream(call("made_up", index=0)) + b'data: {"name": \n\n' + stream(call("send", index=1))
    assert called_in(answer, TOOLS) == ["send"]
