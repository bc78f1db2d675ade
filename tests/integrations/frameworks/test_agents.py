"""The real frameworks and their OpenAI clients finish tasks that need a search."""

import asyncio
import json
import re
import threading
from functools import partial
from pathlib import Path

import agents
import httpx2
import pydantic_ai
import pytest
from agents.mcp import MCPServer
from agents.testing import ScriptedModel, assistant_message, function_call
from anthropic import Anthropic, AsyncAnthropic
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command
from mcp import types
from openai import AsyncOpenAI
from pydantic import BaseModel
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from skillpick import SkillpickError
from skillpick.integrations import langchain, openai_agents
from skillpick.integrations import pydantic_ai as pydantic_adapter
from skillpick.integrations.adapter import SEARCH

PASSWORD, DESK, PAYSLIP = "I forgot my password", "Book me a desk", "Show my payslip"
NOTHING = {"type": "object", "properties": {}}
NOWHERE = {"api_key": "unused", "base_url": "http://127.0.0.1/v1", "max_retries": 0}
REFERENCE = {"type": "tool_reference", "tool_name": "get_per_diem"}

agents.set_tracing_disabled(True)


class Report(BaseModel):
    results: list[str]


def ran(name):
    return lambda: f"ran {name}"


def expected(model, request):
    return Report(results=[f"ran {name}" for name in model.plans[request]])


def client(model):
    return AsyncOpenAI(**NOWHERE, http_client=model.client())


def chat_model(model, name="small"):
    return ChatOpenAI(model=name, **NOWHERE, http_client=model.client(httpx2.Client), http_async_client=model.client())


def langchain_tools(skills):
    return [
        StructuredTool(name=s.name, description=s.description, args_schema=NOTHING, func=ran(s.name)) for s in skills
    ]


def pydantic_tools(skills):
    return [pydantic_ai.Tool.from_schema(ran(s.name), s.name, s.description, NOTHING) for s in skills]


def sdk_tools(skills):
    async def run(context, arguments):
        return f"ran {context.tool_name}"

    return [agents.FunctionTool(skill.name, skill.description, NOTHING, run) for skill in skills]


class Graph:
    def run(self, request):
        return self.report(self.graph.invoke({"messages": [("user", request)]}))

    async def arun(self, request):
        return self.report(await self.graph.ainvoke({"messages": [("user", request)]}))

    async def stream(self, request):
        events = self.graph.astream({"messages": [("user", request)]}, stream_mode=["messages", "values"])
        return self.report([value async for mode, value in events if mode == "values"][-1])

    def report(self, state):
        return state.get("structured_response") or Report.model_validate_json(state["messages"][-1].text)


class Middleware(Graph):
    def __init__(self, model, skills, name="small", before=(), strategy=ToolStrategy, **settings):
        middleware = [*before, langchain.ToolRouting(**settings)]
        tools = langchain_tools(skills)
        self.graph = create_agent(
            chat_model(model, name), tools, middleware=middleware, response_format=strategy(Report)
        )


class ByHand(Graph):
    def __init__(self, model, skills, name="small", **settings):
        routed = langchain.RoutedTools(langchain_tools(skills), **settings)
        chain = (lambda state: state["messages"]) | routed.bind(chat_model(model, name)) | (lambda m: {"messages": m})
        graph = StateGraph(MessagesState).add_node("model", chain).add_node("tools", ToolNode(routed.tools))
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        self.graph = graph.compile()


class Pydantic:
    def __init__(self, model, skills, name="small", toolsets=None, **settings):
        chat = OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client(model)))
        routing, tools = pydantic_adapter.ToolRouting(**settings), pydantic_tools(skills)
        self.agent = pydantic_ai.Agent(chat, tools=tools, toolsets=toolsets, output_type=Report, capabilities=[routing])

    def run(self, request):
        return self.agent.run_sync(request).output

    async def arun(self, request):
        return (await self.agent.run(request)).output

    async def stream(self, request):
        async with self.agent.run_stream(request) as result:
            return await result.get_output()


