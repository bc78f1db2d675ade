"""What is large, or belongs to another program."""

import os
import threading
from pathlib import Path

import pytest

from skillpick.errors import SkillpickError
from skillpick.skills.case import read_traffic
from skillpick.skills.files import document
from skillpick.skills.readers import openapi_schema
from skillpick.skills.sources import load_catalogue

SKILL = {"name": "a", "description": "Does a thing."}


@pytest.mark.parametrize(
    "text",
    [
        "Description: A stack\nResources:\n  Bucket: {Name: !Sub '${x}', Arn: !GetAtt [a, b]}",
        "site_name: Docs\nemoji: !!python/name:material.emoji.twemoji",
        "image: {{ .Values.image }}",
        "port: 1\nport: 2",
    ],
)
def test_other_programs_yaml_leaves_a_folder_complete(write, text):
    write("skills/a.json", SKILL)
    write("skills/other.yml", text)
    assert load_catalogue(["skills"]).complete


@pytest.mark.parametrize("text", ["name: b\ndescription: !include b.md", "skills: !include b.txt", "- !include b.txt"])
def test_a_tag_in_what_may_be_skills_is_reported(write, text):
    write("skills/a.json", SKILL)
    write("skills/b.yml", text)
    (problem,) = load_catalogue(["skills"]).problems
    assert "b.yml:" in problem and "!include" in problem


def test_aliases_are_counted_over_all_documents(write, refusal):
    levels = "".join(f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 10)}]\n" for n in range(4))
    assert "20 times its size" in refusal(write("a.yaml", f"---\nk0: &k0 0123456789\n{levels}" * 100))


def test_a_pipe_is_held_to_the_limit_of_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_BYTES", 100)
    os.mkfifo(pipe := tmp_path / "requests")
    threading.Thread(target=pipe.write_text, args=["x" * 200]).start()
    with pytest.raises(SkillpickError, match="larger than the limit"):
        read_traffic(pipe)


def test_a_name_has_a_limit(write, refusal):
    assert len(load_catalogue([write("a.json", {"name": "n" * 1000})])) == 1
    assert refusal(write("a.json", {"name": "n" * 1001})).endswith("limit of 1,000 characters.")


def test_a_large_api_keeps_its_inputs_and_outlines_what_they_refer_to(write, refusal, monkeypatch):
    schemas = {
        "pet": {"properties": {"owner": {"$ref": "#/schemas/owner"}}},
        "owner": {"type": "object", "properties": {"name": {"type": "string"}}},
    }
    post = {"requestBody": {"content": {"application/json": {"schema": {"$ref": "#/schemas/pet"}}}}}
    api = write("a.json", {"openapi": "3", "schemas": schemas, "paths": {f"/{n}": {"post": post} for n in range(10)}})
    monkeypatch.setattr(openapi_schema, "MAX_PARTS", 20)
    assert load_catalogue([api])["post_0"].input_schema["properties"] == {"owner": {"type": "object"}}
    monkeypatch.setattr(openapi_schema, "MAX_PARTS", 5)
    assert "limit of 15 parts" in refusal(api)


def test_messages_about_many_skills_are_short_and_still_helpful(write, refusal):
    skills = [{"name": f"step_{n}", "dependencies": [f"step_{n + 1}"]} for n in range(3000)]
    assert len(refusal(write("a.json", [*skills, {"name": "step_3000", "dependencies": ["step_0"]}]))) < 300

    overlay = write("overlay.yaml", "".join(f"gone_{n}: {{core: true}}\n" for n in range(3000)))
    catalogue = load_catalogue([write("a.json", [*skills, {"name": "step_3000"}])], overlay=Path(overlay))
    assert len(catalogue.stale_overlay) == len(catalogue.dependants("step_3000")) == 3000
    with pytest.raises(SkillpickError, match='Did you mean "step_2718"'):
        catalogue["stepp_2718"]
