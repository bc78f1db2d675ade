import json
from copy import deepcopy
from datetime import date
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick.skills.skill import Skill
from skillpick.skills.writers import Platform, Toolbox

Json = dict[str, Any]
TEXT = {"type": "string"}
COUNT = {"type": "integer"}


def record(*required: str, **properties: Any) -> Json:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def ref(name: object) -> Json:
    return {"$ref": f"#/$defs/{name}"}


def write(schema: Json, platform: Platform) -> Any:
    skill = Skill(name="tool", input_schema=schema)
    return Toolbox([skill]).write([skill], platform)[0]


def repaired(schema: Json) -> Any:
    return write(schema, "mcp")["inputSchema"]


def for_gemini(schema: Json) -> Json:
    [declaration] = write(schema, "gemini")["functionDeclarations"]
    return {key: value for key, value in declaration.items() if key.startswith("parameters")}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"type": "STRING", "nullable": True}, {"type": ["string", "null"]}),
        ({"type": ["float", None]}, {"type": ["number", "null"]}),
        ({"type": "any", "description": None, "required": True, "enum": [], "x-internal": 1}, {}),
        ({"minimum": 0, "exclusiveMinimum": True}, {"exclusiveMinimum": 0}),
        ({"maximum": 9, "exclusiveMaximum": False}, {"maximum": 9}),
        ({"type": "array", "items": [TEXT]}, {"type": "array", "prefixItems": [TEXT], "items": {}}),
        ({"default": date(2026, 1, 2)}, {"default": "2026-01-02"}),
        ({"default": float("inf"), "maximum": float("inf")}, {"default": "Infinity"}),
    ],
)
def test_other_dialects_become_json_schema_2020(given: Json, expected: Json) -> None:
    assert repaired(record(value=given)) == record(value=expected)


def test_names_and_data_that_look_like_keywords_are_left_alone() -> None:
    schema = record("type", type=TEXT, items=COUNT, properties=TEXT, anyOf=TEXT, nullable=TEXT)
    assert for_gemini(schema) == {"parameters": schema}
    schema["properties"] |= {"$ref": TEXT, "$defs": {"default": {"$ref": "#/nowhere", "type": "array"}}}
    assert repaired(schema) == schema
    assert for_gemini(schema) == {"parametersJsonSchema": schema}


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf"])
def test_a_union_at_the_root_becomes_one_object(keyword: str) -> None:
    by_id, by_title = record("page", "id", page=COUNT, id=TEXT), record("page", "title", page=TEXT, title=TEXT)
    assert repaired({keyword: [by_id, by_title, {"type": "null"}]}) == {
        **record("page", page={"anyOf": [COUNT, TEXT]}, id=TEXT, title=TEXT),
        "description": "Give page and id, or page and title.",
    }


def test_all_of_and_references_at_the_root_become_one_object() -> None:
    schema = {"allOf": [ref("Base"), record("size", size=COUNT)], "$defs": {"Base": record("id", id=TEXT)}}
    assert repaired(schema) == record("id", "size", id=TEXT, size=COUNT)


def test_an_input_that_is_no_object_is_wrapped_and_unwrapped(caplog: pytest.LogCaptureFixture) -> None:
    schema = {"type": "array", "items": TEXT}
    assert repaired(schema) == record("input", input=schema)
    assert caplog.messages == [
        'skill "tool": its input is not an object, so a model will send it as the argument "input".'
    ]
    assert Toolbox([Skill(name="tool", input_schema=schema)]).arguments("tool", {"input": ["a"]}) == ["a"]


def test_parameters_that_claude_refuses_are_renamed_and_restored() -> None:
    schema = record("$top", **{"$top": COUNT, "a.b": TEXT})
    renamed = record("_top", **{"_top": COUNT | {"description": 'Stands for "$top".'}, "a.b": TEXT})
    assert write(schema, "anthropic")["input_schema"] == renamed
    assert write(schema, "bedrock")["toolSpec"]["inputSchema"]["json"] == renamed
    assert write(schema, "openai")["function"]["parameters"] == schema
    toolbox = Toolbox([Skill(name="tool", input_schema=schema)])
    for sent in ("_top", "$top"):
        assert toolbox.arguments("tool", {sent: 5, "a.b": "c"}) == {"$top": 5, "a.b": "c"}


