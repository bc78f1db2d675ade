import json
from functools import partial

import pytest

from skillpick import Router
from skillpick.errors import SkillpickError
from skillpick.live.edits import publish
from tests.service.gateway.helpers import OWN_TOOLS, alive, data, reported, tool
from tests.serving import CASES, SKILLS, eventually

BEFORE, AFTER = (reported(f"stale-index/list-{when}")["tools"] for when in ("before", "after"))


def test_the_gate_runs_on_a_snapshot_without_the_servers(servers, configure, cli):
    office = servers("acme/office", *(tool(each["name"], each["description"]) for each in SKILLS))
    configure(snapshot="tools")
    assert cli("snapshot", "--json").json["tools"] == {"acme/office": 5}
    assert not alive(office.pids[0])

    assert cli("gate", "cases.jsonl").code == cli("gate", "cases.jsonl", "-c", "tools").code == 0
    for source in ([], ["-c", "tools"]):
        routed = cli("route", CASES[0]["request"], "--core", "acme/office/play_music", "--json", *source).json
        assert routed["offered"][:2] == ["play_music", "get_weather"]
    assert len(office.pids) == 1


def test_drift_is_reported(servers, gateway, cli, tmp_path):
    shop = servers("shop", *BEFORE)
    assert cli("snapshot").code == cli("snapshot", "--check").code == 0
    saved = (tmp_path / "mcp-tools/shop.json").read_text()
    shop.serve(*reversed(BEFORE))
    assert "unchanged" in cli("snapshot").out

    shop.serve(*AFTER)
    checked = cli("snapshot", "--check", "--json")
    drift = {"added": ["refund_order"], "removed": ["track_parcel"], "changed": {"lookup": ["description"]}}
    assert (checked.code, checked.json["drift"]) == (1, {"shop": drift})
    assert (tmp_path / "mcp-tools/shop.json").read_text() == saved

    session = gateway(snapshot="mcp-tools")
    assert "added refund_order; removed track_parcel; changed lookup" in session.live.problems["snapshot"]
    assert sorted(session.found()) == ["get_forecast", "lookup", "refund_order"]


def test_nothing_is_lost(servers, configure, cli, write, tmp_path):
    shop = servers("shop", *BEFORE)
    servers("old", tool("a"))
    cli("snapshot")
    shop.serve(pages={"none": {}})
    servers("old", disabled=True)
    servers("new", tool("b"))
    done = cli("snapshot")
    assert done.code == 1 and '"shop" is down' in done.err and 'no server "old"' in done.err
    assert sorted(each["name"] for each in cli("list", "-c", "mcp-tools", "--json").json)[:3] == [
        "a",
        "b",
        "get_forecast",
    ]

    mine = write("mine/new.json", {"my": "file"})
    assert cli("snapshot", "-o", "mine").code == 2 and "my" in mine.read_text()


def test_the_gateway_routes_as_its_snapshot_does(servers, gateway, configure, cli, write):
    for name in ("stock", "wiki"):
        servers(name, *reported(f"name-collision/server-{name}")["tools"], tool(f"{name}_admin"))
    write("overlay.yaml", "stock/search: {description: Finds goods.}\nwiki_admin: {hidden: true}")
    write("examples.jsonl", [{"request": "what is our holiday policy", "expected": "wiki/search"}])
    toml = 'sources = "skills"\noverlay = "overlay.yaml"\nexamples = "examples.jsonl"\ncore = "stock/eu__count"'
    unsaved = gateway(toml)
    cli("snapshot")
    saved = gateway(toml, snapshot="mcp-tools")
    assert unsaved.live.release.revision == saved.live.release.revision == Router.load().revision
    assert unsaved.found("what is our holiday policy")[0] == "wiki__search"
    assert unsaved.call("wiki_admin").is_error


def test_a_snapshot_among_the_sources_gives_no_tool_twice(servers, gateway, cli):
    servers("shop", *BEFORE)
    cli("snapshot")
    for source in ("mcp-tools", "mcp-tools/shop.json"):
        assert len(gateway(f'sources = "{source}"').found()) == 3
    cli("snapshot", "-o", "skills/mcp")
    with pytest.raises(SkillpickError, match="folder of its own"):
        gateway('sources = "skills"')


