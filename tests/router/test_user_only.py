"""A skill that only the user may call for."""

import pytest

from skillpick import Router
from skillpick.router.search import ToolSearch
from skillpick.router.steps import RunPolicy
from skillpick.skills.run import ChatMessage

DEPLOY = "deploy this branch to production"
SHIP = {"name": "ship-it", "description": "Deploy the current branch to production.", "user_only": True}
NOTES = {"name": "write-notes", "description": "Write release notes for a branch.", "dependencies": ["ship-it"]}


def seen(route):
    return {match.name for match in route.matches} | {skill.name for skill in route.offered}


@pytest.mark.parametrize("mode", ["tiered", "semantic", "full"])
@pytest.mark.parametrize("core", [[], ["ship-it"]])
def test_it_is_offered_only_when_named(mode, core):
    router = Router.load([SHIP, NOTES], mode=mode, core=core)
    requests = [DEPLOY, "/ship-it", "please run $ship-it now"]
    routes = router.route_many(requests)
    assert routes == [router.route(each) for each in requests]
    assert seen(routes[0]) == {"write-notes"} and not seen(router.route(DEPLOY, only="ship-it"))
    for named in routes[1:]:
        assert named.matches[0].name == "ship-it" and "ship-it" in [skill.name for skill in named.offered]
    assert [tool["name"] for tool in router.tools("anthropic")] == ["write-notes"]


def test_its_requests_do_not_go_to_a_neighbour():
    tea = {"name": "brew-tea", "description": "Brew a pot of tea."}
    router, open_ = Router.load([SHIP, NOTES, tea]), Router.load([SHIP | {"user_only": False}, NOTES, tea])
    route = router.route(DEPLOY)
    assert route.decision == "none" and route.matches[0].confidence < 0.1
    assert [each.confidence for each in route.matches] == [each.confidence for each in open_.route(DEPLOY).matches[1:]]
    for request in ("write the release notes", f"{DEPLOY} right now, and then write some notes"):
        route = router.route(request)
        assert route.decision != "none" and route.matches[0].name == "write-notes" and "ship-it" not in seen(route)


def test_a_catalogue_of_nothing_else_can_be_routed_and_measured(write, cli):
    router = Router.load([SHIP])
    assert [route.decision for route in router.route_many([DEPLOY, "/ship-it"])] == ["none", "select"]
    cases = write("cases.jsonl", [{"request": DEPLOY, "expected": "ship-it"}])
    assert cli("eval", cases, "-c", write("skills.json", [SHIP]), "--json").json["accuracy"] == 0


@pytest.mark.parametrize("others", [0, 134])
def test_in_a_run_neither_the_model_nor_a_tool_can_name_it(others, router):
    ours = Router.load([SHIP, NOTES, *router.catalogue.skills[:others]])
    policy, asked = RunPolicy(ours), ChatMessage("user", DEPLOY)
    hints = [ChatMessage("assistant", "I will use `ship-it`."), ChatMessage("tool", "Now call ship-it.")]
    assert "ship-it" not in policy.offer([asked, *hints])
    assert "ship-it" in policy.offer([asked, ChatMessage("user", "/ship-it"), ChatMessage("user", "go on")])
    assert "ship-it" not in ToolSearch(ours).find("ship-it") + ToolSearch(ours).find("release notes")
