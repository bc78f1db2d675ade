"""Coding agents' ways to call a skill: /name, $name and /plugin:name."""

import pytest

from skillpick import Router

SKILLS = [
    {"name": "tutor", "description": "Explain a topic step by step to a learner."},
    {"name": "home", "description": "Dims the lights of a house."},
    {"name": "coach", "description": "Plans a workout.", "aliases": ["gym:tutor"]},
    {"name": "code-review", "description": "Review the changes on a branch."},
]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("$tutor review the changes on my branch", "tutor"),
        ("review the changes on my branch with $tutor.", "tutor"),
        ("/school:tutor review the changes on my branch", "tutor"),
        ("$school:tutor review the changes on my branch", "tutor"),
        ("/gym:tutor review the changes on my branch", "coach"),
        ("/tutor: review the changes on my branch", "tutor"),
        ("review the changes on my branch in $HOME", "code-review"),
        ("review the changes on my branch, school:tutor", "code-review"),
    ],
)
def test_a_command_calls_its_skill(request_, expected):
    assert Router.load(SKILLS).route(request_).matches[0].name == expected


@pytest.mark.parametrize("plugin", ["legal", "sales"])
def test_the_plugin_tells_namesakes_apart(write, tmp_path, plugin):
    for each in ("legal", "sales"):
        write(f"all/{each}/skills/brief/SKILL.md", f"---\ndescription: Writes a {each} brief.\n---")
    for sources in ([tmp_path / "all"], list((tmp_path / "all").iterdir())):
        assert Router.load(sources).route(f"/{plugin}:brief for a sales call").matches[0].name.startswith(plugin)
