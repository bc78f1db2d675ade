"""A plain install, which has no uv, pytest or DBOS."""

import json
import pkgutil
import shlex
import subprocess
import sys
from importlib.metadata import PathDistribution

import pytest

import skillpick
from skillpick import SkillRegistry, extras
from skillpick.runtime.tasks import Tasks
from tests.serving import app, bearer, team

__all__ = ["app", "team"]

EXTRA = ("uv", "pytest", "dbos")
PLAN = {"steps": [{"id": "a", "skill": "one", "arguments": {"n": "1"}}]}
TOKEN = "run-secret-0123456789"


@pytest.fixture
def hide(monkeypatch):
    def hide(*modules):
        for module in modules or EXTRA:
            monkeypatch.setitem(sys.modules, module, None)

    return hide


@pytest.fixture
def one(folder, write):
    write("plan.json", PLAN)
    write("cases.jsonl", [{"request": f"give me number {n}", "expected": "one"} for n in range(3)])
    write("tasks.json", [{"plan": "plan.json", "expected": {}}])
    inputs = [{"name": "n", "type": "integer"}]
    return folder("one", "def one(n=0): return n", tests="def test_it(): pass", inputs=inputs, read_only=True)


def test_every_other_module_imports_without_it():
    modules = {each.name for each in pkgutil.walk_packages(skillpick.__path__, "skillpick.")}
    modules -= {"skillpick.__main__", "skillpick.runtime.tasks.durable", "skillpick.store.migrations.env"}
    code = f"import sys; sys.modules.update(dict.fromkeys({EXTRA})); import {', '.join(sorted(modules))}"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("test", "pytest"),
        ("gate cases.jsonl", "pytest"),
        ("publish --store a.db", "pytest"),
        ("task --plan plan.json", "dbos"),
        ("task --work", "dbos"),
        ("eval --tasks tasks.json", "dbos"),
    ],
)
def test_a_command_that_needs_it_says_how_to_install_it(cli, one, hide, command, needed):
    hide()
    done = cli(*command.split(), "-c", "skills")
    assert done.code == 2
    assert f"needs {needed}" in done.err and "pip install" in done.err and "[run]" in done.err


@pytest.mark.parametrize("command", ["run one", "test", "replay runs.jsonl --live", "task --plan plan.json"])
def test_only_a_skill_with_requirements_needs_uv(cli, one, hide, command):
    hide("uv")
    assert cli("run", "one", "-c", "skills", "--args", '{"n": "2"}', "--record", "runs.jsonl").json == 2
    (one / "requirements.txt").write_text("")
    done = cli(*command.split(), "-c", "skills")
    assert done.code == 2 and "needs uv" in done.err and "pip install" in done.err


def test_a_service_starts_on_a_store_with_tasks_and_refuses_only_tasks(app, one, hide, monkeypatch, caplog):
    with Tasks(SkillRegistry("skills")) as tasks:
        task = tasks.run(plan=PLAN, queue=True).task
    hide()
    monkeypatch.setenv("SKILLPICK_RUN_TOKEN", TOKEN)
    client = app()
    client.headers.update(bearer(TOKEN))
    assert "pip install" in caplog.text
    assert client.post("/v1/run", json={"name": "one", "arguments": {"n": "3"}}).json()["data"] == 3
    for answer in (client.post("/v1/tasks", json={"plan": PLAN}), client.get(f"/v1/tasks/{task}")):
        assert answer.status_code == 501 and "pip install" in answer.json()["error"]["message"]


@pytest.mark.parametrize(
    ("origin", "target"),
    [
        ({"url": "file:///my%20clone", "dir_info": {}}, "skillpick[run] @ file:///my%20clone"),
        ({"url": "file:///my%20clone", "dir_info": {"editable": True}}, "/my clone[run]"),
        (
            {"url": "file:///s.git", "vcs_info": {"vcs": "git", "commit_id": "ab"}},
            "skillpick[run] @ git+file://localhost/s.git@ab",
        ),
        ({}, ".[run]"),
    ],
)
def test_the_command_names_where_skillpick_came_from(write, monkeypatch, origin, target):
    installed = PathDistribution(write("direct_url.json", json.dumps(origin)).parent)
    monkeypatch.setattr(extras, "distributions", lambda name: [installed])
    assert shlex.split(extras.MissingExtra("dbos").fix)[-1] == target
