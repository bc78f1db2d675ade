"""Times a step of an agent in each framework, with and without its adapter, in CPU time and with an instant model."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from itertools import islice
from statistics import median
from typing import Any

import agents
import httpx2
import pydantic_ai
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from openai import AsyncOpenAI
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from bench.catalogue import endless_skills
from bench.shared.data import Sets, SetsFolder
from skillpick.integrations import langchain, openai_agents
from skillpick.integrations import pydantic_ai as pydantic_adapter

Tools = list[tuple[str, str, dict[str, Any]]]
Run = Callable[[str], Awaitable[object]]

_CHOICE = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Done."}}
_ANSWER = {"id": "answer", "object": "chat.completion", "created": 1, "model": "small", "choices": [_CHOICE]}
_NOWHERE: dict[str, Any] = {"api_key": "unused", "base_url": "http://127.0.0.1/v1"}


def _http() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=httpx2.MockTransport(lambda _: httpx2.Response(200, json=_ANSWER)))


async def _nothing(*_: object) -> str:
    return ""


def _langchain(tools: Tools, routed: bool) -> Run:
    made = [StructuredTool(name=name, description=about, args_schema=schema) for name, about, schema in tools]
    model = ChatOpenAI(model="small", http_async_client=_http(), **_NOWHERE)
    agent = create_agent(model, made, middleware=[langchain.ToolRouting()] if routed else [])
    return lambda request: agent.ainvoke({"messages": [("user", request)]})


def _pydantic_ai(tools: Tools, routed: bool) -> Run:
    made = [pydantic_ai.Tool.from_schema(_nothing, *tool) for tool in tools]
    model = OpenAIChatModel("small", provider=OpenAIProvider(http_client=_http(), **_NOWHERE))
    return pydantic_ai.Agent(model, tools=made, capabilities=[pydantic_adapter.ToolRouting()] if routed else []).run


def _openai_agents(tools: Tools, routed: bool) -> Run:
    made: list[Any] = [agents.FunctionTool(*tool, _nothing, strict_json_schema=False) for tool in tools]
    model = agents.OpenAIChatCompletionsModel("small", AsyncOpenAI(http_client=_http(), **_NOWHERE))
    agent, untraced = agents.Agent("helper", model=model, tools=made), agents.RunConfig(tracing_disabled=True)
    if routed:
        openai_agents.route_tools(agent)
    return lambda request: agents.Runner.run(agent, request, run_config=untraced)


async def _milliseconds(run: Run, requests: list[str]) -> list[float]:
    times = []
    for request in requests:
        start = time.process_time()
        await run(request)
        times.append(1000 * (time.process_time() - start))
    return times


def main(sets: SetsFolder, size: int = 128, steps: int = 20) -> None:
    skills = islice(endless_skills(Sets(sets)), size)
    tools = [(each["name"], each["description"], each.get("input_schema") or {"type": "object"}) for each in skills]
    requests = [case["request"] for case in islice(Sets(sets).rows("seal_tools", "test"), steps + 1)]
    print("| framework | all tools, ms | routed, ms | first routed step, ms |\n|---|---|---|---|")
    for build in (_langchain, _pydantic_ai, _openai_agents):
        whole, routed = (asyncio.run(_milliseconds(build(tools, each), requests)) for each in (False, True))
        print(f"| {build.__name__[1:]} | {median(whole[1:]):.0f} | {median(routed[1:]):.0f} | {routed[0]:.0f} |")