def test_local_references_of_any_spelling_move_to_defs() -> None:
    schema = record(a={"$ref": "#/definitions/a~1b%20c"}, b={"$ref": "#/x/0/Id"}, c={"$ref": "#/definitions/Id"})
    schema |= {"definitions": {"a/b c": TEXT, "Id": TEXT, "Unused": TEXT}, "x": [{"Id": COUNT}]}
    result = repaired(schema)
    targets = [result["$defs"].pop(each["$ref"].removeprefix("#/$defs/")) for each in result["properties"].values()]
    assert (targets, result["$defs"]) == ([TEXT, COUNT, TEXT], {})


@pytest.mark.parametrize("pointer", ["https://schemas.invalid/id.json", "other.json#/properties", "#/$defs/Gone"])
def test_a_reference_out_of_the_schema_is_dropped(pointer: str, caplog: pytest.LogCaptureFixture) -> None:
    assert repaired(record(id={"$ref": pointer, "description": "Which."})) == record(id={"description": "Which."})
    [warning] = caplog.messages
    assert warning == f'skill "tool": "{pointer}" leads to nothing in its schema, so any value is allowed there.'


def test_definitions_that_double_at_every_level_stay_small(caplog: pytest.LogCaptureFixture) -> None:
    levels = {str(level): record(left=ref(level + 1), right=ref(level + 1)) for level in range(60)}
    [schema] = for_gemini(record(tree=ref(0), last=ref(60)) | {"$defs": levels | {"60": TEXT}}).values()
    assert len(json.dumps(schema)) < 30_000
    assert schema["properties"]["last"] == TEXT
    assert schema["properties"]["tree"]["properties"]["right"]["properties"].keys() == {"left", "right"}
    assert "cut short" in caplog.text


def test_unions_that_multiply_at_the_root_stay_small() -> None:
    levels = {str(level): {"anyOf": [ref(level + 1) | record(n={"const": n}) for n in range(8)]} for level in range(60)}
    assert len(json.dumps(repaired(ref(0) | {"$defs": levels | {"60": record()}}))) < 50_000


def test_endless_nesting_is_cut(platform: Platform, accepted: Any) -> None:
    schema = record()
    schema["properties"]["again"] = schema
    accepted([Skill(name="tool", input_schema=schema)], platform)


@pytest.mark.parametrize("optional", [{"type": ["string", "null"]}, {"anyOf": [{"type": "null"}, TEXT]}])
def test_gemini_gets_its_subset_where_that_says_the_same(optional: Json) -> None:
    schema = record(note=optional) | {"additionalProperties": False, "$schema": "draft-07"}
    assert for_gemini(schema) == {"parameters": record(note={"type": "string", "nullable": True})}


@pytest.mark.parametrize(
    "properties",
    [
        {"X-Request-Id": TEXT},
        {"outer": record(**{"3d": TEXT})},
        {"size": {"type": "integer", "enum": [1, 2]}},
        {"id": {"oneOf": [TEXT, COUNT]}},
        {"free": {"type": "object"}},
        {"link": {"type": "string", "format": "uri"}},
    ],
)
def test_gemini_gets_json_schema_where_its_subset_falls_short(properties: Json) -> None:
    assert for_gemini(record(**properties)) == {"parametersJsonSchema": record(**properties)}


def test_gemini_gets_no_schema_for_no_arguments() -> None:
    assert for_gemini(record()) == {}


JUNK = st.sampled_from([None, True, False, -1, 1.5, "", "array", "object", ["string", "null"], [], ["a", "a"]])
POINTER = st.sampled_from(["#", "#/$defs/a", "#/$defs/type", "#/properties/a", "#/anyOf/0", "#/items"])


def schemas(inner: Any) -> Any:
    named = st.dictionaries(st.sampled_from(["a", "type", "$ref", "a b"]), inner, max_size=3)
    return st.lists(
        st.tuples(st.sampled_from(["properties", "$defs"]), named)
        | st.tuples(st.sampled_from(["anyOf", "oneOf", "allOf", "items"]), st.lists(inner, max_size=3))
        | st.tuples(st.sampled_from(["items", "additionalProperties", "not"]), inner)
        | st.tuples(st.sampled_from(["type", "required", "enum", "minimum", "maxItems", "nullable", "title"]), JUNK)
        | st.tuples(st.just("type"), st.sampled_from(["object", "array", "string", "null"]))
        | st.tuples(st.just("$ref"), POINTER),
        max_size=5,
    ).map(dict)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(schema=schemas(st.recursive(JUNK, schemas, max_leaves=8)))
def test_any_schema_becomes_acceptable_and_the_skill_keeps_its_own(schema: Json, accepted: Any) -> None:
    skill = Skill(name="tool", input_schema=deepcopy(schema))
    accepted([skill], "anthropic")
    accepted([skill], "gemini")
    assert skill.input_schema == schema
