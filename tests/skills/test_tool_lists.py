import pytest

from skillpick.skills.skill import Skill
from skillpick.skills.sources import load_catalogue

TOOL = {"name": "track", "description": "Track a parcel."}
SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
GEMINI = {"type": "OBJECT", "properties": {"id": {"type": "STRING"}}, "required": ["id"]}
LISTS = {
    "openai": [{"type": "function", "function": TOOL | {"parameters": SCHEMA}}],
    "openai request": {"model": "m", "functions": [TOOL | {"parameters": SCHEMA}]},
    "responses": [{"type": "web_search"}, TOOL | {"type": "function", "parameters": SCHEMA}],
    "namespace": [{"type": "namespace", "name": "post", "tools": [TOOL | {"parameters": SCHEMA}]}],
    "anthropic": [TOOL | {"input_schema": SCHEMA}],
    "gemini": {"tools": [{"googleSearch": {}}, {"functionDeclarations": [TOOL | {"parameters": GEMINI}]}]},
    "gemini json": [{"function_declarations": [TOOL | {"parametersJsonSchema": SCHEMA}]}],
    "bedrock": {"toolConfig": {"tools": [{"toolSpec": TOOL | {"inputSchema": {"json": SCHEMA}}}, {"cachePoint": {}}]}},
    "mcp": {"jsonrpc": "2.0", "result": {"tools": [TOOL | {"inputSchema": SCHEMA}]}},
    "docker": [TOOL | {"arguments": [{"name": "id", "type": "string"}]}],
}


@pytest.mark.parametrize("platform", LISTS)
def test_every_platform_gives_the_same_skill(write, platform):
    assert list(load_catalogue([write("tools.json", LISTS[platform])])) == [Skill(**TOOL, input_schema=SCHEMA)]


def test_mcp_annotations():
    (skill,) = load_catalogue([TOOL | {"annotations": {"readOnlyHint": True, "idempotentHint": True}}])
    assert (skill.read_only, skill.idempotent) == (True, True)


def test_a_skill_that_names_the_tools_it_uses_is_one_skill():
    assert list(load_catalogue([TOOL | {"tools": ["curl"]}])) == [Skill(**TOOL, tools=["curl"])]


def test_descriptions_may_be_missing_or_long(reported):
    assert [skill.description for skill in load_catalogue([reported / "null-description"])] == ["", "", ""]
    assert max(len(skill.description) for skill in load_catalogue([reported / "long-description"])) > 2000


def test_a_tools_own_references_are_left_as_they_are(reported):
    assert all("$ref" in str(skill.input_schema) for skill in load_catalogue([reported / "schema-ref"]))
