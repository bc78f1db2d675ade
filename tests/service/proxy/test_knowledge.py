"""What a catalogue, an overlay and examples do for the tools that callers bring."""

import pytest

CRYPTIC = {"type": "function", "function": {"name": "op_17", "description": "Operation 17."}}
PLANTS = {"name": "water_plants", "description": "Water the plants in the greenhouse."}
SECRET = "a-secret-of-enough-length"


def test_an_overlay_needs_no_catalogue(start, tools, write):
    overlay = {
        "garden/water_plants": {"description": PLANTS["description"], "aliases": ["op_17"]},
        "find_recipe": {"core": True},
        "refund_order": {"dependencies": ["track_parcel", "not_in_this_request"]},
        "restart_service": {"hidden": True},
    }
    proxy = start(top_k=1, overlay=write("overlay.yaml", overlay))
    assert proxy.ask("The plants need water", [*tools, CRYPTIC]).tools == [tools[7], CRYPTIC]
    assert proxy.ask("Refund my order", tools).names == ["find_recipe", "refund_order", "track_parcel"]
    assert "restart_service" not in proxy.ask("Restart the service", tools).names


def test_a_hidden_tool_leaves_a_short_list_too_unless_it_is_forced(start, tools, write):
    proxy = start(overlay=write("overlay.yaml", {"restart_service": {"hidden": True}}))
    assert proxy.ask("Restart it", tools).tools == tools[:6] + tools[7:]
    forced = {"type": "function", "function": {"name": "restart_service"}}
    assert proxy.ask("Restart it", tools, tool_choice=forced).tools == tools


@pytest.mark.parametrize("with_catalogue", [False, True])
def test_examples_teach_a_tool(start, tools, write, with_catalogue):
    requests = ["the ferns look thirsty", "give the ferns a drink", "the tomatoes are thirsty"]
    examples = write("examples.jsonl", [{"request": request, "expected": "op_17"} for request in requests])
    sources = [write("garden.json", [{"name": "seventeen", "aliases": ["op_17"]}])] if with_catalogue else None
    proxy = start(top_k=1, examples=[examples], sources=sources)
    assert proxy.ask("my ferns are thirsty", [*tools, CRYPTIC]).names == ["op_17"]


def test_namesakes_in_the_catalogue_are_known_by_their_exported_names(start, tools, write):
    sources = [write("garden.json", [PLANTS | {"name": "run"}]), write("band.json", [{"name": "run", "core": True}])]
    exported = [{"type": "function", "function": {"name": name}} for name in ("run", "band__run", "garden__run")]
    sent = start(top_k=1, sources=sources).ask("The plants need water", tools + exported)
    assert sent.names == ["band__run", "garden__run"]


def test_the_catalogue_is_added_on_request_only(start, tools, flat, write):
    source = write("garden.json", [PLANTS, {"name": "get_forecast", "description": "Tell whether it will rain."}])
    proxy, adding = start(top_k=1, sources=[source]), {"X-Skillpick-Add-Catalogue": "True"}
    assert "water_plants" not in proxy.ask("The plants need water", tools).names
    assert proxy.ask("The plants need water", tools, extra_headers=adding).names == ["water_plants"]
    assert proxy.ask("Will it rain?", tools, extra_headers=adding).tools == tools[:1]
    assert proxy.respond(input="The plants need water", tools=flat, extra_headers=adding).names == ["water_plants"]
    always = start(sources=[source], proxy={"add_catalogue": True})
    assert always.chat(messages=[{"role": "user", "content": "hi"}]).names == ["water_plants", "get_forecast"]


def test_a_token_is_given_its_own_skills_only(start, write, monkeypatch):
    monkeypatch.setenv("GARDENER", SECRET)
    proxy = start(
        sources=[write("garden.json", [PLANTS, {"name": "pay_wages", "description": "Pay the wages."}])],
        service={"tokens": {"gardener": {"env": "GARDENER", "only": ["water_plants"]}}},
        proxy={"add_catalogue": True},
    )
    sent = proxy.ask("Pay the wages", [CRYPTIC], extra_headers={"X-Skillpick-Token": SECRET})
    assert sent.names == ["op_17", "water_plants"]


def test_a_hidden_tool_leaves_a_request_that_is_not_routed(start, tools, flat, write):
    proxy = start(top_k=1, overlay=write("overlay.yaml", {"restart_service": {"hidden": True}}))
    assert proxy.ask("", tools).tools == tools[:6] + tools[7:]
    assert proxy.headers["x-skillpick-outcome"] == "no_text"
    assert proxy.respond(input="Go on", previous_response_id="resp_1", tools=flat).tools == flat[:6] + flat[7:]
    assert proxy.respond(input="Restart it", tools=[flat[0], flat[6] | {"defer_loading": True}]).names == [
        flat[0]["name"]
    ]
    assert proxy.ask("Restart it", [tools[6]], tool_choice="auto").body.keys() == {"model", "messages"}


def test_an_edit_of_the_overlay_needs_no_restart(start, tools, write):
    proxy = start(overlay=write("overlay.yaml", {"find_recipe": {"core": True}}))
    assert "restart_service" in proxy.ask("Restart it", tools).names
    write("overlay.yaml", {"restart_service": {"hidden": True}})
    assert "restart_service" not in proxy.ask("Restart it", tools).names
    write("overlay.yaml", "restart_service: [")
    assert "restart_service" not in proxy.ask("Restart it", tools).names


@pytest.mark.parametrize("with_catalogue", [False, True])
@pytest.mark.parametrize(
    ("taught", "sent"),
    [("garden/op_17", "mcp__garden__op_17"), ("op_17", "mcp_garden_op_17"), ("mcp__garden__op_17", "op_17")],
)
def test_examples_and_core_apply_under_a_hosts_name(start, tools, write, with_catalogue, taught, sent):
    requests = ["the ferns look thirsty", "give the ferns a drink", "the tomatoes are thirsty"]
    examples = write("examples.jsonl", [{"request": request, "expected": taught} for request in requests])
    sources = [write("garden.json", [{"name": "op_17"}])] if with_catalogue else None
    tools = [*tools, {"type": "function", "function": {"name": sent}}]
    assert start(top_k=1, examples=[examples], sources=sources).ask("my ferns are thirsty", tools).names == [sent]
    assert sent in start(top_k=1, core=[taught], sources=sources).ask("Refund my order", tools).names


@pytest.mark.parametrize("with_catalogue", [False, True])
def test_a_tool_is_hidden_under_a_hosts_name_but_another_servers_is_not(start, write, with_catalogue):
    sources = [write("github.json", [{"name": "delete"}, PLANTS])] if with_catalogue else None
    proxy = start(sources=sources, overlay=write("overlay.yaml", {"github/delete": {"hidden": True}}))
    tools = [{"type": "function", "function": {"name": f"mcp__{server}__delete"}} for server in ("github", "gitlab")]
    assert proxy.ask("Delete it", tools).names == ["mcp__gitlab__delete"]


@pytest.mark.parametrize("settings", [{}, {"top_k": 1}, {"mode": "full"}])
@pytest.mark.parametrize("is_sent", [False, True])
def test_a_user_only_tool_goes_on_only_once_the_user_names_it(start, tools, write, settings, is_sent):
    source = write("garden.json", [PLANTS | {"user_only": True}])
    proxy = start(sources=[source], proxy={"add_catalogue": True}, **settings)
    sent = [*tools, *([{"type": "function", "function": PLANTS}] if is_sent else [])]
    assert "water_plants" not in proxy.ask("The plants need water", sent).names
    assert "water_plants" in proxy.ask("/water_plants", sent).names
