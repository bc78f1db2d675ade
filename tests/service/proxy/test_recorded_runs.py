import json

from skillpick.live.recording import Recorder


def call(name):
    made = {"id": "c", "type": "function", "function": {"name": name, "arguments": '{"card": "secret"}'}}
    return [{"role": "assistant", "tool_calls": [made]}, {"role": "tool", "tool_call_id": "c", "content": "secret"}]


def test_shadow_recordings_are_runs_that_teach_a_proxy(start, upstream, many, cli, write, tmp_path, monkeypatch):
    recorders, add_turn = [], Recorder.add_turn
    monkeypatch.setattr(Recorder, "add_turn", lambda self, *turn: recorders.append(self) or add_turn(self, *turn))
    monkeypatch.setattr("skillpick.service.state._FLUSH_SECONDS", 1000)
    steps = [("I forgot my password", "reset_password"), (None, "get_payslip"), ("Thanks", "create_poll")]
    proxy = start(proxy={"shadow": True}, recording={"enabled": True})
    messages = [{"role": "system", "content": "A secret prompt."}]
    for request, upstream.calls in steps:
        messages += [{"role": "user", "content": request}] if request else []
        proxy.chat(messages=messages, tools=many)
        messages += call(upstream.calls)
    assert proxy.http.get("/v1/proxy").json()["calls"] == 3
    recorders[0].add("A request by itself")
    recorders[0].flush()

    printed = cli("recorded", "--runs", "--store", tmp_path / "skillpick.db").out
    (run,) = map(json.loads, printed.splitlines())
    said = [
        each["content"] or each["tool_calls"][0]["function"]["name"]
        for each in run["messages"]
        if each["role"] != "tool"
    ]
    assert said == [each for step in steps for each in step if each]
    assert all(b"secret" not in file.read_bytes() for file in tmp_path.glob("skillpick.db*"))

    taught, wanted = start(examples=[write("runs.jsonl", printed)]), {"get_payslip", "create_poll"}
    assert wanted <= set(taught.ask("Help, my password is lost", many).names)
    assert wanted.isdisjoint(start().ask("Help, my password is lost", many).names)
