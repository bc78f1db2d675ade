"""A text, a skill or a file is read whole, or a message names the place and the cause."""

import codecs
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick.errors import SkillpickError
from skillpick.runtime.tasks.plan import read_plan
from skillpick.skills.case import read_cases, read_traffic
from skillpick.skills.sources import load_catalogue
from skillpick.skills.writers import Toolbox

SKILL = {"name": "a", "description": "Does a thing."}
SKILL_MD = "---\ndescription: Sweep the floor.\n---\n"

CUT_SHORT = {
    "hash.yaml": (
        "- name: 天气é😀\n  description: Post to #general or another",
        ':2: "#general" would start a comment',
    ),
    "example.yaml": ("- name: a\n  examples:\n    - tell #sales we won", ':3: "#sales" would start'),
    "first.yaml": ("name: a\ndescription: #1 tool for rooms", ':2: "#1" would start'),
    "wrapped.yaml": ("name: a\ndescription: Post to\n  #general or another", ':2: "#general" on the next line'),
    "default.yaml": ("name: a\ninputs:\n- name: channel\n  default: #general", ':4: "#general" would start'),
    "flow.yaml": ("- {name: a, description: Post a message, or a file}", ':1: "or a file" would be read as a key'),
    "colon.yaml": ("{name: a, description: Book a room, for example: Oslo}", '"for example" would be read as a key'),
    "number.yaml": ("{name: a, examples: [pay 1,000 dollars]}", 'end at the comma after "pay 1"'),
    "SKILL.md": ("---\ndescription: A.\nexamples: [hi, {x}y]\n---", ":3: not valid YAML"),
    "skill.yaml": ("skills: [{name: a, description: A.}]", "A list of skills belongs in a file of another name"),
    "untitled.csv": ("name,description,,\na,One,two,", ':2: "two" is in a column without a title'),
    "spill.csv": ("name,description,examples\na,Post a message, or a file", ":2: the description would end at the ','"),
    "formula.csv": ("name,description\na,#NAME?", ':2: "description" holds #NAME?'),
    "typed.yaml": ("- {name: b, description: B.}\n- {type: action, Name: a, Description: A.}", ':2: "name"'),
    "titles.csv": ("Skill name,Description\nb,Book a room", 'The first row has "Skill name", "Description"'),
    "chinese.csv": ("技能名称;描述\nb;预订房间", 'header row with a "name" column'),
    "keys.json": ([{"tool_name": "b", "desc": "B."}], "not a catalogue"),
    "plural.yaml": ("Skills:\n- {name: b, description: B.}", "not a catalogue"),
    "mapping.yaml": ("skills:\n  b: {description: B.}", "not a catalogue"),
    "deep.json": ({"data": {"items": [SKILL | {"inputSchema": {}}]}}, "not a catalogue"),
    "prompt.csv": ("Tool,Description,Prompt\nb,Book a room,get me a room", 'header row with a "name" column'),
    "id.csv": ("id,description\nb,Book", 'header row with a "name" column'),
    "headless.csv": ("b,Book a room\nc,Cancel a room", 'header row with a "name" column'),
    "titles.txt": ("Tool\tDescription\nb\tBook", 'header row with a "name" column'),
    "fields.yaml": ("book: {description: Book a room}", "not a catalogue"),
    "texts.yaml": ("book: Book a room\nfax: Send a fax", "not a catalogue"),
    "actions.yaml": ("actions:\n- {name: b, description: B.}", "not a catalogue"),
    "hashes.yaml": ("name: a\ndescription: Post to ##general now", ':2: "##general" would start'),
    "heading.yaml": ("skills:\n", "not a catalogue"),
}


@pytest.mark.parametrize("name", CUT_SHORT)
def test_what_would_be_lost_is_refused_by_name_and_reported_in_a_folder(write, refusal, name):
    content, cause = CUT_SHORT[name]
    message = refusal(file := write(f"all/more/{name}", content))
    assert message.startswith(file) and cause in message
    write("all/a.json", SKILL)
    (problem,) = load_catalogue(["all"]).problems
    assert problem.startswith(message)


@pytest.mark.parametrize(
    ("name", "content"), [("b.csv", "Name,Beschreibung\nb,Einen Raum buchen"), ("b.yaml", "{name: b, summary: Books}")]
)
def test_a_description_under_another_title_leaves_a_folder_incomplete(write, name, content):
    write("all/a.json", SKILL)
    write(f"all/{name}", content)
    assert not load_catalogue(["all"]).complete


def test_what_is_never_read_of_openapi_may_have_any_comment(write, refusal):
    text = (
        "openapi: 3.0.0\npaths:\n /a:\n  get:\n   summary: %s\n   responses:\n    200:\n     description: OK #success"
    )
    assert [skill.description for skill in load_catalogue([write("a.yaml", text % "Get it.")])] == ["Get it."]
    assert '"#1" would start' in refusal(write("a.yaml", text % "Get #1"))


