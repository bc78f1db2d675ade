import json

import pytest

from skillpick import SkillpickError, SkillRegistry
from skillpick.skills.sources import load_catalogue

TEXT, INTEGER = {"type": "string"}, {"type": "integer"}


@pytest.fixture
def greet(folder):
    for version in ("1.2.0", "1.10.0", "2.0.0"):
        folder("greet", f"def greet(): return {version!r}", at=f"greet/{version}", version=version)
    return "skills"


def test_the_newest_is_offered_and_a_range_picks_another(runner, greet):
    assert [(skill.name, skill.version) for skill in load_catalogue([greet])] == [("greet", "2.0.0")]
    skills = runner(greet)
    served = {None: "2.0.0", "1": "1.10.0", "1.x": "1.10.0", "1.2": "1.2.0", "^1.3": "1.10.0", ">=1,<1.5": "1.2.0"}
    assert {wanted: skills.run("greet", version=wanted).data for wanted in served} == served
    assert skills.run("greet", version="3").suggestion == "Ask for one of 2.0.0, 1.10.0, 1.2.0."
    assert skills.run("greet", version="new").code == "UNKNOWN_VERSION"


@pytest.mark.parametrize("versions", [("1.0", "1.0.0"), ("1", None), ("1", "2", "1"), ("1", "latest")])
def test_the_same_name_twice_needs_different_versions(write, versions):
    file = write("all.json", [{"name": "a", "version": version} for version in versions])
    with pytest.raises(SkillpickError, match="defined twice"):
        load_catalogue([file])


def test_namesakes_in_other_files_are_other_skills(write):
    write("skills/mail.json", {"name": "search", "description": "Mail.", "version": "1"})
    write("skills/web.json", [{"name": "search", "description": "Web.", "version": each} for each in "23"])
    assert [(skill.name, skill.version) for skill in load_catalogue(["skills"])] == [
        ("mail/search", "1"),
        ("web/search", "3"),
    ]


def test_an_adapter_serves_an_old_range():
    registry = SkillRegistry()
    registry.register({"name": "add", "version": "0.9"}, lambda _: "old")
    schema = {"properties": {"terms": {"type": "array", "items": INTEGER}}, "required": ["terms"]}
    registry.register({"name": "add", "version": "2.1", "input_schema": schema}, lambda got: {"sum": sum(got["terms"])})
    registry.runner.adapt(
        "add", "<2", "2", arguments=lambda old: {"terms": [old["a"], old["b"]]}, data=lambda new: new["sum"]
    )
    assert registry.run("add", {"a": "1", "b": 2}, "^1.4").data == 3
    assert registry.run("add", {}, "0.9").data == "old"
    assert [registry.run("add", {"a": 1}, wanted).code for wanted in "13"] == ["INVALID_ARGUMENTS", "UNKNOWN_VERSION"]
    with pytest.raises(SkillpickError, match="No version"):
        registry.runner.adapt("add", "1", "3")


def test_a_deprecated_field_works_and_says_so():
    registry = SkillRegistry()
    registry.register({"name": "it", "inputs": [{"name": "old", "deprecated": True}]}, lambda got: got)
    assert '"old" is deprecated' in registry.run("it", {"old": 1}).message
    assert registry.run("it").message == "Done."


def fields(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


@pytest.fixture
def release(write):
    def release(file, version, schema):
        login = {"name": "login", "description": "Signs in.", "version": version, "input_schema": schema}
        chain = [("orders", "login"), ("refund", "orders")]
        return write(
            file, [login, *({"name": name, "description": name, "dependencies": [needs]} for name, needs in chain)]
        )

    return release


@pytest.mark.parametrize(
    ("versions", "schema", "code", "said"),
    [
        (("1.0", "1.1"), fields(user=TEXT, otp=TEXT), 0, 'stays compatible: input "otp" was added'),
        (("1.0", "1.1"), fields(user=TEXT | {"deprecated": True}), 0, '"user" is now deprecated'),
        (
            ("1.0", "1.1"),
            fields(),
            1,
            "removed without being deprecated first. Its dependants: orders, refund. Give it",
        ),
        (("1.0", None), fields(), 1, "Give it a new major version"),
        (("1.0", "2.0"), fields(), 0, "breaks its callers"),
        ((None, None), fields(), 0, "breaks its callers"),
    ],
)
def test_compare_and_publish_refuse_a_break_without_a_major_version(cli, write, release, versions, schema, code, said):
    before, after = release("a/s.json", versions[0], fields(user=TEXT)), release("b/s.json", versions[1], schema)
    cases = write("cases.jsonl", [{"request": "sign me in", "expected": "login"}])
    compared = cli("compare", cases, "-c", before, "--against", after)
    assert (compared.code, said in compared.out) == (code, True), compared
    assert cli("publish", "-c", before, "--store", "a.db").code == 0
    published = cli("publish", "-c", after, "--store", "a.db")
    assert (published.code, said in published.out + published.err) == (code, True), published


def test_a_break_behind_a_newer_version_is_found(cli, write):
    def skills(file, schema):
        return write(file, [{"name": "a", "version": "1.0", "input_schema": schema}, {"name": "a", "version": "2.0"}])

    cases = write("cases.jsonl", [{"request": "a", "expected": "a"}])
    compared = cli(
        "compare", cases, "-c", skills("x.json", fields(n=TEXT)), "--against", skills("y.json", fields()), "--json"
    )
    assert [(each["after"], each["refused"]) for each in compared.json["schema_changes"]] == [("1.0", True)]


@pytest.mark.parametrize("platform", ["openai", "openai-responses", "anthropic", "gemini", "bedrock", "mcp"])
def test_what_export_changes_is_no_drift(cli, write, examples, platform):
    odd = write("odd.json", {"name": "odata.list", "input_schema": fields(**{"$top": {"type": ["integer", "null"]}})})
    deployed = write("deployed.json", cli("export", "-c", examples, "-c", odd, "--format", platform).out)
    assert cli("drift", deployed, "-c", examples, "-c", odd, "--json").json == {"passed": True, "drift": []}


def test_drift(cli, write, release):
    tools = cli("export", "-c", release("s.json", "1", fields(user=TEXT))).json
    tools[1]["function"]["description"] = "Older words."
    tools[2]["function"]["name"] = "gone"
    arguments = (
        "drift",
        write("deployed.json", json.dumps(tools)),
        "-c",
        release("s.json", "2", fields("user", user=TEXT)),
    )
    found = cli(*arguments, "--json")
    assert (found.code, [tuple(each.values()) for each in found.json["drift"]]) == (
        1,
        [
            ("login", True, 'input "user" is now required'),
            ("orders", False, "its description has changed"),
            ("gone", True, "it is deployed, but is not in the catalogue"),
            ("refund", False, "it is not deployed"),
        ],
    )
    assert "refund" not in cli(*arguments, "--partial").out


def test_deprecated_fields_behind_a_reference_are_all_named(runner):
    fields = {"properties": {"a": {"deprecated": True}, "b": {"deprecated": True}, "c": {}}}
    old = runner(
        {"name": "old", "input_schema": {"$ref": "#/$defs/in", "$defs": {"in": fields}}}, handlers={"old": len}
    )
    said = old.run("old", {"a": 1, "b": 2, "c": 3}).message
    assert [f'"{name}" is deprecated' in said for name in "abc"] == [True, True, False]
