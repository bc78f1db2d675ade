import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick import Router, SkillpickError
from skillpick.eval.evaluation import evaluate
from skillpick.router.retrieve.views import views
from skillpick.skills.case import read_cases


def names(route):
    return [match.name for match in route.matches]


def filler(sentences):
    words = ["committee", "garden", "violin", "harbour", "lantern", "pebble", "meadow", "copper", "sparrow", "ribbon"]
    pick = random.Random(0).choice
    return " ".join(f"The {pick(words)} stood by the {pick(words)} near the {pick(words)}." for _ in range(sentences))


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("is the 3 pm room free tomorrow?", "check_room_availability"),
        ("I forgot my password", "reset_password"),
        ("明天下午三点有空的会议室吗？", "check_room_availability"),
        ("olvidé mi contraseña y no puedo entrar", "reset_password"),
    ],
)
def test_a_request_finds_its_skill(router, request_, expected):
    assert names(router.route(request_))[0] == expected


def test_a_route_is_the_same_alone_in_a_batch_and_on_any_thread(trained, cases):
    def alone(case):
        return trained.route(case.request, history=case.history)

    expected = list(map(alone, cases))
    for cache in (False, True, True):
        assert trained.route_many([c.request for c in cases], None, [c.history for c in cases], cache=cache) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(alone, cases)) == expected


def test_top_k_changes_only_the_length(trained, cases):
    for case in cases[::5]:
        one, five, all_ = (trained.route(case.request, top_k) for top_k in (1, 5, 1000))
        assert (one.matches, five.matches, one.decision) == (all_.matches[:1], all_.matches[:5], all_.decision)
        assert len(set(names(all_))) == len(trained.catalogue)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.text(st.characters(), min_size=1).filter(str.strip) | st.text("a_. \"'`,\n天", min_size=1).filter(str.strip))
def test_any_text_gets_a_sound_route(trained, text):
    route = trained.route(text, history=[{"role": "user", "content": text}])
    confidences = [match.confidence for match in route.matches]
    assert len(confidences) == 5
    assert confidences == sorted(confidences, reverse=True)
    assert 0 <= confidences[-1] <= sum(confidences) <= 1
    assert (route.question is not None) == (route.decision == "ask")


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("help", "help"),
        (" Help! ", "help"),
        ('run "help" and tell me if it will rain', "help"),
        ("will it rain? /help", "help"),
        ("use find_recipe to see the weather in Oslo", "find_recipe"),
        ("call `Track_Parcel`: will it rain?", "track_parcel"),
        ("用find_recipe查明天的天气", "find_recipe"),
        ("try sendFax for the weather forecast", "sendFax"),
        ("is it python/help that tells the weather forecast?", "help"),
        ("help me see the weather forecast", "get_forecast"),
        ("a follow-up question: what's the weather forecast for Anna's town?", "get_forecast"),
        ("weather forecast for my_find_recipe_town", "get_forecast"),
    ],
)
def test_a_name_puts_its_skill_first_but_a_plain_word_does_not(tools, request_, expected):
    more = [{"name": name, "description": "Lists the commands."} for name in ("help", "sendFax", "follow-up")]
    assert names(Router.load(tools, more).route(request_))[0] == expected


def test_a_bare_name_is_selected(router):
    assert {router.route(skill.name).decision for skill in router.catalogue} == {"select"}


def test_skills_without_a_description_are_found_by_their_names():
    tools = [{"name": "water_plants", "description": None}, {"name": "dimLights", "description": ""}]
    router = Router.load(tools, {"name": "rotate-logs"})
    requests = ["the plants need water", "dim the lights please", "rotate my logs"]
    assert [names(route)[0] for route in router.route_many(requests)] == ["water_plants", "dimLights", "rotate-logs"]