def test_the_snapshot_stands_in_for_a_server_that_is_down(servers, gateway, cli):
    shop = servers("shop", *BEFORE)
    cli("snapshot")
    shop.serve(pages={"none": {}})
    session = gateway('core = "lookup"', snapshot="mcp-tools")
    assert list(session.tools()) == [*OWN_TOOLS, "lookup"]
    assert session.use("lookup").structured_content["code"] == "UNREACHABLE"
    shop.serve(*BEFORE)
    assert data(session.use("lookup"))["server"] == "shop"
    eventually(lambda: not session.live.problems)


def test_replicas_serve_the_published_snapshot(servers, gateway, cli, postgres_url):
    servers("shop", *BEFORE)
    cli("snapshot")
    replicas = [gateway(f'store = "{postgres_url}"', snapshot="mcp-tools") for _ in range(2)]
    assert [data(each.call("lookup"))["server"] for each in replicas] == ["shop", "shop"]


@pytest.mark.parametrize("shared", [False, True])
def test_a_published_definition_reaches_no_hidden_tool(servers, gateway, cli, write, request, shared):
    shop = servers("shop", tool("wipe"), tool("peek"))
    write("overlay.yaml", "wipe: {hidden: true}")
    cli("snapshot")
    store = f'store = "{request.getfixturevalue("postgres_url")}"' if shared else ""
    session = gateway(f'overlay = "overlay.yaml"\n{store}', snapshot="mcp-tools")
    for name, fields in {"wipe": {"mcp_server": "shop", "read_only": True}, "peek": {"description": "Looks."}}.items():
        session.live.change(partial(publish, name=name, fields=fields), "admin", "test", gated=False)
    assert session.call("wipe", tool="call_read_only_skill").structured_content["code"] == "NOT_RUNNABLE"
    assert not session.call("peek").is_error
    assert shop.calls == [("peek", {})]


def test_a_replica_calls_a_tool_that_came_after_its_start(servers, gateway, cli, postgres_url):
    shop = servers("shop", tool("announce"))
    cli("snapshot")
    replica = gateway(f'store = "{postgres_url}"', snapshot="mcp-tools")
    shop.serve(tool("announce"), tool("refund"))
    replica.call("announce")
    assert cli("snapshot").code == cli("publish").code == 0
    eventually(lambda: not replica.call("refund").is_error)


def test_run_calls_a_tool_and_with_a_snapshot_starts_no_other_server(servers, configure, cli):
    shop, other = servers("shop", *BEFORE), servers("other", tool("a"))
    done = cli("run", "track_parcel", "--args", '{"parcel_id": 7}', "--json")
    assert done.json["data"] == {"server": "shop", "tool": "track_parcel", "arguments": {"parcel_id": "7"}}
    assert cli("run", "track_parcel").code == 2 and len(shop.calls) == 1

    configure(snapshot="tools")
    cli("snapshot")
    starts = other.pids
    failure = {"answer": {"result": {"content": [{"type": "text", "text": "No such postcode."}], "isError": True}}}
    done = cli("run", "shop/lookup", "--args", json.dumps(failure), "--json")
    assert (done.code, done.json["code"], done.json["message"]) == (1, "SKILL_FAILED", "No such postcode.")
    assert other.pids == starts and not any(map(alive, shop.pids))


def test_a_recorded_call_is_replayed_against_its_server(servers, cli):
    shop = servers("shop", tool("peek", annotations={"readOnlyHint": True}), tool("wipe"))
    for name in ("peek", "wipe"):
        cli("run", name, "--servers", "mcp.json", "--record", "runs.jsonl")
    assert cli("replay", "runs.jsonl", "--live", "--servers", "mcp.json").code == 0
    assert [name for name, _ in shop.calls] == ["peek", "wipe", "peek"]


def test_no_server_starts_unless_its_file_is_named(servers, cli, team, tmp_path):
    shop = servers("shop", *BEFORE)
    (tmp_path / ".mcp.json").write_text((tmp_path / "mcp.json").read_text())
    team()
    assert "--servers" in cli("snapshot").err
    refused = cli("list", "-c", "mcp.json")
    assert refused.code == 2 and "--servers" in refused.err
    assert not shop.pids
