"""The examples in examples/integrations, run with the vendors' real clients against scripted replies."""

import json
import runpy
from pathlib import Path
from typing import Any

import httpx2
import pytest
from anthropic import Anthropic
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
