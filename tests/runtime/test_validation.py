import json
import time
from datetime import date, timedelta
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick import SkillRegistry

INTEGER, STRING, DATE = {"type": "integer"}, {"type": "string"}, {"type": "string", "format": "date"}
MOMENT = {"type": "string", "format": "date-time"}
TOMORROW = str(date.today() + timedelta(1))


def list_of(items):
    return {"type": "array", "items": items}


def echo(schema, **fields):
    registry = SkillRegistry()
    registry.register({"name": "echo", "input_schema": schema} | fields, lambda arguments: {"got": arguments})
    return registry


def sent(schema, value):
    return echo({"type": "object", "properties": {"x": schema}, "required": ["x"]}).run("echo", {"x": value})


@pytest.mark.parametrize(
    ("schema", "value", "meant"),
    [
        (INTEGER, " 3", 3),
        (INTEGER, 3.0, 3),
        (INTEGER, 1e23, 10**23),
        ({"additionalProperties": INTEGER}, {"": "1", "7": "2", "007": "3"}, {"": 1, "7": 2, "007": 3}),
        ({"additionalProperties": list_of(INTEGER)}, {"": ["1"], "0": [2]}, {"": [1], "0": [2]}),
        ({"oneOf": [list_of({"allOf": [INTEGER]}), {"type": "null"}]}, [3.0], [3]),
        ({"prefixItems": [{"enum": [1, 2]}], "items": {"type": "number"}}, [1.0, 2.0], [1, 2.0]),
        ({"properties": {"a": {}}, "additionalProperties": INTEGER}, {"a": 1.0, "b": 2.0}, {"a": 1.0, "b": 2}),
        ({"anyOf": [list_of({}), {"type": "object"}]}, '{"a": 1}', {"a": 1}),
        (DATE, "Friday 5 March 2027", "2027-03-05"),
        (list_of(INTEGER), "1,234,5", [1, 234, 5]),
        (INTEGER, "12345678901234567891", 12345678901234567891),
        ({"type": "number"}, "-1.5e1", -15.0),
        ({"type": "boolean"}, "False", False),
        (STRING, 10115, "10115"),
        (STRING, '{"x": 1}', '{"x": 1}'),
        (list_of(STRING | {"enum": ["a", "b", "c"]}), "a, B，c", ["a", "b", "c"]),
        (list_of({"enum": ["Smith, John", "Smith"]}), "Smith, John", ["Smith, John"]),
        (list_of(STRING), "ann@example.com, bo@example.com", ["ann@example.com", "bo@example.com"]),
        (list_of(STRING), "John Smith", ["John Smith"]),
        (list_of({"type": "number"}), "19, 99", [19, 99]),
        (list_of({"type": "number"}), "1.5,2.5", [1.5, 2.5]),
        (list_of({"type": "number"}), "1,2,3", [1, 2, 3]),
        (list_of(DATE), "March 5, 2027", ["2027-03-05"]),
        (list_of(DATE), "2027-03-05, 2027-03-06", ["2027-03-05", "2027-03-06"]),
        ({"anyOf": [list_of(STRING), DATE]}, "March 5, 2027", "2027-03-05"),
        (list_of({"properties": {"n": list_of(INTEGER)}}), [{"n": "1, 2"}], [{"n": [1, 2]}]),
        (list_of(STRING), '["a,b"]', ["a,b"]),
        (list_of(INTEGER), "1， 2", [1, 2]),
        (list_of(INTEGER), 7, [7]),
        ({"type": "object", "properties": {"n": INTEGER}}, '{"n": "1"}', {"n": 1}),
        ({"enum": ["Celsius", "Kelvin"]}, "CELSIUS", "Celsius"),
        ({"enum": [1, 2]}, "2", 2),
        ({"anyOf": [list_of(INTEGER), INTEGER]}, "4", 4),
        ({"anyOf": [list_of(DATE), {"type": "null"}]}, "tomorrow", [TOMORROW]),
        ({"type": ["integer", "string"]}, "4", "4"),
        (DATE, "明天", TOMORROW),
        (DATE, "2024年1月1日", "2024-01-01"),
        (DATE, "13/04/2027", "2027-04-13"),
        (DATE, "2027/3/4", "2027-03-04"),
        (MOMENT, "2027-03-04 10:00+08:00", "2027-03-04T10:00:00+08:00"),
    ],
)
def test_what_is_repaired(schema, value, meant):
    assert repr(sent(schema, value).data["got"]["x"]) == repr(meant)
    referring = echo({"properties": {"x": {"$ref": "#/$defs/x"}}, "$defs": {"x": schema}})
    assert repr(referring.run("echo", {"x": value}).data["got"]["x"]) == repr(meant)


