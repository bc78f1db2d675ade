"""What a model learns of the servers: odd tools, instructions, and a search by a server's name."""

import pytest

from skillpick.service.gateway.search import servers_named
from tests.service.gateway.helpers import data, text, tool
from tests.serving import ROUTE

ISSUE = tool("create_issue", "Creates an issue in a repository.")


def test_an_odd_tool_costs_itself_at_most(servers, gateway, caplog):
    either = {"anyOf": [{"type": "object", "required": [key]} for key in ("spade", "rake")]}
    mended = [
        {"name": "vents"},
        tool("depth", inputSchema={}, outputSchema={"type": "array"}),
        tool("lend", inputSchema=either),
    ]
    bad = [tool("listy", inputSchema={"type": "array"}), tool("wordy", 7), tool(" "), "text", {"description": "a"}]
    servers("garden", tool("water"), *mended, *bad, offers={"prompts": [{"name": "plan"}, {"name": "odd", "title": 1}]})
    session = gateway('core = "lend"')
    assert sorted(session.found()) == ["depth", "lend", "vents", "water"]
    assert [data(session.call(name, {"rake": 1}))["tool"] for name in ("water", "vents")] == ["water", "vents"]
    assert not session.use("lend", rake=1).is_error and session.use("lend").is_error
    assert [each.name for each in session.do("list_prompts").prompts] == ["plan"]
    for name in ("vents", "depth", "lend", "listy", "wordy", " ", "odd"):
        assert f'"{name}"' in caplog.text


def test_a_tool_that_is_huge_deep_or_cut_within_an_emoji_costs_itself_at_most(servers, gateway, caplog):
    deep = {"type": "object"}
    for _ in range(150):
        deep = {"type": "object", "properties": {"inner": deep}}
    mended = [tool("halved", "Sows seeds \ud83c"), tool("wordy", "Rakes the leaves. " * 60_000)]
    bad = [tool("deep", inputSchema=deep), tool("large", inputSchema={"title": "a" * 10**6}), tool("n" * 2000)]
    servers("garden", tool("water"), *mended, *bad)
    session = gateway()
    found = {each["name"]: each["description"] for each in session.search("garden")["skills"]}
    assert sorted(found) == ["halved", "water", "wordy"]
    assert found["halved"] == "Sows seeds ?" and len(found["wordy"]) <= 32_000
    assert all(f'"{name}"' in caplog.text for name in ("wordy", "deep", "large", "n" * 100))


def test_instructions_reach_those_who_have_the_server(servers, gateway, monkeypatch):
    monkeypatch.setenv("POND_TOKEN", ROUTE)
    servers("garden", tool("water_plant", "Waters a plant."), offers={"instructions": "Amounts are in decilitres."})
    servers("shed", tool("lend", "Lends a spade."), offers={"instructions": "Clean the spade."})
    servers("pond", tool("feed", "Feeds the fish."))
    owner = gateway('core = "lend"\nservice.tokens.pond = {env = "POND_TOKEN", only = "pond"}')
    assert "Clean the spade." in owner.client.instructions and "decilitres" not in owner.client.instructions
    found = owner.search("water the fern", top_k=1)
    assert found["server_instructions"] == {found["skills"][0]["server"]: "Amounts are in decilitres."}
    assert "garden, pond, shed" in owner.tools()["search_skills"].description

    limited = owner.as_(ROUTE, mode="legacy")
    seen = str([limited.client.instructions, limited.tools(), limited.search("garden"), limited.search("use shed")])
    assert "pond" in seen and not any(word in seen for word in ("garden", "shed", "decilitres", "spade"))


def test_a_servers_name_finds_its_tools(servers, gateway):
    servers("octo-forge-mcp", ISSUE, tool("merge", "Merges a branch."))
    servers("tanuki", ISSUE, *(tool(f"pipeline_{n}", f"Runs step {n}.") for n in range(24)))
    servers("time", tool("convert", "Converts between zones."))
    servers("rail", tool("train_departures", "Says what time a train leaves a station."))
    session = gateway()

    def found(request, **options):
        return [(each["server"], each["name"]) for each in session.search(request, **options)["skills"]]

    for request in ("tanuki", "Tanuki's tools", "what can the tanuki MCP server do?"):
        assert [server for server, _ in found(request)] == 25 * ["tanuki"] and "note" not in session.search(request)
    assert found("create an issue on Octo Forge")[0] == ("octo-forge-mcp", "octo-forge-mcp__create_issue")
    assert found("create a tanuki issue", top_k=1) == [("tanuki", "tanuki__create_issue")]
    assert ("time", "convert") in found("use time to plan my holiday")
    assert found("what time does the train leave the station?")[0] == ("rail", "train_departures")


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ("用github创建问题", ["GitHub"]),
        ("在高德地图上找", ["高德地图"]),
        ("google drive, then GITHUB.", ["google_drive", "GitHub"]),
        ("mcp-server-git", ["mcp-server-git"]),
        ("git", ["mcp-server-git"]),
        ("a digit on githubs, mcp server", []),
    ],
)
def test_how_a_name_may_be_written(request_, named):
    assert (
        servers_named(request_, dict.fromkeys(["GitHub", "高德地图", "google", "google_drive", "mcp-server-git"]))[0]
        == named
    )


def test_an_error_keeps_only_structured_content_that_fits(servers, gateway):
    servers("disks", tool("count", outputSchema={"type": "object", "required": ["count"]}))
    session = gateway('core = "count"')
    for structured, kept in [({"count": 0}, {"count": 0}), ({"why": "busy"}, None)]:
        failed = {"content": [{"type": "text", "text": "No."}], "isError": True, "structuredContent": structured}
        result = session.use("count", answer={"result": failed})
        assert (result.is_error, text(result), result.structured_content) == (True, "No.", kept)
    assert result.content[1].text == '{"why":"busy"}'
