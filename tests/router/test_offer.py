import pytest

from skillpick import Router

REQUEST = "refund the payment for my order"


@pytest.fixture
def skills(tools):
    tools[4] |= {"dependencies": ["log_in"], "tags": ["shop"]}
    tools[3] |= {"tags": ["shop"]}
    return [
        {"name": "tell_time", "description": "Say what time it is.", "core": True},
        *tools,
        {"name": "log_in", "description": "Start a session.", "dependencies": ["get_token"]},
        {"name": "get_token", "description": "Fetch a token."},
        {"name": "ask_user", "description": "Put a question to the user.", "core": True},
    ]


def offered(router, request=REQUEST, **options):
    return [skill.name for skill in router.route(request, top_k=1, **options).offered]


def test_tiered_offers_core_then_the_best_then_what_they_need(skills):
    assert offered(Router.load(skills)) == ["tell_time", "ask_user", "refund_order", "log_in", "get_token"]


def test_semantic_has_no_core(skills):
    assert offered(Router.load(skills, mode="semantic")) == ["refund_order", "log_in", "get_token"]


def test_full_offers_everything_and_still_ranks(skills):
    router = Router.load(skills, mode="full")
    assert offered(router) == [skill["name"] for skill in skills]
    assert router.route(REQUEST).matches[0].name == "refund_order"
    assert offered(router, only=["shop"]) == ["track_parcel", "refund_order"]


def test_a_core_skill_competes_but_takes_no_place_of_the_k(skills):
    route = Router.load(skills).route("what time is it?", top_k=1)
    assert route.matches[0].name == "tell_time"
    assert [skill.core for skill in route.offered][:3] == [True, True, False]


def test_skills_are_offered_whatever_the_decision(skills):
    route = Router.load(skills).route("who painted the ceiling of that famous chapel", top_k=3)
    assert route.decision == "none"
    assert len(route.offered) >= 5


def test_only_applies_before_top_k_and_to_every_tier(skills):
    router = Router.load(skills)
    assert offered(router, only=["find_recipe"]) == ["find_recipe"]
    assert offered(router, only=["shop", "ask_user", "log_in"]) == ["ask_user", "refund_order", "log_in"]
    history = [{"role": "user", "content": REQUEST}]
    for request in ("refund_order", "yes please", "refund my order now, and tell me what the time is"):
        route = router.route(request, history=history, only="find_recipe")
        assert ([match.name for match in route.matches], len(route.offered)) == (["find_recipe"], 1)
        assert route.decision != "select"


def test_a_caller_with_no_skills_gets_none(skills):
    nothing = {"decision": "none", "matches": [], "offered": [], "question": None}
    assert Router.load(skills).route(REQUEST, only=[]).to_dict() == nothing


def test_tools_are_the_offered_skills(skills):
    router = Router.load(skills, mode="semantic")
    tools = router.route(REQUEST, top_k=1).tools("anthropic")
    assert [router.skill(tool["name"]).name for tool in tools] == ["refund_order", "log_in", "get_token"]
