import pytest

from skillpick import Router

REFUND = [
    {"role": "system", "content": "You give weather forecasts."},
    {"role": "user", "content": "Order R-88 arrived broken and I want my payment back."},
    {"role": "assistant", "content": [{"type": "text", "text": "I can refund that order. Shall I?"}]},
    {"role": "assistant", "content": None, "tool_calls": []},
]


@pytest.mark.parametrize("request_", ["Yes, go ahead.", "ok", "the second one", "好的，就这样"])
def test_a_follow_up_uses_the_history(small, request_):
    route = small.route(request_, history=REFUND)
    assert route.matches[0].name == "refund_order"
    assert route.decision != "none"


@pytest.mark.parametrize(
    ("request_", "expected"),
    [("will it rain tomorrow?", "get_forecast"), ("what can I cook with leeks", "find_recipe")],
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


def test_a_follow_up_is_not_learnt_as_an_example(tools, write):
    examples = write("examples.jsonl", [{"request": "yes please", "expected": "refund_order", "history": REFUND}])
    route = Router.load(tools, examples=examples).route(
        "yes please", history=[{"role": "user", "content": "Find a recipe"}]
    )
    assert route.matches[0].name == "find_recipe"
