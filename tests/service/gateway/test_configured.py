"""Reading mcpServers settings. No server is started here."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skillpick.errors import SkillpickError
from skillpick.runtime.servers.configured import read_servers


@pytest.fixture
def read(write, monkeypatch):
    monkeypatch.setenv("KEY", "$secret")
    monkeypatch.delenv("UNSET", raising=False)
    return lambda entry: read_servers([write("mcp.json", {"mcpServers": {"one": entry}})]).get("one")


@pytest.mark.parametrize("written", ["${KEY}", "$KEY", "${env:KEY}", "${KEY:-other}"])
def test_variables_are_filled_in_once(read, written):
    entry = read({"command": written, "args": [f"--key={written}", 3, "${UNSET:-5} $"], "env": {"K": written}})
    assert (entry.command, entry.args, entry.env) == ("$secret", ["--key=$secret", "3", "5 $"], {"K": "$secret"})


@pytest.mark.parametrize("key", ["url", "httpUrl", "serverUrl"])
def test_each_clients_word_for_the_address(read, key):
    entry = read({key: "https://tools.example/mcp", "headers": {"X-Key": "$KEY"}, "description": "Costs $UNSET"})
    assert (entry.url, entry.headers, entry.is_sse) == ("https://tools.example/mcp", {"X-Key": "$secret"}, False)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"command": "a", "env": {"A": "${UNSET}", "B": "${input:key}"}}, "set UNSET, input:key in the environment"),
        ({"type": "http", "url": ""}, 'give it a "command", or a "url"'),
        ({"command": "a", "args": "$KEY"}, '"args": Input should be a valid list'),
        ({"url": "https://tools.example", "headers": {"X-Key": "$KEY\nHost: b"}}, "one line of ASCII"),
        ("npx server", "expected an object"),
    ],
)
def test_a_bad_entry_disables_its_server_and_quotes_no_secret(read, entry, message):
    assert "mcp.json" in read(entry) and message in read(entry) and "secret" not in read(entry).partition("mcp.json")[2]


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "a", "disabled": True},
        {"command": "/opt/bin/skillpick", "args": ["mcp", "--servers", "mcp.json"]},
        {"command": "uvx", "args": ["skillpick@latest", "mcp"]},
        {"command": "sh", "args": ["-c", "python -m skillpick mcp"]},
    ],
)
def test_disabled_servers_and_the_gateway_itself_are_left_out(read, entry):
    assert read(entry) is None


def test_a_command_runs_beside_its_file(write, tmp_path):
    file = write("team/mcp.json", {"servers": {"a": {"command": "a"}, "b": {"command": "b", "cwd": "tools"}}})
    assert [each.cwd for each in read_servers([file]).values()] == [tmp_path / "team", tmp_path / "team/tools"]


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"mcpServers": {,}}', "mcp.json:1: not valid JSON"), ("[]", "expected"), ({"mcpServers": {"": {}}}, "Rename")],
)
def test_a_bad_file_is_refused(write, content, message):
    with pytest.raises(SkillpickError, match=message):
        read_servers([write("mcp.json", content)])


def test_one_name_in_two_files_is_refused(write):
    with pytest.raises(SkillpickError, match="another file"):
        read_servers([write(name, {"mcpServers": {"a": {"command": "a"}}}) for name in ("a.json", "b.json")])


@settings(max_examples=50, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(args=st.lists(st.text('/*,]}"\\ a\n')), gap=st.sampled_from(["", ' // "a", }\n', "/* ] // \n */", "/**/"]))
def test_comments_and_trailing_commas_change_nothing(write, args, gap):
    listed = "".join(f"{json.dumps(arg)}{gap},{gap}" for arg in args)
    text = f'{gap}{{"servers": {{{gap}"a": {{"command": "a", "args": [{listed}],{gap}}},}},{gap}}}{gap}'
    assert read_servers([write("mcp.json", text)])["a"].args == args


def test_an_error_after_comments_has_its_own_line(write):
    with pytest.raises(SkillpickError, match=r"mcp\.json:3: not valid JSON"):
        read_servers([write("mcp.json", '/* a\n b */ {\n"servers": nothing}')])


def test_codex(write, monkeypatch):
    monkeypatch.setenv("KEY", "open-sesame")
    monkeypatch.delenv("UNSET", raising=False)
    toml = """
        model = "any"
        [mcp_servers.notes]
        command = "notes"
        args = ["$KEY", "${UNSET}"]
        env = {PRICE = "$UNSET"}
        env_vars = ["KEY", {name = "UNSET"}]
        tool_timeout_sec = 300
        supports_parallel_tool_calls = true
        disabled_tools = ["wipe"]
        tools.show.approval_mode = "approve"
        [mcp_servers.wiki]
        url = "https://wiki.example/mcp"
        bearer_token_env_var = "KEY"
        http_headers = {X-Team = "a"}
        env_http_headers = {X-Key = "KEY", X-Other = "UNSET"}
        scopes = ["read"]
        [mcp_servers.keyless]
        url = "https://wiki.example/mcp"
        bearer_token_env_var = "UNSET"
        [mcp_servers.skillpick]
        command = "skillpick"
        args = ["mcp"]
    """
    notes, wiki, keyless = read_servers([write("config.toml", toml)]).values()
    assert (notes.args, notes.env) == (["$KEY", "${UNSET}"], {"KEY": "open-sesame", "PRICE": "$UNSET"})
    assert (notes.call_timeout, notes.tools.denied, wiki.oauth.scopes) == (300, ("wipe",), ("read",))
    assert wiki.headers == {"X-Team": "a", "X-Key": "open-sesame", "Authorization": "Bearer open-sesame"}
    assert "open-sesame" in wiki.secrets and "set UNSET" in keyless
    with pytest.raises(SkillpickError, match=r"not valid TOML.*line 1"):
        read_servers([write("config.toml", "[mcp_servers\n")])
