"""Faults that users of similar products hit, from the tool list to the export."""

from itertools import permutations
from pathlib import Path
from typing import Any

import pytest
from jsonschema import Draft202012Validator

from skillpick.skills.skill import Skill
from skillpick.skills.sources import load_catalogue
from skillpick.skills.writers import Platform, Toolbox


def load(*files: str) -> list[Skill]:
    return list(load_catalogue([Path(__file__).parent / "reported" / f"{file}.json" for file in files]).skills)


def errors(schema: Any, arguments: object) -> list[str]:
    return [error.message for error in Draft202012Validator(schema).iter_errors(arguments)]


def test_arrays_gain_items_and_still_take_any_value(platform: Platform, accepted: Any) -> None:
    [skill] = load("array-without-items")
    [(_, _, schema)] = accepted([skill], platform)
    if platform != "prompt":
        assert schema["properties"]["tags"]["items"] == schema["properties"]["region"]["anyOf"][0]["items"] == {}
    assert skill.input_schema == load("array-without-items")[0].input_schema
    assert errors(schema, {"tags": [1, "a"], "region": None}) == []


def test_only_the_exported_description_is_shortened(platform: Platform, accepted: Any) -> None:
    [skill] = (skill for skill in load("long-description") if skill.name == "audit_freezer")
    assert accepted([skill], platform, 1024)[0][1] == skill.description[:1023].rstrip() + "…"
    assert accepted([skill], platform)[0][1] == skill.description.strip()


def test_namesakes_get_distinct_names_in_any_load_order(accepted: Any) -> None:
    for order in permutations(["stock", "wiki", "stock__eu"]):
        skills = load(*order)
        names = {name: skill for skill, (name, _, _) in zip(skills, accepted(skills, "openai"), strict=True)}
        assert {name: (skill.origin.source, skill.bare_name) for name, skill in names.items()} == {
            "stock__search": ("stock", "search"),
            "wiki__search": ("wiki", "search"),
            "eu__count": ("stock", "eu__count"),
            "count": ("stock__eu", "count"),
        }


@pytest.mark.parametrize(("target", "preview"), [("openai", "3d_preview"), ("gemini", "_3d_preview")])
def test_illegal_names_get_stable_stand_ins(target: Platform, preview: str, accepted: Any) -> None:
    assert {name for name, _, _ in accepted(load("name-rules"), target)} == {
        "quarterly_regional_warehouse_ation_report_download_as_csv_00c905",
        "quarterly_regional_warehouse_ation_report_download_as_pdf_28df38",
        "notes_list_f2455f",
        "notes_list",
        preview,
    }


def test_a_missing_description_is_made_from_the_name(platform: Platform, accepted: Any) -> None:
    written = accepted(load("null-description"), platform)
    assert {description for _, description, _ in written} == {"water plants", "dim lights", "rotate logs"}


def test_references_survive_where_they_are_followed(accepted: Any, caplog: pytest.LogCaptureFixture) -> None:
    schemas = {name: schema for name, _, schema in accepted(load("schema-ref"), "openai")}
    outline = {"root": {"label": "a", "children": [{}]}}
    assert errors(schemas["save_outline"], outline) == ["'label' is a required property"]
    assert errors(schemas["plan_route"], {"start": {"town": "Ely"}, "end": {}}) == ["'town' is a required property"]
    assert caplog.messages == []


def test_references_are_inlined_for_gemini_and_the_cycle_is_cut(caplog: pytest.LogCaptureFixture) -> None:
    skills = load("schema-ref")
    toolbox = Toolbox(skills)
    toolbox.write(skills, "gemini", max_description=100)
    tools = {tool["name"]: tool for tool in toolbox.write(skills, "gemini")[0]["functionDeclarations"]}

    route = tools["plan_route"]["parameters"]["properties"]
    assert route["end"] == route["start"]
    item = tools["save_outline"]["parametersJsonSchema"]["properties"]["root"]
    assert item["properties"]["children"] == {"type": "array", "items": {"type": "object"}}
    [warning] = caplog.messages
    assert warning.startswith('skill "save_outline": its schema is recursive')

    original = toolbox.skill("save_outline").input_schema
    assert errors(original, {"root": {"label": "a", "children": [{}]}}) == ["'label' is a required property"]
