"""Whatever a file holds, reading it ends in a result or in a message, never in a traceback."""

import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick.errors import SkillpickError
from skillpick.settings import Settings
from skillpick.skills.case import read_cases
from skillpick.skills.files.yaml_text import parse_yaml
from skillpick.skills.sources import load_catalogue

quickly = settings(derandomize=True, max_examples=100, deadline=None, database=None)

words = st.sampled_from(
    """name description tools function type parameters inputSchema json annotations arguments inputs outputs items
    request expected history role content cases dependencies $ref #/paths schema properties required in body
    requestBody OBJECT string""".split()  # noqa: SIM905
)
data = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=4),
    max_leaves=10,
)
fields = st.dictionaries(words, data, max_size=3)
documents = st.one_of(
    data,
    fields.map(lambda rest: {"name": "a", "request": "b"} | rest),
    data.map(lambda item: {"openapi": "3.0.0", "paths": {"/": item}}),
    (fields | data).map(lambda operation: {"openapi": "3.0.0", "paths": {"/": {"get": operation}}}),
    fields.map(lambda body: {"openapi": "3.0.0", "paths": {"/": {"get": {"requestBody": body}}}}),
)
marks = st.sampled_from(
    [*"\n\t\0 ,;\"'[]{}#|>?-é", ": ", "- ", "---\n", "&a ", "*a", "<<: ", "!!map ", "!!int ", "!!set ", "!x ", "? "]
)
texts = st.lists(words | marks, max_size=12).map("".join)


def read_every_way(name, text):
    with TemporaryDirectory() as folder:
        file = Path(folder, name)
        file.write_text(text, "utf-8")
        with suppress(SkillpickError):
            for skill in load_catalogue([file]):
                json.dumps(skill.model_dump(), allow_nan=False)
        with suppress(SkillpickError):
            read_cases(file)
        with suppress(SkillpickError):
            load_catalogue([{"name": "name"}], overlay=file)


@quickly
@given(documents)
def test_any_data(document):
    read_every_way("a.json", json.dumps(document))


@pytest.mark.parametrize(
    ("name", "template"),
    [("a.yaml", "name: {}"), ("a.csv", "name,request,tags\n{}"), ("SKILL.md", "---\ndescription: {}\n---")],
)
@quickly
@given(texts)
def test_any_text(name, template, text):
    read_every_way(name, template.format(text))


@quickly
@given(data)
def test_yaml_gives_what_was_written(value):
    written = yaml.safe_dump({"name": "a", "value": [value, value]})
    assert parse_yaml(written, Path("a.yaml")).data["value"] == [value, value]


@pytest.mark.parametrize("value", ['"a\\u0000b"', f'"{"x" * 300}"', '"~nobody-at-all/x"', "[" * 2000])
def test_any_settings(write, value):
    with pytest.raises(SkillpickError):
        load_catalogue(Settings.load(Path(write("skillpick.toml", f"sources = {value}"))).sources)
