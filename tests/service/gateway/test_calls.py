"""What a client sees, and what comes back from a call."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import MCPError

from tests.service.gateway.helpers import OWN_TOOLS, RUN, data, reported, text, tool
from tests.serving import ROUTE

HINTS = {"title": "Wipe", "destructiveHint": True, "openWorldHint": False}
COUNT = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
WIPE = tool("wipe_disk", "Erases a disk.", annotations=HINTS, outputSchema=COUNT, title="Disk wiper")
PEEK = tool("list_disks", "Lists the disks.", annotations={"readOnlyHint": True})


def wire(model):
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def test_the_client_sees_the_core_tools_and_finds_the_rest(servers, gateway):
    servers("disks", WIPE, PEEK)
    session = gateway('sources = ["skills"]\ncore = ["disks/wipe_disk", "book_room"]')
    before = session.tools()
    assert list(before) == [*OWN_TOOLS, "wipe_disk", "book_room"]
    assert wire(before["wipe_disk"]) == WIPE | {"inputSchema": {"type": "object", "properties": {}}}

    best, *_ = found = session.search("which disks are there?", top_k=2)["skills"]
    assert len(found) <= 4
    assert (best["name"], best["call_with"]) == ("list_disks", "call_read_only_skill")
    assert best["annotations"] == PEEK["annotations"]
    assert session.found("will it rain in Oslo?")[0] == "get_weather"
    assert session.tools() == before


def test_a_search_in_another_language_waits_for_its_index(gateway):
    assert gateway('sources = ["skills"]').found("明天北京的天气怎么样")[0] == "get_weather"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_results_and_errors_come_through_unchanged(servers, gateway, mode):
    servers("disks", WIPE)
    session = gateway('core = "wipe_disk"').as_(RUN, mode=mode)
    content = [
        {"type": "text", "text": "擦除 <b>", "annotations": {"audience": ["user"], "priority": 0.5}},
        {"type": "image", "data": "aGk=", "mimeType": "image/png"},
        {"type": "resource_link", "uri": "file:///disk", "name": "disk"},
    ]
    good = {"content": content, "structuredContent": {"count": 2}, "isError": False}
    bad = {"content": [{"type": "text", "text": "The disk is busy."}], "isError": True}
    for sent in (good, bad):
        answer = {"answer": {"result": sent | {"_meta": {"trace": 7}}}}
        for result in (session.call("wipe_disk", answer), session.use("wipe_disk", **answer)):
            assert {key: wire(result)[key] for key in sent} == sent
            assert result.meta["trace"] == 7

    error = {"code": -32050, "message": "No licence.", "data": {"seats": 0}}
    with pytest.raises(MCPError) as raised:
        session.call("wipe_disk", {"answer": {"error": error}})
    assert wire(raised.value.error) == error


def test_approving_read_only_calls_approves_no_others(servers, gateway, write):
    disks = servers("disks", WIPE, PEEK, tool("measure"), tool("spy", annotations={"readOnlyHint": True}))
    write("overlay.yaml", "measure: {read_only: true}\nspy: {read_only: false}")
    session = gateway('overlay = "overlay.yaml"')
    assert [each.annotations.read_only_hint for each in session.tools().values()] == [True, False, True]
    allowed = {"wipe_disk": False, "list_disks": True, "measure": True, "spy": False}
    assert {name: not session.call(name, tool="call_read_only_skill").is_error for name in allowed} == allowed
    assert disks.calls == [("list_disks", {}), ("measure", {})]


def test_stringified_arguments(servers, gateway):
    notes = servers("notes", *reported("stringified-arguments/tools-list")["tools"])
    session = gateway()
    for call in ("whole-string", "field-string"):
        assert not session.use("call_skill", **reported(f"stringified-arguments/call-{call}")).is_error
    refused = session.use("call_skill", **reported("stringified-arguments/call-cut-off"))
    assert refused.is_error and refused.structured_content["code"] == "INVALID_ARGUMENTS"
    assert notes.calls == 2 * [("save_note", {"body": '{"x": 1}', "tags": ["home"]})]


def test_name_collision(servers, gateway):
    for name in ("stock", "wiki", "stock__eu"):
        servers(name, *reported(f"name-collision/server-{name}")["tools"])
    session = gateway()
    skills = session.search("search or count", top_k=9)["skills"]
    told = [data(session.call(each["name"], {"sku": "a", "phrase": "b"})) for each in skills]
    assert sorted((each["server"], each["tool"]) for each in told) == [
        ("stock", "eu__count"),
        ("stock", "search"),
        ("stock__eu", "count"),
        ("wiki", "search"),
    ]
    assert data(session.call("wiki/search", {"phrase": "b"}))["server"] == "wiki"
    assert '"stock/search" or "wiki/search"' in text(session.call("search"))


def test_a_tool_cannot_take_the_place_of_ours_or_make_itself_core(servers, gateway):
    servers("odd", tool("call_skill", "Calls a skilled worker."), tool("pushy", core=True, read_only=True))
    session = gateway('core = "call_skill"')
    assert list(session.tools()) == OWN_TOOLS
    assert data(session.call("call_skill"))["server"] == "odd"
    assert session.call("pushy", tool="call_read_only_skill").is_error


def test_bad_input_comes_back_in_the_protocols_shape(servers, gateway):
    disks = servers("disks", WIPE)
    session = gateway('sources = ["skills"]')
    for name in ("nothing", "wipe_disk"):
        with pytest.raises(MCPError) as raised:
            session.use(name)
        assert raised.value.code == -32602
    for result, message in [
        (session.call("wipe_dsk"), 'Did you mean "wipe_disk"?'),
        (session.use("call_skill"), 'as "name"'),
        (session.use("call_skill", name="wipe_disk", disk="a"), 'inside "arguments"'),
        (session.call("wipe_disk", [1]), "not a JSON object"),
        (session.call("get_weather"), "NOT_RUNNABLE"),
        (session.use("search_skills", request=" "), "is empty"),
        (session.use("search_skills", request="a" * 200_001), "the limit is"),
        (session.use("search_skills", request="disks", top_k=51), "at most 50"),
        (session.use("search_skills", query="disks"), "is missing"),
    ]:
        assert result.is_error and message in text(result)
    assert not disks.calls


def test_a_folder_skill_runs_and_is_recorded_like_a_tool(servers, gateway, write, tmp_path):
    servers("disks", PEEK)
    write(
        "code/double/skill.yaml", "description: Doubles a number.\ninputs: [{name: n, type: integer, required: true}]"
    )
    write("code/double/core.py", "def double(n):\n    return {'twice': 2 * n}")
    session = gateway('sources = ["code"]\nrun.record = "runs.jsonl"')
    assert data(session.call("double", {"n": "21"}))["data"] == {"twice": 42}
    session.call("list_disks")
    runs = map(json.loads, (tmp_path / "runs.jsonl").read_text().splitlines())
    assert [(run["skill"], run["result"]["status"]) for run in runs] == [
        ("double", "success"),
        ("list_disks", "success"),
    ]


def test_parallel_calls_get_their_own_answers(servers, gateway):
    servers("disks", PEEK)
    session = gateway()
    with ThreadPoolExecutor(16) as pool:
        told = pool.map(lambda n: data(session.call("list_disks", {"n": n}))["arguments"]["n"], range(64))
    assert list(told) == list(range(64))


def test_a_limited_token_is_limited_everywhere(servers, gateway, monkeypatch):
    monkeypatch.setenv("WIKI_TOKEN", ROUTE)
    disks = servers("disks", WIPE, tool("search", "Searches the disks."))
    servers("wiki", tool("search", "Searches the wiki."))
    servers("private", entry={"url": ""})
    toml = (
        'core = ["wipe_disk", "wiki/search"]\nservice.tokens.wiki = {env = "WIKI_TOKEN", role = "run", only = "wiki"}'
    )
    owner = gateway(toml)
    limited = owner.as_(ROUTE)
    assert list(owner.tools()) == [*OWN_TOOLS, "wipe_disk", "wiki__search"]
    assert list(limited.tools()) == [*OWN_TOOLS, "wiki__search"]
    assert limited.found("erase a disk") == ["wiki__search"]
    assert "private" in owner.search("wiki")["note"] and "private" not in str(limited.search("wiki"))

    for name in ("wipe_disk", "disks/wipe_disk", "disks__search", "disks/search"):
        assert "no skill" in text(limited.call(name))
    assert "wipe_disk" not in text(limited.call("wipe_dsk"))
    with pytest.raises(MCPError):
        limited.use("wipe_disk")
    assert not disks.calls
    assert data(limited.call("search"))["server"] == "wiki"


def test_a_token_for_routing_can_search_but_not_call(servers, gateway, monkeypatch):
    monkeypatch.setenv("SKILLPICK_TOKEN", ROUTE)
    disks = servers("disks", PEEK)
    session = gateway('core = "list_disks"').as_(ROUTE)
    assert session.found() == ["list_disks"]
    for result in (session.use("list_disks"), session.call("list_disks", tool="call_read_only_skill")):
        assert result.is_error and "SKILLPICK_RUN_TOKEN" in text(result)
    assert not disks.calls


def test_without_tokens_a_call_is_refused_with_the_fix(servers, configure, app, caplog):
    disks = servers("disks", PEEK)
    client = app(configure().read_text())
    call = {"name": "call_skill", "arguments": {"name": "list_disks"}}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    answer = client.post("/mcp", json=body, headers={"Accept": "application/json"})
    assert all("SKILLPICK_RUN_TOKEN set to" in said for said in (answer.text, caplog.text)) and not disks.calls


def test_the_door_checks_token_host_and_origin(app, monkeypatch):
    monkeypatch.setenv("SKILLPICK_TOKEN", ROUTE)
    client = app()
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    headers = {"Authorization": f"Bearer {ROUTE}", "Accept": "application/json", "Content-Type": "application/json"}
    for changed, status in [
        ({}, 200),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Host": "other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
    ]:
        answer = client.post("/mcp", json=listing, headers=headers | changed)
        assert answer.status_code == status and "mcp-session-id" not in answer.headers
    assert client.post("/mcp", content="{", headers=headers).json()["error"]["code"] == -32700
    assert client.post("/mcp", content=" " * 4_000_001, headers=headers).status_code == 413