@pytest.mark.parametrize(
    ("schema", "value", "said"),
    [
        ({"type": "number"}, "1,234", '"x" is ambiguous'),
        (list_of(INTEGER), "1,234", '"x" is ambiguous'),
        (DATE, "03/04/2027", "2027-03-04 or 2027-04-03"),
        *[(DATE, vague, "ambiguous") for vague in ("Friday", "next Friday", "next week", "March 2027", "March 5")],
        *[(DATE, wrong, "YYYY-MM-DD") for wrong in ("2027-02-30", "2027-13-01", "3", "soon", "")],
        *[(DATE, vague, "which day") for vague in ("next week 3pm", "下周3", "2027-W10")],
        (DATE, "Monday 5 March 2027", "another day of the week"),
        *[(MOMENT, vague, "time of day") for vague in ("tomorrow", "tomorrow afternoon", "tomorrow midnight")],
        (MOMENT, "tomorrow 25:00", "must be a date and time"),
        (MOMENT, "tomorrow 3pm CST", "several time zones"),
        (INTEGER, "1.000", "must be an integer"),
        (list_of(INTEGER), "1,000, 2,000", "ambiguous"),
        (list_of(INTEGER), "1,00,000", "ambiguous"),
        *[(list_of(INTEGER), each, "ambiguous") for each in ("1，000", "19，99", "19,99", ",5")],
        (list_of(STRING | {"format": "uri"}), "https://maps.example/@52.5,13.4", "ambiguous"),
        (list_of(STRING | {"format": "path"}), "Report, final.pdf", "ambiguous"),
        (list_of(STRING | {"format": "email"}), "Smith, John <j@x.example>", "ambiguous"),
        (list_of(STRING), "Smith, John", 'send ["Smith, John"] or ["Smith", "John"]'),
        ({"anyOf": [list_of(STRING), {"type": "null"}]}, "Report, final.pdf", 'send ["Report, final.pdf"] or'),
        ({"type": "array"}, "你好，世界", "ambiguous"),
        (list_of({"anyOf": [INTEGER, STRING]}), "1, 2", "ambiguous"),
        (list_of({"enum": ["a, b", "a", "b"]}), "a, b", "ambiguous"),
        *[(list_of({"type": "number"}), each, "with a point") for each in ("19,99", "1.234,5", "19,99, 5,50")],
        *[(list_of(STRING), unclear, "must be a JSON array") for unclear in ('"a,b", c', "null")],
        ({"oneOf": [{"const": "mb"}, {"const": "Mb"}]}, "MB", "several choices"),
        ({"enum": ["mb", "Mb"]}, "MB", "differ only in case"),
        ({"enum": ["a", "b"]}, "c", 'one of "a", "b"'),
        *[(INTEGER, wrong, '"x" must be an integer') for wrong in ("3.5", 3.5, True, "1_000", "")],
        *[({"type": "number"}, wrong, "must be a number") for wrong in ("nan", "1e999", "1,5")],
        (STRING, 1.10, "must be a string"),
        ({"type": "array", "unevaluatedItems": INTEGER}, ["a"], "unevaluatedItems"),
        ({"enum": ["1.1", "1.10"]}, 1.10, "must be one of"),
        (list_of({"type": "number"}), "[1e999]", "must be a JSON array"),
        ({"type": "array", "prefixItems": [INTEGER], "items": False}, [1, 2], "length 1 or less"),
        (INTEGER, None, '"x" is missing'),
        (INTEGER | {"maximum": 5}, "6", "at most 5"),
        (list_of(STRING), '["a", "b', "must be a JSON array"),
        (list_of({"type": "object", "required": ["id"]}), [{"id": 1}, {}], '"x[1].id" is missing'),
        ({"anyOf": [INTEGER, {"type": "null"}]}, "many", "an integer or null"),
    ],
)
def test_what_is_refused(schema, value, said):
    result = sent(schema, value)
    assert (result.code, said in result.message, '"x' in result.suggestion) == ("INVALID_ARGUMENTS", True, True), result


