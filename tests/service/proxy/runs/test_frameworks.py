"""Real agent frameworks finish a task of several steps, with structured output, that needs a search."""

import asyncio

import pytest
from openai import AsyncOpenAI
from pydantic import BaseModel

TASK = "Get the weather forecast, and then do what we agreed."
STEPS = ["get_weather", "refund_order", "track_parcel"]


class Outcome(BaseModel):
    summary: str


@pytest.fixture
def ran(model):
    """The tools that the framework ran."""
    model.plan, model.result = list(map(model.call, STEPS)), '{"summary": "All done."}'
    ran = []
    yield ran
    assert (ran, model.refusals) == (STEPS, [])
    assert model.searches


@pytest.fixture
def callables(functions, ran):
    def made(name, description, **_):
        def tool() -> str:
            ran.append(name)
            return "ok"

        tool.__name__, tool.__doc__ = name, description
        return tool

    return [made(**each) for each in functions]


@pytest.mark.parametrize("api", ["OpenAIChatCompletionsModel", "OpenAIResponsesModel"])
@pytest.mark.parametrize("streamed", [False, True])
def test_the_openai_agents_sdk(proxy, model, callables, api, streamed):
    import agents

    async def run():
        async with AsyncOpenAI(base_url=f"{proxy.url}/v1", api_key="k", max_retries=0) as client:
            tools, chosen = list(map(agents.function_tool, callables)), getattr(agents, api)("m", client)
            clerk = agents.Agent("Clerk", tools=tools, output_type=Outcome, model=chosen)
            desk = agents.Agent("Desk", tools=tools, handoffs=[clerk], model=chosen)
            config = agents.RunConfig(tracing_disabled=True)
            if not streamed:
                return await agents.Runner.run(desk, TASK, run_config=config)
            result = agents.Runner.run_streamed(desk, TASK, run_config=config)
            async for _ in result.stream_events():
                pass
            return result

    model.thinks = True
    model.plan.insert(2, model.call("transfer_to_clerk"))
    assert asyncio.run(run()).final_output == Outcome(summary="All done.")


def test_langchain(proxy, model, callables):
    from langchain.agents import create_agent
    from langchain.agents.structured_output import ToolStrategy
    from langchain_openai import ChatOpenAI

    model.plan.append(model.call("Outcome", summary="All done."))
    chat = ChatOpenAI(model="m", base_url=f"{proxy.url}/v1", api_key="k", max_retries=0, streaming=True)
    agent = create_agent(chat, callables, response_format=ToolStrategy(Outcome))
    assert agent.invoke({"messages": [TASK]})["structured_response"] == Outcome(summary="All done.")


@pytest.mark.parametrize(("api", "name"), [("OpenAIChatModel", "final_result"), ("OpenAIResponsesModel", "hand_in")])
def test_pydantic_ai(proxy, model, callables, api, name):
    from pydantic_ai import Agent, ToolOutput
    from pydantic_ai.models import openai
    from pydantic_ai.providers.openai import OpenAIProvider

    model.plan.append(model.call(name, summary="All done."))
    chosen = getattr(openai, api)("m", provider=OpenAIProvider(base_url=f"{proxy.url}/v1", api_key="k"))
    output = Outcome if name == "final_result" else ToolOutput(Outcome, name=name, description="A summary.")
    assert asyncio.run(Agent(chosen, tools=callables, output_type=output).run(TASK)).output == Outcome(
        summary="All done."
    )


@pytest.mark.parametrize("name", ["claude-haiku-4-5", "claude-fable-5-1"])
@pytest.mark.parametrize(("streamed", "thread"), [(False, False), (True, False), (False, True)])
def test_anthropics_tool_runner(claude, model, callables, name, streamed, thread, upstream):
    from anthropic import beta_tool, omit

    model.thinks = "fable" in name
    runner = claude.beta.messages.tool_runner(
        model=name,
        max_tokens=100,
        messages=[{"role": "user", "content": TASK}],
        tools=list(map(beta_tool, callables)),
        output_format=Outcome,
        stream=streamed,
        thread=omit if thread else False,
    )
    assert runner.until_done().parsed_output == Outcome(summary="All done.")
    assert ("tools" not in upstream.last.body) == thread