def test_comments_stay_comments(write):
    text = """
    - name: a #short
      description: Post in C# or F#. # not Java
      #examples: [old]
      core: true #pinned
      examples: #from the logs
        - "tell #sales" #quoted
        #- an old one
      input_schema: {enum: [1,2], default: asc #first
      }
    """
    (skill,) = load_catalogue([write("a.yaml", text)])
    assert (skill.description, skill.examples) == ("Post in C# or F#.", ("tell #sales",))


def test_overlays_cases_traffic_and_plans_are_held_to_the_same(write, refusal):
    assert ':2: "#1"' in refusal(SKILL, overlay=write("overlay.yaml", "a:\n  description: Our #1 tool"))
    cases = write("cases.yaml", "- expected: a\n  request: close issue #12")
    plan = write("plan.yaml", "steps:\n- id: a\n  skill: a\n  arguments:\n    channel: #general")
    commented = write("fine.yaml", "steps:\n- id: a\n  skill: a\n  arguments:\n    seats: 3 #at most")
    assert read_plan(commented).steps[0].arguments == {"seats": 3}
    for read, file, line in ((read_cases, cases, 2), (read_traffic, cases, 2), (read_plan, plan, 5)):
        with pytest.raises(SkillpickError, match=rf"^{file}:{line}: .* would start a comment"):
            read(file)


words = st.sampled_from(["post", "to", "#general", "C#", "one,", "1,000", "é", "天气", "it's", "for:", "a|b"])


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.yaml", "name: a\ndescription: Do %s"),
        ("a.yaml", "{name: a, description: Do %s now}"),
        ("a.csv", "name,description\na,Do %s"),
        ("SKILL.md", "---\ndescription: Do %s\n---"),
    ],
)
@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(words, min_size=1, max_size=3).map(" ".join))
def test_an_unquoted_description_is_whole_or_refused(name, template, text):
    with TemporaryDirectory() as folder:
        (file := Path(folder, name)).write_text(template % text, "utf-8")
        try:
            (skill,) = load_catalogue([file])
        except SkillpickError as error:
            assert str(error).startswith(f"{file}:")
        else:
            # `one, for: now` is a second field, and `one,` at the end of a row is an empty cell.
            assert skill.description.startswith(f"Do {text}".removesuffix(",")) or "for" in skill.model_extra


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("b.csv", "name,description,examples\nb,Book a room, get me a room", "which is read as an example"),
        ("b.xls", b"\xd0\xcf", "Passed over all/b.xls"),
        ("b.csv", "b,Book a room\nname,description\nc,C.", "all/b.csv:1: this row is not read"),
        ("b.csv", "name,description,Example 1\nb,B.,hi", '"Example 1" is not read as "examples"'),
        ("b.yaml", "{name: b, description: B., parameters: [{name: x}]}", '"parameters" is not read as "input_schema"'),
        ("b/SKILL.md", "---\ndescription: B.\nexampels: [hi]\n---", 'Did you mean "examples"?'),
        ("b/SKILL.md", "---\ndescription: B.\nUse when: asked\n---", '"Use when:" is read as a field'),
    ],
)
def test_what_may_be_skills_gets_a_warning(write, caplog, name, content, warning):
    write("all/a.json", SKILL)
    write(f"all/{name}", content)
    assert load_catalogue(["all"]).complete
    assert warning in caplog.text


def test_other_files_get_not_even_a_warning(write, caplog):
    others = {
        "cases.csv": "request,expected,description\nbook me a room,a,The usual case",
        "log.csv": "query,tool,description\nbook me a room,a,The usual case",
        "cases.yaml": "- request: close issue #12\n  expected: a",
        "overlay.yaml": "a: {description: Post, or not}",
        "calls.json": [{"request": "add it", "expected": "a", "arguments": {"name": "b", "input_schema": {}}}],
        "schema.json": {"properties": {"name": {}, "tool": {}, "description": {}, "inputSchema": {}}},
        "people.csv": "name,age,\nAda,36,new",
        "deploy.yaml": "type: web\ntitle: Shop #2\nlabels: {a: b, c}",
        "Chart.yaml": "apiVersion: v2\nname: shop\ndescription: A chart.",
        "manifest.json": SKILL | {"tools": [SKILL]},
        "~$skills.xlsx": b"\x05Excel",
        "changes.yaml": "a: {description: New.}",
        "notes.txt": "Hello, this is our description of it\nand, so it goes on",
        "LICENSE.txt": b"\xa9 Us",
        "stack.yaml": "AWSTemplateFormatVersion: '2010-09-09'\nDescription: Our own stack\nResources: {A: {Type: B}}",
    }
    for name, content in (others | {"a.json": SKILL}).items():
        write(f"all/{name}", content)
    assert (len(load_catalogue(["all"], overlay=Path("all/changes.yaml"))), caplog.messages) == (1, [])


@pytest.mark.parametrize("name", ["b.json", "b.jsonl", "b.yaml", "b.csv", "b.xlsx", "b/SKILL.md", "b/skill.yaml"])
def test_an_empty_source_is_a_problem(write, name):
    sources = [write("all/a.json", SKILL), write(f"all/{name}", "" if "xlsx" in name else "\ufeff \r\n")]
    problem = f"all/{name}: the file is empty. Restore what it held, or remove it."
    assert load_catalogue(sources).problems == load_catalogue(["all"]).problems == (problem,)