def test_times_are_in_the_machines_zone(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        summer, twice = sent(MOMENT, "2027年7月1日下午3点半"), sent(MOMENT, "2027-10-31 02:30")
    time.tzset()
    assert summer.data["got"]["x"] == "2027-07-01T15:30:00+02:00"
    assert "ambiguous" in twice.message


def test_stringified_arguments(runner):
    reported = Path(__file__).parent / "reported" / "stringified-arguments"
    saved = []
    notes = runner(reported / "tools-list.json", handlers={"save_note": saved.append})
    calls = [
        json.loads((reported / f"call-{name}.json").read_text()) for name in ("whole-string", "field-string", "cut-off")
    ]
    assert [notes.run(**call).to_dict().get("code") for call in calls] == [None, None, "INVALID_ARGUMENTS"]
    assert saved == [{"body": '{"x": 1}', "tags": ["home"]}] * 2


def test_null_for_an_optional_field_means_absent_and_the_callers_dict_is_untouched():
    arguments = {"a": None, "b": None, "c": "1"}
    registry = echo({"properties": {"a": INTEGER, "b": {"type": ["integer", "null"]}, "c": INTEGER}})
    assert registry.run("echo", arguments).data["got"] == {"b": None, "c": 1}
    assert arguments == {"a": None, "b": None, "c": "1"}


def test_names_and_arguments_as_they_were_exported():
    registry = SkillRegistry()
    registry.register({"name": "odata.list", "input_schema": {"properties": {"$top": INTEGER}}}, lambda got: got)
    registry.register({"name": "total", "input_schema": list_of(INTEGER)}, sum)
    tool = registry.router.tools("anthropic")[0]
    (renamed,) = tool["input_schema"]["properties"]
    assert (tool["name"], renamed) != ("odata.list", "$top")
    assert registry.run(tool["name"], {renamed: "5"}).data == {"$top": 5}
    assert registry.run("total", {"input": "1, 2"}).data == 3


def test_references_are_followed_but_never_fetched(endpoint):
    tree = {"properties": {"n": INTEGER, "kids": list_of({"$ref": "#"}), "far": {"$ref": f"{endpoint.url}/a.json"}}}
    endpoint.verify_request = lambda *_: endpoint.bodies.append("connected")
    result = echo(tree | {"$schema": f"{endpoint.url}/dialect"}).run("echo", {"kids": [{"n": "1"}], "far": 1})
    assert (result.data["got"], endpoint.bodies) == ({"kids": [{"n": 1}], "far": 1}, [])
    assert echo({"$ref": "#"}).run("echo", {}).status == "success"


@pytest.mark.parametrize(
    "arguments", ["[1]", 3, '{"a": 1, "a": 2}', {"a": float("nan")}, {"a": "\ud800"}, "[" * 999, {"a": object()}]
)
def test_arguments_that_are_no_json_object(arguments):
    assert echo({}).run("echo", arguments).code == "INVALID_ARGUMENTS"


def test_a_schema_that_cannot_be_checked_runs_nothing():
    assert sent({"pattern": "("}, "a").code == "NOT_RUNNABLE"


def test_what_would_take_for_ever_to_check_is_refused():
    again = {"type": "object", "properties": {"a": {"$ref": "#"}}}
    value = "wrong"
    for _ in range(40):
        value = {"a": value}
    result = echo({"anyOf": [again, again | {"title": "other"}]}).run("echo", value)
    assert (result.code, "limit of 250,000 checks" in result.message) == ("INVALID_ARGUMENTS", True)

    doubling = {str(level): {"allOf": [{"$ref": f"#/$defs/{level + 1}"}] * 2} for level in range(40)}
    assert echo({"properties": {"x": {"$ref": "#/$defs/0"}}, "$defs": doubling}).run("echo", {}).code == "NOT_RUNNABLE"


def test_a_large_value_is_still_repaired():
    assert sent(list_of(INTEGER), ["1"] * 20_000).data["got"]["x"] == [1] * 20_000


SCHEMAS = st.recursive(
    st.sampled_from([INTEGER, STRING, {"type": "boolean"}, {"type": "null"}, {"enum": ["A", 1]}, {"const": "a"}]),
    lambda inner: st.one_of(
        inner.map(list_of),
        inner.map(lambda each: {"additionalProperties": each}),
        st.builds(
            lambda key, each: {key: each},
            st.sampled_from(["anyOf", "oneOf", "allOf"]),
            st.lists(inner, min_size=1, max_size=3),
        ),
        inner.map(lambda each: {"type": "object", "properties": {"a": each}, "additionalProperties": False}),
    ),
    max_leaves=5,
)
VALUES = st.recursive(
    st.sampled_from([None, 1, 2.5, True, "1", "a", "true", "1,2", "[1]", '{"a": "1"}', "", "1,234"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "b", "", "0", "00"]), inner),
    max_leaves=4,
)


def keeps_its_shape(value, repaired):
    """Only a null may go, and no part may move."""
    if isinstance(value, list):
        return len(value) == len(repaired) and all(map(keeps_its_shape, value, repaired))
    if not isinstance(value, dict):
        return True
    if isinstance(repaired, list):
        return len(repaired) == 1 and keeps_its_shape(value, repaired[0])
    return all(keeps_its_shape(each, repaired[key]) for key, each in value.items() if each is not None)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(SCHEMAS, VALUES)
def test_a_skill_gets_only_what_is_valid_and_valid_values_as_they_were(schema, value):
    reference, result = jsonschema.Draft202012Validator(schema), sent(schema, value)
    if reference.is_valid(value):
        assert result.data["got"] == {"x": value}
    elif result.status == "success":
        reference.validate(result.data["got"]["x"])
        assert keeps_its_shape(value, result.data["got"]["x"])
    else:
        assert result.code == "INVALID_ARGUMENTS"