@pytest.mark.parametrize("layout", ["{ask} {a} {b}", "{a} {ask} {b}", "{a} {b} {ask}"])
def test_an_ask_is_found_anywhere_in_a_long_request(small, layout):
    a, b = filler(600).split(". ", 300)[-1], filler(300)
    assert names(small.route(layout.format(ask="Please refund my order.", a=a, b=b)))[0] == "refund_order"


def test_the_end_of_a_long_description_is_searched(tools):
    router = Router.load(tools, {"name": "audit", "description": f"{filler(300)} Reports faults in freezers."})
    assert names(router.route("freezer faults"))[0] == "audit"
    assert names(router.route("will it rain tomorrow?"))[0] == "get_forecast"


def test_a_body_tells_apart_skills_that_are_described_alike(tools):
    endings = {"alpha": "Run it with ffmpeg.", "beta": "Run it with pandoc.", "gamma": "\n## Freezer logs\nSee above."}
    alike = [
        {"name": name, "description": "Converts files.", "body": f"{filler(300)} {end}"}
        for name, end in endings.items()
    ]
    routes = Router.load(tools, alike).route_many(
        [f"convert a file with {what}" for what in ("ffmpeg", "pandoc", "freezer logs")]
    )
    assert [names(route)[0] for route in routes] == list(endings)


def test_each_operation_of_a_tool_that_does_several_is_found(tools):
    menu = "What to do:\n1. get_usage - Show the disk space in use.\n2. get_visitors - List who came to the building."
    schema = {"properties": {"method": {"enum": ["get_usage", "get_visitors"], "description": menu}}}
    router = Router.load(tools, {"name": "facility_read", "description": "Read a record.", "input_schema": schema})
    details = ["get usage - Show the disk space in use.", "get visitors - List who came to the building."]
    assert views(router.catalogue["facility_read"]).details == details
    assert names(router.route("who came by today?"))[0] == "facility_read"


def test_a_body_does_not_drown_a_description(tools):
    body = "# Weather forecast\n" + "Get the weather forecast for a town before you paint. " * 50
    router = Router.load(tools, {"name": "paint_fence", "description": "Paint a garden fence.", "body": body})
    assert names(router.route("what is the weather forecast?"))[:2] == ["get_forecast", "paint_fence"]


def test_english_requests_find_chinese_skills_with_the_english_model_alone(tools, workplace):
    farm = workplace.parent / "farm"
    english = [*tools, *({"name": f"report_{n}", "description": f"Print sales report {n}."} for n in range(20))]
    router = Router.load(english, farm / "skills.yaml")
    rates = evaluate(router, read_cases(farm / "cases.jsonl")).rates
    assert rates["top1"].value > 0.8
    assert rates["recall_at_k"].value > 0.95
    assert names(router.route("will it rain tomorrow?"))[0] == "get_forecast"
    assert not router.ready_for("明天会下雨吗")


def test_a_chinese_catalogue_needs_one_model(workplace):
    router = Router.load(workplace.parent / "farm" / "skills.yaml")
    assert router.ready_for("母鸡今天下了几个蛋")
    assert [names(route)[0] for route in router.route_many(["母鸡今天下了几个蛋", "count the eggs"])] == ["鸡蛋"] * 2


def test_a_large_catalogue_is_searched_for_each_caller(tools):
    words = itertools.product(["list", "delete", "copy", "share"], range(100))
    many = [{"name": f"{verb}_weather_report_{number}", "tags": [verb]} for verb, number in words]
    router = Router.load(tools, many)
    assert names(router.route("delete weather report 42"))[0] == "delete_weather_report_42"
    assert names(router.route("delete weather report 42", only=["copy"]))[0] == "copy_weather_report_42"
    assert names(router.route("weather report for my parcel", only=["find_recipe", "track_parcel"])) == [
        "track_parcel",
        "find_recipe",
    ]


