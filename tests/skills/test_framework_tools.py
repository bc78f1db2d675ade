"""`Router.load` takes the tools of agent frameworks as they are."""

import subprocess
import sys
from typing import Annotated

import agents
import pydantic_ai
import pytest
from langchain_core.tools import InjectedToolArg, StructuredTool, Tool, tool

from skillpick import Router, SkillpickError
from skillpick.skills.readers import read_objects


def forecast(town: str, title: int = 1) -> str:
    """Gives the weather forecast."""


def with_context(context: pydantic_ai.RunContext, town: str, title: int = 1) -> str:
    """Gives the weather forecast."""


def with_secret(key: Annotated[str, InjectedToolArg], town: str, title: int = 1) -> str:
    """Gives the weather forecast."""


SCHEMA = {"type": "object", "properties": {"town": {"type": "string"}, "title": {"type": "integer"}}}


@pytest.mark.parametrize(
    "source",
    [
        tool(forecast),
        tool("forecast")(with_secret),
        StructuredTool(name="forecast", description="Gives the weather forecast.", args_schema=SCHEMA),
        pydantic_ai.Tool(with_context, name="forecast"),
        pydantic_ai.Tool(forecast).tool_def,
        pydantic_ai.FunctionToolset([forecast]),
        agents.function_tool(forecast),
    ],
)
def test_a_tool_is_read_as_its_model_would_see_it(source):
    [skill] = Router.load([source, agents.WebSearchTool()]).catalogue

    assert (skill.name, skill.description) == ("forecast", "Gives the weather forecast.")
    assert list(skill.input_schema["properties"]) == ["town", "title"]


def test_a_hand_off_and_a_tool_of_one_text_are_read():
    billing = agents.handoff(agents.Agent(name="billing"))
    handing, plain = read_objects([billing, Tool("shout", str.upper, "Shouts.")])

    assert handing.name == "transfer_to_billing"
    assert plain.input_schema["required"] == ["__arg1"]


def test_what_is_no_tool_is_refused():
    with pytest.raises(SkillpickError, match="a function or a tool, not Agent"):
        Router.load(agents.Agent(name="billing"))


def test_no_framework_is_imported():
    code = (
        "import sys; from skillpick import Router; print({'langchain_core', 'pydantic_ai', 'agents'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
