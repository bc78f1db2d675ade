import csv
import io
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick.skills.skill import Skill
from skillpick.skills.sources import load_catalogue

TABLE = 'name,description,core,tags\nbook,"Book a café, or a room",true,"a, b"\nask,查询天气,,\n'


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        "Our skills,,,\n\n" + TABLE + ",,,\n\n",
        "sep=;\nName; Description ;CORE;Tags;;\nbook;Book a café, or a room;TRUE;a|b;;\nask;查询天气;;;;\n",
        'name\tdescription\tcore\ttags\nbook\tBook a café, or a room\tyes\t["a", "b"]\nask\t查询天气\n',
    ],
)
def test_tables_as_spreadsheets_save_them(write, text):
    assert list(load_catalogue([write("skills.csv", text)])) == [
        Skill(name="book", description="Book a café, or a room", core=True, tags=("a", "b")),
        Skill(name="ask", description="查询天气"),
    ]


def test_yaml_keeps_text_as_it_was_typed(write):
    text = """
    - &first
      name: no
      version: 1.10
      tags: [on, 007, 12:30, 2024]
      input_schema: {enum: [yes, 2024-01-02], minimum: 0.50, 200: null, additionalProperties: false}
    - {<<: *first, name: 404}
    """
    first, second = load_catalogue([write("skills.yaml", text)])
    assert (first.name, first.version, first.tags) == ("no", "1.10", ("on", "007", "12:30", "2024"))
    assert json.dumps(first.input_schema) == (
        '{"enum": ["yes", "2024-01-02"], "minimum": 0.5, "200": null, "additionalProperties": false}'
    )
    assert (second.name, second.version) == ("404", "1.10")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '[{"name": "a", "description": "{ \\" {", "x": [{}]},\n\n {"name": "b"}]'),
        ("a.jsonl", '{"name": "a", "description": "\u2028"}\n\n{"name": "b"}'),
        ("a.yaml", "name: a\n---\nname: b"),
        ("a.csv", "name\na\nb"),
    ],
)
def test_a_skill_knows_its_line(write, name, text):
    assert load_catalogue([write(name, text)])["b"].place == f"{name}:3"


def test_a_misspelt_field_is_kept_with_one_warning(write, caplog):
    catalogue = load_catalogue([write("a.yaml", "- {name: a, descripton: A.}\n- {name: b, descripton: B.}")])
    assert catalogue["b"].model_extra == {"descripton": "B."}
    assert caplog.messages == ['a.yaml:1: there is no field "descripton". Did you mean "description"?']


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
BAD_FILES = {
    "latin.csv": ("name\ncafé".encode("latin-1"), ":2: not UTF-8"),
    "wide.json": ("[]".encode("utf-16-le"), ":1: holds a NUL character"),
    "book.xlsx": (b"PK\xff", "not an Excel workbook"),
    "book.xls": (b"\xd0\xcf", "Save it as one of .json"),
    "huge.json": (
        '{"name": "1e999",\n"input_schema": {"maximum": -1E+999}}',
        ":2: not valid JSON at column 30: the num",
    ),
    "huge.jsonl": ('{"name": "a", "n": 1%s.5}' % ("0" * 400), "is too large"),
    "settings.json": ('{"theme": {}}', "not a catalogue: expected skills"),
    "mcp.json": ('{"mcpServers": {}}', "Give it with --servers"),
    "twice.json": ('{"name": "a",\n"name": "b"}', ":2: not valid JSON"),
    "surrogate.json": ('{"name": "\\ud83d"}', ":1: not valid JSON"),
    "lines.json": ('{"name": "a"}\n{"name": "b"}', "belongs in a .jsonl file"),
    "array.jsonl": ('[\n{"name": "a"}]', "belongs in a .json file"),
    "nameless.jsonl": ('{"name": "a"}\n{"description": "B."}', ':2: "name": Field required'),
    "stray.json": ('[{"name": "a"}, "b"]', "entry 2 should be a skill"),
    "deep.json": ("[" * 100_000, "limit of 200 levels"),
    "twice.yaml": ("name: a\nname: b", ':2: not valid YAML: the key "name" is written twice'),
    "tabs.yaml": ("skills:\n\t- name: a", "Indent with spaces"),
    "colon.yaml": ("name: a\ndescription: Covers: all", "Put quotes around"),
    "control.yaml": ("name: é\ndescription: \x1b", ":2: not valid YAML: control characters"),
    "code.yaml": ("name: !!python/name:os.getcwd ''", ":1: not valid YAML"),
    "deep.yaml": ("- " * 100_000, "limit of 100 levels"),
    "brackets.yaml": ("[" * 100_000, "nest"),
    "bomb.yaml": (BOMB, "aliases expand past the limit"),
    "circle.yaml": ("&a [*a]", "stands for nothing"),
    "headless.csv": ("a,A.", 'header row with a "name" column'),
    "columns.csv": ("name,Name\na,b", 'two "name" columns'),
    "comma.csv": ("name,description\na,One, two", ":2: the header has 2 cells and this row has 3"),
    "quote.csv": ('name,description\na,"One\nb,Two', ":2: a quote is not closed"),
    "cell.csv": ("name,input_schema\na,{oops}", ":2: not valid JSON"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(write, refusal, name):
    content, cause = BAD_FILES[name]
    message = refusal(write(name, content))
    assert message.startswith(name)
    assert cause in message


def test_missing_and_huge_files(write, refusal):
    assert refusal("nowhere") == "nowhere: no such file or folder."
    os.truncate(write("huge.json", ""), 257 * 2**20)
    assert "limit of 256 MB" in refusal("huge.json")


def as_csv(rows):
    out = io.StringIO()
    writer = csv.DictWriter(out, rows[0])
    writer.writeheader()
    for row in rows:
        writer.writerow({key: json.dumps(cell) if isinstance(cell, list | dict) else cell for key, cell in row.items()})
    return out.getvalue()


WRITERS = {
    ".json": json.dumps,
    ".jsonl": lambda rows: "\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    ".yaml": lambda rows: yaml.safe_dump(rows, allow_unicode=True),
    ".csv": as_csv,
}
tricky = st.sampled_from(["no", "null", "1.10", "007", "2024-01-02", "a: b #c", "[x]", "<<", 'a,"b";\nc', "天气"])
texts = tricky | st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=12).map(str.strip).filter(bool)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
skills = st.builds(
    Skill,
    name=texts,
    description=texts,
    version=st.none() | texts,
    core=st.booleans(),
    examples=st.lists(texts, max_size=2),
    tags=st.lists(texts, max_size=2),
    input_schema=st.none() | st.dictionaries(texts, values, max_size=2),
    owner=texts,
)


@pytest.mark.parametrize("suffix", WRITERS)
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(skills, min_size=1, max_size=3, unique_by=lambda skill: skill.name))
def test_any_skill_survives_a_write_and_a_read(suffix, written):
    with TemporaryDirectory() as folder:
        file = Path(folder, "skills" + suffix)
        file.write_text(WRITERS[suffix]([skill.model_dump(mode="json") for skill in written]), "utf-8", newline="")
        assert list(load_catalogue([file])) == written