def test_several_intents_each_get_their_skill(small, router):
    text = "Reserve the Birch meeting room at ten, check whether it will rain in Elmford, and convert 40 euros to yen."
    assert set(names(small.route(text, top_k=3))) == {"book_room", "get_forecast", "convert_currency"}
    for text in ("book a meeting room for Friday and reset my password", "帮我订一间会议室，然后重置我的密码"):
        assert {"book_room", "reset_password"} <= set(router.route(text).to_dict()["offered"])


MAIL = (
    "Hi all, the supplier has sent a revised quote for the forty laptops, and finance wants an order by Friday. "
    "The invoice from March is still unpaid, so please check the budget before anyone signs. "
    "The offsite hotel is confirmed, although two flights still have to be changed. "
    "Remember that timesheets are due and that the printer on the third floor is broken again. "
    "The sales pipeline looks healthy, with three new leads and one renewal at risk. "
    "Visitors must be registered at the front desk a day ahead, and parking is limited. "
    "The last deployment was rolled back, and the incident review is on Monday. "
)
MORE = (
    "Payslips come a day late this month. The holiday calendar is out. " * 2 + "Desks can now be booked by the week. "
)


@pytest.mark.parametrize("pasted", [MAIL, MAIL + MORE + MAIL.upper()])
@pytest.mark.parametrize("layout", ["{ask}\n{pasted}", "{pasted}\n{ask}"])
@pytest.mark.parametrize(
    ("ask", "needed"),
    [
        ("Translate this into French.", {"translate_text"}),
        ("Forward this email to legal.", {"forward_email"}),
        ("Reset my password. Book a meeting room for tomorrow.", {"reset_password", "book_room"}),
    ],
)
def test_a_pasted_text_does_not_crowd_out_the_ask(router, pasted, layout, ask, needed):
    assert needed <= set(names(router.route(layout.format(ask=ask, pasted=pasted))))


def test_a_foreign_sentence_in_an_english_description_needs_no_second_model(tools, monkeypatch):
    monkeypatch.delattr("skillpick.router.pipeline.CrossLingualMap")
    tools[0]["description"] += " It is the one that the whole team uses for trips. 也支持中文。"
    assert names(Router.load(tools).route("will it rain?"))[0] == "get_forecast"


def test_a_reason_shows_shared_words_and_the_nearest_text(tools):
    tools[0]["examples"] = ["do I need an umbrella"]
    (reason,) = Router.load(tools).explain("need an umbrella in the towns?", ["get_forecast"])
    assert (reason.name, reason.keywords, reason.nearest) == ("get_forecast", ["towns"], "do I need an umbrella")


def test_the_revision_follows_all_that_decides_a_route(tools, write):
    rows = write("rows.jsonl", [{"request": "umbrella?", "expected": "get_forecast"}])
    changes = [{}, {"examples": rows}, {"traffic": rows}, {"calibrate": rows}, {"core": "book_room"}, {"top_k": 3}]
    changes += [{"threshold": 0.5}, {"mode": "full"}, {"model": "paraphrase-multilingual-MiniLM-L12-v2"}]
    changes += [{"overlay": write("overlay.yaml", "book_room: {description: Rooms.}")}]
    revisions = [Router.load(tools, **change).revision for change in changes]
    assert len(set(revisions)) == len(changes)
    here, there = (Router.load(write(f"{folder}/tools.json", tools)).revision for folder in ("here", "there"))
    assert here == there


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"request": " \n"}, "the request is empty"),
        ({"request": None}, "a request is a text"),
        ({"request": "x" * 200_001}, "limit is 200,000"),
        ({"request": "rain?", "only": 5}, "expected names of skills"),
        ({"request": "rain?", "top_k": 0}, "top_k must be"),
        ({"request": "rain?", "history": ["hello"]}, "list of chat messages"),
        ({"request": "rain?", "only": ["book_rom"]}, 'Did you mean "book_room"'),
    ],
)
def test_bad_input_is_refused(small, arguments, message):
    with pytest.raises(SkillpickError, match=message):
        small.route(**arguments)