class Sdk:
    def __init__(self, model, skills, name="small", servers=(), **settings):
        agent = agents.Agent("helper", model=name, tools=sdk_tools(skills), mcp_servers=[*servers], output_type=Report)
        provider = agents.OpenAIProvider(openai_client=client(model), use_responses=False)
        self.agent = openai_agents.route_tools(agent, provider, **settings)

    def run(self, request):
        return agents.Runner.run_sync(self.agent, request).final_output

    async def arun(self, request):
        return (await agents.Runner.run(self.agent, request)).final_output

    async def stream(self, request):
        result = agents.Runner.run_streamed(self.agent, request)
        assert [event async for event in result.stream_events()]
        return result.final_output


each_framework = pytest.mark.parametrize("framework", [Middleware, ByHand, Pydantic, Sdk])


@each_framework
def test_a_task_that_needs_a_search_is_finished_with_few_tools(framework, model, skills):
    assert framework(model, skills).run(PASSWORD) == expected(model, PASSWORD)

    first, lacking, found, last = model.offered
    assert first[0] == SEARCH and "reset_password" in first
    assert "get_per_diem" not in lacking and "get_per_diem" in found
    assert found == last and len(last) < 40


@each_framework
def test_one_adapter_serves_runs_at_once_and_keeps_off_the_event_loop(framework, model, skills, threads):
    async def together(agent):
        return await asyncio.gather(agent.arun(PASSWORD), agent.stream(DESK), agent.arun(PAYSLIP))

    assert asyncio.run(together(framework(model, skills))) == [expected(model, each) for each in model.plans]
    assert threads and threading.main_thread() not in threads
    assert any(request.get("stream") for request in model.requests)
    for request, offered in zip(model.requests, model.offered, strict=True):
        assert request["messages"][0]["content"] == DESK or "rerun_build" not in offered
    # The third run called a tool by name that it had not been shown.
    third = [o for r, o in zip(model.requests, model.offered, strict=True) if r["messages"][0]["content"] == PAYSLIP]
    assert ["create_poll" in offered for offered in third] == [False, False, True]


@each_framework
def test_the_list_never_changes_under_signed_reasoning(framework, model, skills):
    assert framework(model, skills, "claude-opus-5").run(PASSWORD) == expected(model, PASSWORD)
    assert {skill.name for skill in skills} <= set(model.offered[0]) and SEARCH not in model.offered[0]


@pytest.mark.parametrize("heading", ["LangChain", "LangGraph", "pydantic-ai", "OpenAI Agents SDK"])
def test_the_manuals_snippets_run(heading, model, skills):
    page = (Path(__file__).parents[3] / "docs" / "frameworks.md").read_text("utf-8")
    [code] = re.findall(rf"^## {heading}\n.*?```python\n(.*?)```", page, re.MULTILINE | re.DOTALL)
    if heading.startswith("Lang"):
        given = {"model": chat_model(model), "tools": langchain_tools(skills)}
    elif heading == "pydantic-ai":
        chat = OpenAIChatModel("small", provider=OpenAIProvider(openai_client=client(model)))
        given = {"model": chat, "tools": pydantic_tools(skills)}
    else:
        given = {"model": agents.OpenAIChatCompletionsModel("small", client(model)), "tools": sdk_tools(skills)}
    exec(code, given)

    assert Report.model_validate_json(given["answer"]) == expected(model, PASSWORD)
    assert len(model.offered) == 4