def test_skills_in_unusual_places_are_read(write):
    write("all/both.yaml", "skills: [{name: a}]\ntools: [{name: b}]")
    write("all/chart.yaml", "- {name: c, description: Draw a chart.}")
    write("all/examples_only.yaml", "{name: d, examples: [do it]}")
    write("all/excel.txt", "Name\tDescription\ng\tBook")
    write("all/e/SKILL.md", SKILL_MD)
    write("all/e/skills/f/SKILL.md", SKILL_MD)
    write("all/e/templates/new/SKILL.md", SKILL_MD)
    write("all/e/data/tools.json", SKILL)
    assert [skill.name for skill in load_catalogue(["all"])] == list("abcdgef")


def test_skill_md_fills_in_what_skill_yaml_leaves_out(write):
    write("a/skill.yaml", "parameters: {type: object}")
    write("a/SKILL.md", SKILL_MD + "Start at the door.")
    (skill,) = load_catalogue(["a"])
    assert (skill.description, skill.body) == ("Sweep the floor.", "Start at the door.")
    assert skill.input_schema == {"type": "object"}
    write("a/skill.yaml", "description: Mine.")
    write("a/SKILL.md", "---\ndescription: [cut off\n---\n")
    assert load_catalogue(["a"])["a"].description == "Mine."


def test_front_matter_keeps_both_kinds_of_scenario_and_a_hash(write):
    text = "---\ndescription: A.\nscenarios: one\nwhen_to_use: two\nexamples: tell #sales\n---"
    (skill,) = load_catalogue([write("a/SKILL.md", text)])
    assert (skill.scenarios, skill.examples) == (("one", "two"), ("tell #sales",))


def test_cells_are_kept_whole(write):
    (skill,) = load_catalogue([write("a.csv", ",name,examples,Note,Note\n0,a,I forgot; reset it|help,x,y")])
    assert (skill.examples, skill.model_extra) == (("I forgot; reset it", "help"), {"Note": "x", "Note (2)": "y"})


def test_values_mean_what_was_written(write):
    assert load_catalogue([write("a.json", '{"name": "a1e999", "version": 1.10}')])["a1e999"].version == "1.10"
    text = "name: a\ninput_schema: {additionalProperties: no, properties: {x: {type: boolean, default: yes}}}"
    schema = load_catalogue([write("a.yaml", text)])["a"].input_schema
    assert schema == {"additionalProperties": False, "properties": {"x": {"type": "boolean", "default": True}}}


def test_a_keyword_that_cannot_be_exported_is_named(caplog):
    seats = {"type": "integer.", "minimum": "n/a", "maximum": "9", "x-unit": "chairs"}
    catalogue = load_catalogue([SKILL | {"input_schema": {"properties": {"seats": seats}}}])
    (tool,) = Toolbox(catalogue.skills).write(catalogue, "mcp")
    assert tool["inputSchema"]["properties"] == {"seats": {"maximum": 9}}
    assert [message.split('"')[3] for message in caplog.messages] == ["minimum", "type"]


def test_a_history_without_its_text_is_refused(write):
    case = {"request": "and this?", "expected": "a", "history": [{"role": "user", "text": "hi"}]}
    with pytest.raises(SkillpickError, match='under "text"'):
        read_cases(write("cases.json", [case]))


MARKED = {
    "utf-8": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "gb18030": b"\x84\x31\x95\x33",
}


@pytest.mark.parametrize("encoding", MARKED)
def test_any_byte_order_mark_in_any_format(write, encoding):
    def saved(name, text):
        return write(name, MARKED[encoding] + text.replace("\n", "\r\n").encode(encoding))

    row = json.dumps({"name": "a", "description": "天气"}, ensure_ascii=False)
    texts = {"a.json": row, "a.jsonl": row, "a.yaml": row, "a.csv": "name;description\na;天气"}
    for name, text in (texts | {"a/SKILL.md": "---\ndescription: 天气\n---\n"}).items():
        assert load_catalogue([saved(name, text)])["a"].description == "天气"
    assert load_catalogue([SKILL], overlay=saved("overlay.yaml", "a: {description: 天气}"))["a"].description == "天气"
    table = saved("cases.txt", "request\texpected\n天气, now\ta\n")
    assert [case.request for case in read_cases(table)] == read_traffic(table) == ["天气, now"]
    assert read_traffic(saved("requests.log", '{"request": "天气"}\n')) == ["天气"]


@pytest.mark.parametrize(("request_", "encoding"), [("I can’t log in", "cp1252"), ("我忘记密码了", "gbk")])
def test_no_other_encoding_is_guessed(write, request_, encoding):
    with pytest.raises(SkillpickError, match=r"^cases\.csv:2: not UTF-8.*as CSV UTF-8 or \.xlsx"):
        read_cases(write("cases.csv", f"request,expected\r\n{request_},a".encode(encoding)))
