"""What all adapters share, over plain definitions."""

import importlib
import json
import subprocess
import sys

import pytest

from skillpick import SkillpickError
from skillpick.integrations import adapter
from skillpick.integrations.adapter import Adapter, Heading, signs_reasoning
from skillpick.skills.case import read_cases
from skillpick.skills.messages import Call
from skillpick.skills.run import ChatMessage, Turn, run_row
from skillpick.skills.wire.asked import Asked

PASSWORD = ChatMessage("user", "I forgot my password")


@pytest.fixture
def tools(skills):
    return [{"name": skill.name, "description": skill.description} for skill in skills]


def routing(**settings):
    return Adapter(lambda tool: Heading(**tool), **settings)


def offered(routing, tools, *turns, **asked):
    return [tool["name"] for tool in routing.step(tools, Asked([*turns], **asked)).tools]


def test_output_hand_off_and_chosen_tools_are_never_held_back(tools):
    tools += [{"name": "transfer_to_billing", "description": ""}, {"name": "final_answer", "description": ""}]
    names = offered(routing(max_tools=12), tools, PASSWORD, named=["create_poll"])

    assert {"transfer_to_billing", "final_answer", "create_poll", "reset_password"} <= set(names)
    assert len(names) < 12


def test_what_a_search_found_is_read_from_the_messages_by_any_adapter(tools):
    answer = routing().answer(tools, (), {"query": "work out a sum"})
    turns = PASSWORD, ChatMessage("assistant", "", (adapter.SEARCH,)), ChatMessage("tool", answer)

    assert "calculate" not in offered(routing(), tools, PASSWORD)
    assert "calculate" in offered(routing(), tools, *turns)


def test_runs_and_an_overlay_have_their_say(tools, tmp_path):
    row = run_row([Turn(PASSWORD.text, [Call("reset_password"), Call(adapter.SEARCH), Call("get_per_diem")])])
    (runs := tmp_path / "runs.jsonl").write_text(json.dumps(row))
    (overlay := tmp_path / "overlay.yaml").write_text("unlock_account:\n  hidden: true\n")
    taught = routing(examples=runs, overlay=overlay, core=["calculate"])

    assert {"get_per_diem", "calculate"} <= set(offered(taught, tools, PASSWORD))
    assert "unlock_account" not in offered(taught, tools, PASSWORD, is_fixed=True)
    assert "unlock_account" not in taught.answer(tools, (), {"query": "unlock_account"})


def test_a_search_in_a_recorded_run_is_no_call_of_a_skill(tmp_path):
    row = run_row([Turn(PASSWORD.text, [Call(adapter.SEARCH), Call("reset_password")])])
    (runs := tmp_path / "runs.jsonl").write_text(json.dumps(row))

    assert [case.expected for case in read_cases(runs)] == [("reset_password",)]


def test_after_a_failure_all_tools_are_sent(tools, monkeypatch, caplog):
    monkeypatch.setattr(adapter, "Router", None)

    assert len(offered(routing(), tools, PASSWORD)) == len(tools)
    assert "Routing failed" in caplog.text
    caplog.clear()


@pytest.mark.parametrize(
    ("model", "settings", "signs"),
    [
        ("claude-opus-5", None, True),
        ("claude-opus-5", {"thinking": {"type": "disabled"}}, False),
        ("us.anthropic.claude-sonnet-4-5", {"thinking": {"type": "enabled"}}, True),
        ("claude-sonnet-4-5", {"thinking": None}, False),
        ("gpt-5", {"reasoning_effort": "high"}, False),
    ],
)
def test_signed_reasoning_is_told_from_the_model_and_its_settings(model, settings, signs):
    assert signs_reasoning(model, settings) == signs


@pytest.mark.parametrize("settings", [{"max_tools": 0}, {"exmples": "runs.jsonl"}, {"examples": "none.jsonl"}])
def test_bad_settings_are_refused_at_once(settings):
    with pytest.raises(SkillpickError, match=r"max_tools|exmples|none\.jsonl"):
        routing(**settings)


@pytest.mark.parametrize(
    ("module", "missing", "extra"),
    [
        ("langchain", "langchain.agents.middleware", "langchain"),
        ("pydantic_ai", "pydantic_ai", "pydantic-ai"),
        ("openai_agents", "agents", "openai-agents"),
    ],
)
def test_a_missing_framework_gives_its_install_command(module, missing, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.delitem(sys.modules, f"skillpick.integrations.{module}", raising=False)
    with pytest.raises(SkillpickError, match=rf"pip install .*\[{extra}\]"):
        importlib.import_module(f"skillpick.integrations.{module}")


@pytest.mark.parametrize("count", [5, None])
def test_a_user_only_tool_is_sent_only_once_the_user_names_it(tools, tmp_path, count):
    (overlay := tmp_path / "overlay.yaml").write_text("wipe_password: {user_only: true}")
    taught, tools = routing(overlay=overlay), [*tools[:count], {"name": "wipe_password", "description": PASSWORD.text}]

    assert "wipe_password" not in offered(taught, tools, PASSWORD)
    assert "wipe_password" not in taught.answer(tools, (), "wipe_password")
    assert "wipe_password" in offered(taught, tools, ChatMessage("user", "/wipe_password"))


def test_an_adapter_loads_nothing_of_the_service():
    code = "import sys, skillpick.integrations.adapter; print({'fastapi', 'sqlalchemy', 'aiohttp'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
