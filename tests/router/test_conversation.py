import random

import pytest

from skillpick import Router

REFUND = [
    {"role": "system", "content": "You give weather forecasts."},
    {"role": "user", "content": "Order R-88 arrived broken and I want my payment back."},
    {"role": "assistant", "content": [{"type": "text", "text": "I can refund that order. Shall I?"}]},
    {"role": "assistant", "content": None, "tool_calls": []},
]


def exchange(user, assistant):
    return [{"role": "user", "content": user}, {"role": "assistant", "content": assistant}]


@pytest.mark.parametrize("request_", ["Yes, go ahead.", "ok", "the second one", "好的，就这样"])
def test_a_follow_up_uses_the_history(small, request_):
    route = small.route(request_, history=REFUND)
    assert route.matches[0].name == "refund_order"
    assert route.decision != "none"


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("will it rain tomorrow?", "get_forecast"),
        ("what can I cook with leeks", "find_recipe"),
    ],
)
def test_a_new_subject_leaves_the_history_behind(small, request_, expected):
    assert small.route(request_, history=REFUND).matches[0].name == expected


def test_the_latest_subject_wins(small):
    history = [*REFUND, {"role": "user", "content": "Never mind. What is the weather forecast for Oslo?"}]
    assert small.route("and tomorrow?", history=history).matches[0].name == "get_forecast"


def test_a_history_is_no_reason_to_select_for_an_unrelated_request(small):
    assert small.route("who painted the ceiling of that famous chapel", history=REFUND).decision != "select"


def test_ok_in_a_chinese_conversation_is_read_with_it(small):
    history = [{"role": "user", "content": "订单坏了，我要退款"}, {"role": "assistant", "content": "要现在退款吗？"}]
    history += [{"role": "user", "content": "OK"}, {"role": "assistant", "content": "确定吗？"}]
    for request in ("OK", "yes, go ahead"):
        assert small.route(request, history=history).matches[0].name == "refund_order"


def test_tool_results_count_alike_in_both_forms_and_do_not_push_the_user_out(small):
    result = "The parcel is delayed at the depot."
    openai = [{"role": "tool", "tool_call_id": "1", "content": result}]
    anthropic = [{"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": result}]}]}]
    assert small.route("check again", history=openai) == small.route("check again", history=anthropic)
    assert small.route("check again", history=openai).matches[0].name == "track_parcel"
    noise = [{"role": "tool", "content": f'{{"ok": true, "page": {page}}}'} for page in range(8)]
    assert small.route("yes, go ahead", history=REFUND[:2] + noise).matches[0].name == "refund_order"


def test_a_turn_is_embedded_once(small, embedded):
    for request in ("yes", "yes, please"):
        small.route(request, history=REFUND)
    assert len(embedded) == len(set(embedded)) == 4


def test_a_long_conversation_costs_two_short_turns(small, embedded):
    talk = [said for day in range(9) for said in exchange(f"Noted for day {day}.", f"Good, {day}. " * 200)]
    small.route("yes", history=talk[:-4] + REFUND[1:3] + talk[-4:])
    assert len(embedded) == 3
    assert max(map(len, map(str, embedded))) < 320


def test_the_history_is_not_embedded_for_a_request_that_stands_alone(small, embedded):
    route = small.route(
        "Convert an amount of money from euros into three other currencies for my report", history=REFUND
    )
    assert route.matches[0].name == "convert_currency"
    assert len(embedded) == 1


def test_a_route_is_the_same_alone_again_and_in_a_batch(small, tools):
    draw, texts = random.Random(0), [*(tool["description"] for tool in tools), "ok", "Shall I?", "?", "and then " * 200]
    roles, requests = ("user", "assistant", "tool"), draw.choices(texts, k=30)
    histories = [[{"role": draw.choice(roles), "content": t} for t in draw.sample(texts, n % 9)] for n in range(30)]
    for only in (None, ["refund_order", "book_room"]):
        batch = small.route_many(requests, histories=histories, only=only)
        for _ in range(2):
            assert batch == [small.route(r, history=h, only=only) for r, h in zip(requests, histories, strict=True)]


def test_a_follow_up_keeps_to_the_callers_skills(small):
    route = small.route("yes, refund it", history=REFUND, only=["refund_order", "book_room"])
    assert (route.decision, [match.name for match in route.matches]) == ("select", ["refund_order", "book_room"])


@pytest.fixture(scope="module")
def office(workplace, cache):
    """Its examples teach ask_user vague requests, such as "send it over"."""
    return Router.load(settings=workplace / "skillpick.toml")


@pytest.mark.parametrize(
    ("user", "assistant", "request_", "expected"),
    [
        ("I need to cancel my hotel booking", "Shall I?", "yes, go ahead", "cancel_travel_booking"),
        ("I booked a hotel in Paris for next week", "Your hotel booking is H123", "cancel it", "cancel_travel_booking"),
        ("write an email to Anna about the delay", "Here is the draft. Shall I send it?", "yes, send it", "send_email"),
        ("is the 3 pm room free tomorrow?", "Yes, room 4B is free.", "ok book it", "book_room"),
        ("find flights to Berlin on Monday", "I found 3 flights.", "book the first one", "book_flight"),
        ("is the 3 pm room free tomorrow?", "No, it is taken.", "what about Friday?", "check_room_availability"),
        ("明天下午三点会议室有空吗", "没有", "那周五呢？", "check_room_availability"),
        ("I need to cancel my hotel booking", "Shall I?", "wait, first reset my password", "reset_password"),
        ("find flights to Berlin on Monday", "I found 3 flights.", "what time is it in Tokyo?", "get_current_time"),
    ],
)
def test_examples_do_not_outweigh_the_history(office, user, assistant, request_, expected):
    assert office.route(request_, history=exchange(user, assistant)).matches[0].name == expected


def test_a_vague_request_without_a_history_still_asks_the_user(office):
    assert office.route("send it over").matches[0].name == "ask_user"


def test_a_follow_up_is_not_learnt_as_an_example(tools, write):
    examples = write("examples.jsonl", [{"request": "yes please", "expected": "refund_order", "history": REFUND}])
    route = Router.load(tools, examples=examples).route(
        "yes please", history=[{"role": "user", "content": "Find a recipe"}]
    )
    assert route.matches[0].name == "find_recipe"
