"""Output and hand-off tools, as frameworks write them."""

import pytest

from skillpick.router.essential import essential

ORDINARY = {
    "transfer_money": "Transfer money to another account.",
    "get_test_result": "Read the result of a test.",
    "complete_task": "Mark a task of the to-do list as done.",
    "end_meeting": "End the meeting for everyone.",
    "search_tool_shops": "Find a shop that sells tools.",
    "book_hotel": "Book a room.",
}


@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("final_result", "A booking."),
        ("final_result_Booking", ""),
        ("booking", "Booking: The final response which ends this conversation"),
        ("final_answer", "Provides a final answer to the given problem."),
        ("set_model_response", ""),
        ("response_format_1f3a", ""),
        ("attempt_completion", ""),
        ("transfer_to_billing", ""),
        ("transfer_back_to_supervisor", ""),
        ("billing", "Handoff to the Billing agent to handle the request. "),
        ("delegate_work_to_coworker", ""),
        ("ToolSearch", ""),
        ("mcp__skillpick__call_skill", ""),
        ("search_more_tools", ""),
    ],
)
def test_they_are_known_anywhere_in_the_list(name, description):
    assert essential({name: description} | ORDINARY) == [name]


def test_an_output_tool_of_any_name_is_known_by_its_place():
    assert essential(ORDINARY) == essential({}, must_call=True) == []
    assert essential(ORDINARY | {"Booking": "", "Refusal": ""}) == ["Booking", "Refusal"]
    union = {"give_fruit": "", "give_vehicle": ""}
    assert (essential(ORDINARY | union), essential(ORDINARY | union, must_call=True)) == ([], list(union))
    classes = {f"Tool{number}": "" for number in range(30)}
    assert (essential(classes), essential(classes, must_call=True)) == ([], ["Tool29"])
