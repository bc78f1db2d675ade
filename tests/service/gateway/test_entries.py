"""Entries as people have them in their clients' files: restrictions, variables and secrets."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick.clients.mcp.entry import Entry
from skillpick.runtime.servers.configured import read_servers
from tests.service.gateway.helpers import HERE, Scripted, data, reported, tool

TOOLS = ["show", "show_all", "delete_all"]


@pytest.fixture
def read(write):
    def read(entry, file="mcp.json", **beside):
        return read_servers([write(file, {"mcpServers": {"notes": {"command": "a"} | entry}} | beside)]).get("notes")

    return read


def admitted(entry):
    return [name for name in TOOLS if entry.tools.admits("notes", tool(name))]


def test_the_reported_entries(stdio, write, tmp_path):
    entries = reported("server-entries/servers")["servers"]
    entries["unboxed"] = entries["envfile"] | {"sandboxEnabled": False}
    shutil.copy(HERE / "reported/server-entries/dummy.env", tmp_path)
    scripts = {name: Scripted(tmp_path / f"{name}.json") for name in entries}
    for name, script in scripts.items():
        script.serve(*reported("server-entries/tools")["tools"], tool("environment"))
        entries[name] |= script.entry | {"args": script.entry["args"] + entries[name]["args"][2:]}
    write("servers.json", {"servers": entries})
    session = stdio("--settings", write("skillpick.toml", '[mcp]\nservers = "servers.json"\nstart_wait = 60'))

    started = ["remote", "dollar", "wsfolder", "nullenv", "unboxed"]
    expected = {f"{server}__{name}" for server in started for name in ("show", "delete_all", "environment")}
    assert set(session.found()) == expected | {"copilot__show"}
    assert all(session.call(name).is_error for name in ("copilot/delete_all", "dollar/refresh_panel", "envfile/show"))
    assert scripts["copilot"].calls == scripts["dollar"].calls == scripts["envfile"].pids == []
    assert data(session.call("dollar/environment"))["PGPASSWORD"] == "dummy$ecret99"
    assert data(session.call("unboxed/environment"))["FROM_FILE"] == "yes"
    assert "X" not in data(session.call("nullenv/environment"))
    log = (tmp_path / "stderr").read_text()
    assert 'cannot enforce its "sandboxEnabled"' in log
    assert "ecret99" not in log


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        *(({key: ["show"]}, ["show"]) for key in ("tools", "includeTools", "enabled_tools", "allowedTools")),
        *(({key: ["delete_all"]}, TOOLS[:2]) for key in ("excludeTools", "disabledTools", "disabled_tools")),
        ({"tools": ["*"]}, TOOLS),
        ({"tools": []}, []),
        ({"tools": "show, delete_all"}, ["show", "delete_all"]),
        ({"includeTools": ["show(notes)"]}, ["show"]),
        ({"disabledTools": ["notes_delete_*"]}, TOOLS[:2]),
        ({"excludeTools": ["show"], "disabledTools": ["delete_all"]}, ["show_all"]),
        ({"tools": ["*_all"], "includeTools": ["show*"]}, ["show_all"]),
        ({"alwaysAllow": ["show"], "autoApprove": [], "trust": True, "timeout": 5, "description": "Notes"}, TOOLS),
        ({"sandboxEnabled": False, "sandbox": {"network": {}}, "default_tools_approval_mode": "approve"}, TOOLS),
        ({"require_approval": "never", "allowInsecure": True, "autoAllow": ["show"], "tool_timeout_sec": 5}, TOOLS),
        ({"permissions": {}, "sandbox": {}, "network": True, "disabled": False}, TOOLS),
    ],
)
def test_every_list_of_tools_is_honoured(read, entry, expected):
    assert admitted(read(entry)) == expected


@pytest.mark.parametrize(
    "entry",
    [
        {"sandboxEnabled": True},
        {"sandbox": {"filesystem": {"denyRead": ["~"]}}},
        {"default_tools_approval_mode": "prompt"},
        {"tools": {"delete_all": {"approval_mode": "prompt"}}},
        {"toolFilters": {"allowed": ["show"]}},
        {"readOnly": True},
        *({key: ["show"]} for key in ("hiddenTools", "ignoreTools", "forbiddenTools", "exposedTools", "toolsets")),
        {"onlyTools": []},
        {"network": "none"},
        {"allowNetwork": False},
        {"isolation": "container"},
    ],
)
def test_any_other_restriction_stops_its_server(read, entry):
    assert "is disabled" in read(entry) and f'"{next(iter(entry))}"' in read(entry)


def test_the_lists_beside_the_servers_are_honoured(read):
    assert read({}, mcp={"excluded": ["notes"]}) is read({}, mcp={"allowed": ["wiki"]}) is None
    assert admitted(read({}, mcp={"allowed": ["notes"]}, tools={"exclude": ["notes__delete_all"]})) == TOOLS[:2]


@pytest.mark.parametrize(
    ("meta", "shown"),
    [
        ({"ui": {"visibility": ["app"]}}, False),
        ({"ui": {"visibility": ["model", "app"]}}, True),
        ({"ui": {"resourceUri": "ui://panel"}}, True),
        ({"openai/visibility": "private"}, False),
    ],
)
def test_an_apps_own_tool_is_not_for_the_model(read, meta, shown):
    assert read({}).tools.admits("notes", tool("refresh", _meta=meta)) == shown


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("az9!#", min_size=1), st.text("azAZ9_$!#"), st.sampled_from(["{}", "postgres://me:{}@db/x"]))
def test_a_password_with_a_dollar_arrives_whole(before, after, template):
    value = template.format(f"{before}${after}")
    entry = Entry.read({"command": "a", "args": [value], "env": {"PGPASSWORD": value}}, Path())
    assert entry.args == [entry.env["PGPASSWORD"]] == [value]


@pytest.mark.parametrize("password", ["$2b$10$ABC", "my$SECRET", "pa$$word"])
def test_a_dollar_inside_a_word_is_text(read, password):
    assert read({"env": {"P": password}}).env == {"P": password}


@pytest.mark.parametrize("value", ["$UPERSECRET", "dummy=$ECRET_99", "pa$HOME", "$TOKEN2", "Bearer $api_key"])
@pytest.mark.parametrize("key", ["PGPASSWORD", "args"])
def test_a_dollar_that_could_be_either_is_named_by_its_key(read, key, value):
    message = read({key: [value]} if key == "args" else {"env": {key: value}})
    assert f'the $ in "{key}"' in message and value.partition("$")[2] not in message


@pytest.mark.parametrize(
    ("command", "args", "passed"),
    [
        ("server", ["--header", "Key:${OWN}"], "Key:mine"),
        ("npx", ["mcp-remote", "https://tools.example", "--header", "Key:${OWN}"], "Key:${OWN}"),
        ("/bin/sh", ["-c", 'serve "$OWN"'], 'serve "${OWN}"'),
    ],
)
def test_the_entrys_own_variables_come_first(read, monkeypatch, command, args, passed):
    monkeypatch.setenv("OWN", "the gateway's")
    assert read({"command": command, "args": args, "env": {"OWN": "mine"}}).args[-1] == passed


def test_env_beats_the_env_file_of_the_project(read, write, tmp_path):
    write(".env", '\ufeffA=1\r\n# A comment\r\nexport API_KEY="a b#$c"\r\nB=2\r\nC=3\r\n')
    env = {"B": True, "C": None, "D": "${A}${E}", "E": 0.5, "HOME": None}
    for file in (".env", "${workspaceFolder}${/}.env"):
        entry = read({"envFile": file, "env": env, "args": ["${userHome}"]}, ".vscode/mcp.json")
        assert entry.env == {"A": "1", "API_KEY": "a b#$c", "B": "true", "D": "10.5", "E": "0.5", "HOME": ""}
        assert entry.args == [str(Path.home())]
    assert "missing.env cannot be read" in read({"envFile": "missing.env"})


def test_the_home_folder_is_no_workspace(read, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "set workspaceFolder" in read({"args": ["${workspaceFolder}"]}, ".cursor/mcp.json")


def test_a_password_in_the_entry_is_masked_in_what_run_prints(cli, servers, configure):
    servers("db", tool("environment"), env={"PGPASSWORD": "dummy$ecret99"})
    ran = cli("run", "db/environment", "--settings", configure(), "--json")
    assert json.loads(ran.out)["data"]["PGPASSWORD"] == "***"
