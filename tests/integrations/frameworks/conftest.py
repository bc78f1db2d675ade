"""A scripted model behind the Chat Completions API, and 134 tools in each framework's form."""

import json
import threading
from dataclasses import dataclass, field

import httpx2
import pytest

from skillpick.integrations.adapter import SEARCH, Adapter
from skillpick.skills.sources import load_catalogue


@dataclass
class Model:
    """It calls the tools of its plan in turn, searches for one that it lacks, and then reports their results."""

    plans: dict[str, dict[str, str | None]]
    """For each request, the tools to call and the words to search with. With None it calls the tool unseen."""
    requests: list[dict] = field(default_factory=list)

    @property
    def offered(self):
        return [[tool["function"]["name"] for tool in request.get("tools", ())] for request in self.requests]

    def client(self, kind=httpx2.AsyncClient):
        return kind(transport=httpx2.MockTransport(self.reply))

    def reply(self, request):
        self.requests.append(body := json.loads(request.content))
        messages, offered = body["messages"], self.offered[-1]
        calls = [call for message in messages for call in message.get("tool_calls") or ()]
        results = [(each["tool_call_id"], each["content"]) for each in messages if each["role"] == "tool"]
        assert sorted(call["id"] for call in calls) == sorted(id for id, _ in results)
        assert len(offered) == len(set(offered))
        if "claude" in body["model"]:
            assert body["tools"] == self.requests[0]["tools"]
        else:
            assert len(offered) <= 128

        plan = self.plans[next(message["content"] for message in messages if message["role"] == "user")]
        done = {call["function"]["name"]: dict(results)[call["id"]] for call in calls}
        report = {"results": [done[name] for name in plan if name in done]}
        output = {"Report", "final_result"} & {*offered}
        within_reach = (name for name in plan if name not in done and (name in offered or SEARCH in offered))
        if name := next(within_reach, None):
            call = (name, {}) if name in offered or plan[name] is None else (SEARCH, {"query": plan[name]})
        elif output:
            call = output.pop(), report
        else:
            return self.sent(body, {"content": json.dumps(report)})
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        written = {"index": 0, "id": f"call_{len(calls)}", "type": "function", "function": function}
        return self.sent(body, {"tool_calls": [written]})

    def sent(self, body, message):
        choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        message, head = {"role": "assistant", **message}, {"id": "answer", "created": 1, "model": body["model"]}
        if not body.get("stream"):
            whole = {"object": "chat.completion", "choices": [choice | {"message": message}]}
            return httpx2.Response(200, json=head | whole)
        chunk = head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
        text = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
        return httpx2.Response(200, text=text, headers={"content-type": "text/event-stream"})


@pytest.fixture
def model():
    """Each request says nothing of its second tool."""
    return Model(
        {
            "I forgot my password": {"reset_password": "new password", "get_per_diem": "daily allowance on a trip"},
            "Book me a desk": {"book_desk": "reserve a desk", "rerun_build": "run the failed CI build again"},
            "Show my payslip": {"get_payslip": "salary slip", "create_poll": None},
        }
    )


@pytest.fixture(scope="session")
def skills(workplace):
    return load_catalogue([workplace / "skills"]).skills


@pytest.fixture
def threads(monkeypatch):
    """Those on which an adapter has routed or searched."""
    seen, sort = set(), Adapter._sorted

    def recording(self, tools):
        seen.add(threading.current_thread())
        return sort(self, tools)

    monkeypatch.setattr(Adapter, "_sorted", recording)
    return seen


@pytest.fixture(autouse=True)
def routing_never_fails(caplog):
    """After a failure an adapter sends all tools, and the run would finish even so."""
    yield
    assert not [record for record in caplog.get_records("call") if record.name == "skillpick" and record.exc_info]
