"""The examples in examples/integrations, run with the vendors' real clients against scripted replies."""

import json
import runpy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx2
import pytest
from anthropic import Anthropic
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tools import tool
from openai import OpenAI

from skillpick import Router

EXAMPLES = Path(__file__).parents[1] / "examples"
TASK = {"task": "reserve a parking space at the office"}
ARGUMENTS = {"date": "2027-03-01"}


def example(name: str) -> dict[str, Any]:
    return runpy.run_path(str(EXAMPLES / "integrations" / f"{name}.py"))


def scripted(vendor: Any, *replies: dict[str, Any]) -> tuple[Any, list[Any]]:
    """A client that gets these replies in turn, and the list in which its requests collect."""
    requests: list[Any] = []

    def reply(request: httpx2.Request) -> httpx2.Response:
        requests.append(json.loads(request.content))
        return httpx2.Response(200, json=replies[len(requests) - 1])

    transport = httpx2.Client(transport=httpx2.MockTransport(reply))
    return vendor(api_key="unused", base_url="http://127.0.0.1", max_retries=0, http_client=transport), requests


@pytest.fixture(scope="module")
def router() -> Router:
    return Router.load(EXAMPLES / "workplace" / "skills")


def test_claude_is_pointed_to_the_deferred_tools_that_fit(router: Router) -> None:
    client, requests = scripted(
        Anthropic,
        {"content": [{"type": "tool_use", "id": "search", "name": "find_tools", "input": TASK}]},
        {"content": [{"type": "tool_use", "id": "call", "name": "reserve_parking", "input": ARGUMENTS}]},
    )
    calls = example("anthropic_tool_search")["first_calls"](client, "model", router, "I drive in on Monday")

    assert calls == [("reserve_parking", ARGUMENTS)]
    first, second = requests
    assert first["tools"] == second["tools"]
    deferred = {tool["name"] for tool in first["tools"] if tool.get("defer_loading")}
    loaded = {tool["name"] for tool in first["tools"]} - deferred
    assert loaded == {"find_tools", "get_current_time", "search_knowledge_base", "ask_user"}
    [result] = second["messages"][-1]["content"]
    assert result["tool_use_id"] == "search"
    assert {"type": "tool_reference", "tool_name": "reserve_parking"} in result["content"]
    assert {reference["tool_name"] for reference in result["content"]} < deferred


def test_openai_is_handed_the_definitions_that_fit(router: Router) -> None:
    search = {"type": "tool_search_call", "execution": "client", "call_id": "search", "arguments": TASK}
    call = {"type": "function_call", "call_id": "call", "name": "reserve_parking", "arguments": json.dumps(ARGUMENTS)}
    client, requests = scripted(OpenAI, {"output": [search]}, {"output": [call]})
    calls = example("openai_tool_search")["first_calls"](client, "model", router, "I drive in on Monday")

    assert calls == [("reserve_parking", ARGUMENTS)]
    assert [tool["type"] for tool in requests[0]["tools"]] == ["tool_search"]
    _, echoed, output = requests[1]["input"]
    assert echoed == search
    assert (output["type"], output["call_id"]) == ("tool_search_output", "search")
    assert "reserve_parking" in [tool["name"] for tool in output["tools"]]
    assert len(output["tools"]) < 15


class ScriptedModel(GenericFakeChatModel):
    bound: Sequence[Any] = ()
    seen: Sequence[BaseMessage] = ()

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Any:
        self.bound = tools
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **options: Any) -> Any:
        self.seen = messages
        return super()._generate(messages, *args, **options)


@tool("weather.forecast")
def forecast(town: str) -> str:
    """Get the weather forecast for a town."""
    return f"Rain in {town}."


@tool
def track_parcel(number: str) -> str:
    """Find where a parcel is."""
    return f"{number} is at the depot."


def test_langchain_binds_and_runs_only_the_tool_that_fits() -> None:
    call = AIMessage("", tool_calls=[{"id": "call", "name": "weather_forecast", "args": {"town": "Leeds"}}])
    model = ScriptedModel(messages=iter([call, AIMessage("Take an umbrella.")]))
    agent = example("langchain_agent")["RoutedAgent"](model, [track_parcel, forecast])

    assert agent.answer("will it rain in Leeds?", top_k=1) == "Take an umbrella."
    assert [tool["function"]["name"] for tool in model.bound] == ["weather_forecast"]
    assert model.seen[-1].content == "Rain in Leeds."
