"""What each platform accepts as a tool list: its vendor's SDK types, and the rules that those types leave out."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, get_args

import botocore.session
import pytest
from anthropic.types import ToolParam
from botocore.validate import validate_parameters
from google.genai import types as genai
from jsonschema import Draft202012Validator
from mcp.types import Tool as McpTool
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam
from pydantic import TypeAdapter

from skillpick.skills.skill import Skill
from skillpick.skills.writers import Platform, Toolbox

Json = dict[str, Any]
Written = tuple[str, str, Json]
adapter = cache(TypeAdapter)


def typed(kind: Any, tools: list[Json]) -> list[Json]:
    # Validation drops unknown keys, so equality shows that there were none.
    assert adapter(list[kind]).validate_python(tools, strict=True) == tools
    return tools


def openai(tools: list[Json]) -> Iterator[Written]:
    for tool in typed(ChatCompletionFunctionToolParam, tools):
        yield tool["function"]["name"], tool["function"]["description"], tool["function"]["parameters"]


def openai_responses(tools: list[Json]) -> Iterator[Written]:
    for tool in typed(FunctionToolParam, tools):
        yield tool["name"], tool["description"], tool["parameters"]


def anthropic(tools: list[Json]) -> Iterator[Written]:
    for tool in typed(ToolParam, tools):
        assert all(re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", name) for name in tool["input_schema"]["properties"])
        yield tool["name"], tool["description"], tool["input_schema"]


def gemini(tools: list[Json]) -> Iterator[Written]:
    genai.GenerateContentConfig(tools=[genai.Tool.model_validate(tool) for tool in tools])
    for tool in tools[0]["functionDeclarations"]:
        assert re.match("[A-Za-z_]", tool["name"])
        assert not {"parameters", "parametersJsonSchema"} <= tool.keys()
        for node in nodes(tool["parameters"]) if "parameters" in tool else ():
            assert node["type"].upper() in genai.Type.__members__
            assert all(re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII) for name in node.get("properties", ()))
        schema = tool.get("parameters") or tool.get("parametersJsonSchema") or {"type": "object"}
        assert not any("$ref" in node or "$defs" in node for node in nodes(schema))
        yield tool["name"], tool["description"], schema


@cache
def bedrock_shape() -> Any:
    return botocore.session.Session().get_service_model("bedrock-runtime").shape_for("ToolConfiguration")


def bedrock(tools: list[Json]) -> Iterator[Written]:
    validate_parameters({"tools": tools}, bedrock_shape())
    for tool in tools:
        yield tool["toolSpec"]["name"], tool["toolSpec"]["description"], tool["toolSpec"]["inputSchema"]["json"]


def mcp(tools: list[Json]) -> Iterator[Written]:
    for tool in tools:
        assert McpTool.model_validate(tool).model_dump(by_alias=True, exclude_unset=True) == tool
        yield tool["name"], tool["description"], tool["inputSchema"]


def prompt(index: str) -> Iterator[Written]:
    for line in index.splitlines()[1:-1]:
        name, _, description = line.removeprefix("- ").partition(": ")
        yield name, description, {"type": "object"}


READERS: dict[Platform, Callable[[Any], Iterator[Written]]] = {
    "openai": openai,
    "openai-responses": openai_responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "bedrock": bedrock,
    "mcp": mcp,
    "prompt": prompt,
}


def nodes(schema: Any) -> Iterator[Json]:
    if isinstance(schema, dict):
        yield schema
        named = [child for key in ("properties", "$defs") for child in schema.get(key, {}).values()]
        listed = [child for key in ("anyOf", "oneOf", "allOf", "prefixItems") for child in schema.get(key, ())]
        for child in (*named, *listed, schema.get("items"), schema.get("additionalProperties")):
            yield from nodes(child)


@cache
def check_schema(text: str) -> None:
    schema = json.loads(text)
    Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object"
    assert not schema.keys() & {"anyOf", "oneOf", "allOf", "$ref"}
    for node in nodes(schema):
        assert "items" in node or "array" not in node.get("type", ())
        assert "$ref" not in node or node["$ref"].removeprefix("#/$defs/") in schema["$defs"]


def _accepted(skills: Sequence[Skill], platform: Platform, max_description: int | None = None) -> list[Written]:
    toolbox = Toolbox(skills)
    tools = toolbox.write(skills, platform, max_description=max_description)
    json.dumps(tools, allow_nan=False, ensure_ascii=False).encode()
    written = list(READERS[platform](tools))
    for skill, (name, description, schema) in zip(skills, written, strict=True):
        assert platform == "prompt" or re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)
        assert toolbox.skill(name) is skill
        assert description.strip()
        check_schema(json.dumps(schema))
    return written


@pytest.fixture(scope="session")
def accepted() -> Callable[..., list[Written]]:
    """Writes skills, checks that the platform would take them, and gives each name, description and schema."""
    return _accepted


@pytest.fixture(scope="session", params=get_args(Platform))
def platform(request: pytest.FixtureRequest) -> Any:
    return request.param
