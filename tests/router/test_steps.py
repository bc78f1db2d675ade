import json
import random

import pytest

from skillpick import Router
from skillpick.router.relations import Relations, identifiers_in
from skillpick.router.steps import RunPolicy
from skillpick.skills.run import ChatMessage


def user(text):
    return ChatMessage("user", text)


def system(text):
    return ChatMessage("system", text)


def call(name, result="{}"):
    return [ChatMessage("assistant", "", (name,)), ChatMessage("tool", result)]


def tool(name, description, *needs):
    schema = {"type": "object", "properties": {need: {"type": "string"} for need in needs}, "required": list(needs)}
    return {"name": name, "description": description, "input_schema": schema}


PASSWORD = user("I forgot my password")
HIRE = [
    tool("hire__find_member", "Find a member's id by email address.", "email"),
    tool("hire__get_member", "Get a member's profile, with their rentals.", "member_id"),
    tool("hire__get_rental", "Get the status and details of a car rental.", "rental_id"),
    tool("hire__cancel_rental", "Cancel a car rental.", "rental_id"),
    tool("hire__send_voucher", "Send a voucher to a member.", "member_id"),
    tool("hire__redeem", "Redeem it. Call get_per_diem first.", "voucher_code"),
]


@pytest.fixture(scope="module")
def tools(router):
    return [*router.tools("mcp"), *HIRE]


@pytest.fixture(scope="module")
def policy(tools):
    return RunPolicy(Router.load(tools), hidden=["retired_tool"])


def test_a_tool_that_a_prompt_or_a_result_names_is_kept(policy):
    plain = policy.offer([PASSWORD])
    named = ["get_payslip", "calculate", "hire__send_voucher"]
    assert set(named).isdisjoint(plain)
    prompt = "Be kind. " * 3000 + "Always run get_payslip first. Use the calculate tool, and `send_voucher` last."
    assert set(policy.offer([system(prompt), PASSWORD], room=40)[:3]) == set(named)
    result = json.dumps({"log": "x " * 5000 + "Now call verify_fapiao", "get_payslip": "x " * 5000})
    later = policy.offer([PASSWORD, *call("reset_password", result)])
    assert "verify_fapiao" in later and "get_payslip" not in later


@pytest.mark.parametrize("room", [6, 128])
def test_a_prompt_that_lists_every_tool_keeps_to_the_limits(policy, room):
    offered = policy.offer([system(f"You have these tools: {', '.join(policy.names)}."), PASSWORD], room=room)
    assert "reset_password" in offered and len(offered) <= min(room, 25)


def test_a_policy_that_names_no_tool_brings_in_those_that_it_describes(policy):
    rules = "You are a car hire agent. First identify the member by their email. Check a rental before you cancel it."
    expected = {"hire__find_member", "hire__get_rental", "hire__cancel_rental"}
    assert expected <= set(policy.offer([system(rules), user("Good morning")]))
    assert not expected <= set(policy.offer([user("Good morning")]))


def test_lookups_servers_and_references_come_along(policy):
    assert {"hire__get_rental", "hire__get_member"} <= set(policy.offer([user("Cancel my car rental")]))
    assert "get_per_diem" in policy.offer([user("hire__redeem")])


def test_a_result_points_to_the_tools_that_need_its_fields(policy):
    result = identifiers_in('{"rentals": ["R1"], "memberId": 7, "voucherCodes": [], "email": "a@b.c"}')
    fed = Relations(policy.router).fed_by([policy.names.index("hire__get_member")], result)
    assert {policy.names[position] for position in fed} == {"hire__get_rental", "hire__cancel_rental", "hire__redeem"}


def test_runs_teach_which_tools_go_together(policy, tools, write):
    def run(request, *names):
        calls = [{"role": "assistant", "tool_calls": [{"function": {"name": name}}]} for name in names]
        return {
            "messages": [{"role": "user", "content": request}, calls[0], {"role": "user", "content": "ok"}, *calls[1:]]
        }

    runs = [run(f"Fly me to {city}", "book_flight", "verify_fapiao") for city in ("Oslo", "Rome", "Lima")]
    taught = Router.load(tools, examples=write("runs.jsonl", runs))
    assert len(taught.training.runs) == 3
    asked = [user("Book the flight to Paris")]
    assert "verify_fapiao" in set(RunPolicy(taught).offer(asked)) - set(policy.offer(asked))


def test_a_list_goes_whole_once_a_change_would_cost_more(tools):
    policy = RunPolicy(Router.load(tools[:100]))
    long = [PASSWORD, *call("reset_password", "0 " * 50_000)]
    before = policy.offer(long)
    assert len(before) <= 20, "a list that need not change stays"
    changed = [*long, user("Roll back the deployment")]
    assert policy.offer(changed)[: len(before)] == before and len(policy.offer(changed)) == 100
    assert len(policy.offer(changed, room=99)) < 50
    assert len(policy.offer([system("0 " * 50_000), PASSWORD])) == 100


def test_hidden_tools_come_only_if_called_or_insisted_on(policy):
    assert "retired_tool" not in policy.offer([system("Use retired_tool."), user("retired_tool")])
    assert "retired_tool" in policy.offer([PASSWORD, *call("retired_tool")])
    assert policy.offer([PASSWORD], insisted=["retired_tool", "unknown"])[-1] == "retired_tool"


@pytest.mark.parametrize("seed", range(3))
def test_the_list_only_grows_and_depends_on_the_messages_alone(policy, seed):
    chance, messages, before = random.Random(seed), [system("You help the staff of an office."), PASSWORD], []
    for skill in chance.sample(policy.router.catalogue.skills, 6):
        steps = [[user(skill.description)], [user("yes")], call(skill.name, '{"event_id": 1}'), [system(skill.name)]]
        messages += chance.choice(steps)
        now = policy.offer(messages)
        assert now[: len(before)] == before and len(set(now)) == len(now)
        assert len(policy.offer(messages, room=9)) <= 9
        before = now
    assert not list(policy.unread(messages))
    assert RunPolicy(policy.router).offer(messages) == before