def claude(requests):
    """It thinks, finds a deferred tool with the provider's search, calls it, and repeats its result."""
    found = {"type": "tool_search_tool_search_result", "tool_references": [REFERENCE]}
    searching = [
        {"type": "thinking", "thinking": "I lack a tool.", "signature": "signed"},
        {"type": "server_tool_use", "id": "srvtoolu_1", "name": "tool_search_tool_bm25", "input": {"query": "trip"}},
        {"type": "tool_search_tool_result", "tool_use_id": "srvtoolu_1", "content": found},
        {"type": "tool_use", "id": "toolu_1", "name": "get_per_diem", "input": {}},
    ]

    def reply(request):
        requests.append(body := json.loads(request.content))
        has_run = "ran get_per_diem" in json.dumps(body["messages"])
        content = [{"type": "text", "text": "Done."}] if has_run else searching
        head = {"id": f"msg_{len(requests)}", "type": "message", "role": "assistant", "model": body["model"]}
        ending = {
            "stop_reason": "end_turn" if has_run else "tool_use",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
        return httpx2.Response(200, json=head | ending | {"content": content})

    return httpx2.MockTransport(reply)


def langchain_with_claude(transport, skills):
    chat = ChatAnthropic(model="claude-opus-5", max_tokens=1000, **NOWHERE)
    vars(chat)["_client"] = Anthropic(**NOWHERE, http_client=httpx2.Client(transport=transport))
    tools = [*langchain_tools(skills), {"name": "water_plants", "parameters": NOTHING}]
    agent = create_agent(chat, tools, middleware=[langchain.ToolRouting()])
    return agent.invoke({"messages": [("user", PASSWORD)]})["messages"][-1].text


def pydantic_with_claude(transport, skills):
    anthropic = AsyncAnthropic(**NOWHERE, http_client=httpx2.AsyncClient(transport=transport))
    chat = AnthropicModel("claude-opus-5", provider=AnthropicProvider(anthropic_client=anthropic))
    agent = pydantic_ai.Agent(chat, tools=pydantic_tools(skills), capabilities=[pydantic_adapter.ToolRouting()])
    return agent.run_sync(PASSWORD, model_settings={"max_tokens": 1000}).output


@pytest.mark.parametrize("run", [langchain_with_claude, pydantic_with_claude])
def test_claude_gets_the_first_picks_and_searches_the_rest_itself(run, skills):
    requests = []
    assert run(claude(requests), skills) == "Done."

    first, second = requests
    loaded = {tool["name"] for tool in first["tools"] if not tool.get("defer_loading")}
    assert {"reset_password", "tool_search_tool_bm25"} <= loaded and "get_per_diem" not in loaded
    assert len(loaded) < 30 and len(first["tools"]) > len(skills)
    assert second["tools"] == first["tools"] and second["messages"][0]["role"] == "user"
    thinking, _, result, _ = second["messages"][1]["content"]
    assert (thinking["signature"], result["content"]["tool_references"]) == ("signed", [REFERENCE])


def test_the_providers_own_structured_output_takes_the_search_as_a_strict_tool(model, skills):
    assert Middleware(model, skills, strategy=ProviderStrategy).run(PASSWORD) == expected(model, PASSWORD)
    assert model.requests[0]["tools"][0]["function"]["strict"]


@wrap_model_call
def forbid(request, handler):
    return handler(request.override(tools=[tool for tool in request.tools if tool.name != "get_per_diem"]))


def forbidding_pydantic(model, skills):
    tools = pydantic_ai.FunctionToolset(pydantic_tools(skills)).filtered(lambda _, tool: tool.name != "get_per_diem")
    return Pydantic(model, [], toolsets=[tools])


def forbidding_sdk(model, skills):
    sdk = Sdk(model, skills)
    next(tool for tool in sdk.agent.tools if tool.name == "get_per_diem").is_enabled = False
    return sdk


@pytest.mark.parametrize("framework", [partial(Middleware, before=[forbid]), forbidding_pydantic, forbidding_sdk])
def test_a_search_never_finds_a_tool_that_was_taken_away_and_ends_after_three(framework, model, skills):
    assert framework(model, skills).run(PASSWORD).results == ["ran reset_password"]

    assert "get_per_diem" not in json.dumps(model.requests)
    assert [SEARCH in offered for offered in model.offered] == [True, True, True, True, False]
    assert len(model.offered[-1]) >= 127


def test_a_run_that_waits_for_approval_is_resumed_by_another_adapter(model, skills):
    saver, thread = InMemorySaver(), {"configurable": {"thread_id": "1"}}
    first, second = (Middleware(model, skills, before=[HumanInTheLoopMiddleware({"get_per_diem": True})]) for _ in "12")
    first.graph.checkpointer = second.graph.checkpointer = saver

    assert "__interrupt__" in first.graph.invoke({"messages": [("user", PASSWORD)]}, thread)
    state = second.graph.invoke(Command(resume={"decisions": [{"type": "approve"}]}), thread)
    assert state["structured_response"] == expected(model, PASSWORD)
    assert model.offered[-1] == model.offered[-2]


def test_pydantic_ai_finds_a_tool_that_appears_during_the_run(model, skills):
    late = [skill for skill in skills if skill.name == "get_per_diem"]
    appearing = pydantic_ai.FunctionToolset(pydantic_tools(late)).filtered(lambda context, _: context.run_step > 1)
    agent = Pydantic(model, [skill for skill in skills if skill not in late], toolsets=[appearing])

    assert agent.run(PASSWORD) == expected(model, PASSWORD)
    assert len(model.requests) == 4


class Server(MCPServer):
    """Its tools come once `is_ready` says so."""

    name, connect, cleanup, list_prompts, get_prompt = "travel", None, None, None, None

    def __init__(self, skills, is_ready):
        super().__init__()
        self.tools = [types.Tool(name=s.name, description=s.description, input_schema=NOTHING) for s in skills]
        self.is_ready = is_ready

    async def list_tools(self, *args):
        return self.tools if self.is_ready() else []

    async def call_tool(self, name, arguments, meta=None):
        return types.CallToolResult(content=[types.TextContent(text=f"ran {name}")])


def test_the_sdk_finds_a_servers_tool_that_appears_during_the_run(model, skills):
    model.plans[PASSWORD] = {"reset_password": None, "get_per_diem": "daily allowance on a trip", "help": None}
    agent = Sdk(model, skills[:-10], servers=[Server(skills[-10:], lambda: model.requests)]).agent
    agent.output_type = None

    assert "ran get_per_diem" in agents.Runner.run_sync(agent, PASSWORD).final_output
    assert ["get_per_diem" in offered for offered in model.offered] == [False, False, True, True, True]


def scripted_agent(skills, *steps, **fields):
    model = ScriptedModel([[step] for step in steps])
    return model, openai_agents.route_tools(agents.Agent("helper", model=model, tools=sdk_tools(skills), **fields))


def names(call):
    return [tool.name for tool in call.tools]


search = partial(function_call, SEARCH, {"query": "daily allowance on a trip"})


def test_the_sdk_keeps_hand_offs_and_hosted_tools_and_searches_further_each_time(skills):
    billing = agents.Agent("billing", model=ScriptedModel([[assistant_message("Paid.")]]))
    steps = search(call_id="1"), search(call_id="2"), function_call("transfer_to_billing", {}, call_id="3")
    model, agent = scripted_agent(skills, *steps, handoffs=[billing])
    agent.tools.append(agents.WebSearchTool())

    assert agents.Runner.run_sync(agent, PASSWORD).final_output == "Paid."
    first, second, third = map(names, model.calls)
    assert "web_search" in first and len(first) + 8 <= len(second) <= len(third) - 8


def test_a_search_is_not_the_first_tool_that_stops_a_run(skills):
    steps = search(call_id="1"), function_call("get_per_diem", {}, call_id="2")
    _, agent = scripted_agent(skills, *steps, tool_use_behavior="stop_on_first_tool")

    assert agents.Runner.run_sync(agent, PASSWORD).final_output == "ran get_per_diem"


def test_history_that_the_provider_keeps_gets_as_many_tools_as_fit(skills):
    model, agent = scripted_agent(skills, search(call_id="1"), assistant_message("Done."))
    agents.Runner.run_sync(agent, "Yes, do that", previous_response_id="earlier")

    assert [(len(names(call)), names(call)[0]) for call in model.calls] == [(128, SEARCH)] * 2
    assert "get_per_diem" in names(model.last_call)


def test_a_model_given_by_name_needs_its_provider_and_keeps_its_default_settings():
    agent = agents.Agent("helper", model="gpt-5")
    with pytest.raises(SkillpickError, match="MultiProvider"):
        openai_agents.route_tools(agent)

    defaults, model = agent.model_settings, ScriptedModel([[assistant_message("Hello.")]])
    provider = type("Provider", (), {"get_model": lambda self, name: model})()
    agents.Runner.run_sync(openai_agents.route_tools(agent, provider), "Hello")
    assert model.last_call.model_settings.reasoning == defaults.reasoning is not None
    assert not model.last_call.tools
