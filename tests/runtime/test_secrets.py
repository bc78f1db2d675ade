"""Steps get true values, and all that leaves is masked."""

import json
import random
import shutil
from pathlib import Path

import pytest

from skillpick import SkillRegistry
from skillpick.runtime.replay import Recorded
from skillpick.runtime.secrets import Secrets
from skillpick.runtime.tasks import Tasks

SECRET = 'hunter2-"é"-hunter2'
TEXT = f"password = {SECRET}\n"
READ = {"id": "r", "skill": "read_config", "arguments": {"path": "in.txt"}}
WRITE = {"id": "w", "skill": "write_config", "arguments": {"path": "out.txt"}, "inputs": {"text": "r.text"}}


@pytest.fixture
def project(tmp_path):
    shutil.copytree(Path(__file__).parent / "reported/masked-data", tmp_path, dirs_exist_ok=True)


@pytest.fixture
def config(project, write, monkeypatch, endpoint):
    monkeypatch.setenv("DB_PASSWORD", SECRET)
    write("in.txt", TEXT)
    chat = f'[chat]\nmodel = "scripted"\nbase_url = "{endpoint.url}"'
    write("skillpick.toml", f'sources = "skills"\nrun.record = "runs.jsonl"\n{chat}')


def script(endpoint, *answers):
    endpoint.answer = lambda _: json.dumps(answers[len(endpoint.bodies) - 1])


def test_a_task_writes_what_it_read(cli, project, monkeypatch):
    monkeypatch.setenv("JIRA_PROJECT_KEY", "PLATFORM")
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    done = cli("task", "-c", "skills", "--plan", "plan.yaml")
    assert (done.code, Path("out.txt").read_text()) == (0, Path("in.txt").read_text())
    assert done.json["r"]["text"].startswith("Ticket ***-123: upgrade image ***:16")


def test_a_shell_without_the_secret_masks_it_too(cli, config, endpoint, monkeypatch):
    script(endpoint, {"steps": [READ, WRITE]}, {"answer": "Copied."})
    asked = cli("task", "copy the config", "--json")
    monkeypatch.delenv("DB_PASSWORD")
    again = cli("task", "--resume", asked.json["task"])
    done = cli("task", "--reply", asked.json["question"]["id"], "--do", "run", "--json")
    assert asked.json["question"]["arguments"]["text"] == "password = ***\n"
    assert (done.json["message"], Path("out.txt").read_text()) == ("Copied.", TEXT)
    assert "hunter2" not in f"{asked} {again} {done} {endpoint.bodies} {Path('runs.jsonl').read_text()}"


def test_a_model_plans_with_a_secret_that_it_never_sees(cli, config, endpoint, monkeypatch):
    monkeypatch.setenv("OTHER_TOKEN", "not-in-the-request")
    step = {"id": "w", "skill": "write_config", "arguments": {"path": "out.txt", "text": "[secret-1] [secret-2]"}}
    script(endpoint, {"steps": [step]}, {"arguments": {"text": "is [secret-1]"}}, {"answer": "Wrote [secret-1]."})
    asked = cli("task", f"write {SECRET} to out.txt", "--json").json["question"]
    assert asked["arguments"]["text"] == "*** [secret-2]"
    asked = cli("task", "--reply", asked["id"], "put 'is' before it", "--json").json["question"]
    assert cli("task", "--reply", asked["id"], "--do", "run", "--json").json["message"] == "Wrote ***."
    assert (Path("out.txt").read_text(), "hunter2" in str(endpoint.bodies)) == (f"is {SECRET}", False)


def test_a_reply_that_repeats_a_mask_never_writes_it(cli, config, write):
    step = WRITE | {"arguments": {"path": "no/out.txt"}, "on_error": "ask"}
    asked = cli("task", "--plan", write("plan.json", {"steps": [READ, step]}), "--json").json["question"]
    reply = ("task", "--reply", asked["id"], "--do", "run", "--args")
    refused = cli(*reply, json.dumps({"path": "out.txt", "text": "pass = ***"}))
    assert (refused.code, "hid a secret" in refused.err) == (2, True)
    assert cli(*reply, json.dumps(asked["arguments"] | {"path": "out.txt"})).code == 0
    assert Path("out.txt").read_text() == TEXT


@pytest.mark.parametrize("on_error", ["stop", "ask"])
def test_a_refusal_quotes_no_secret(cli, config, write, on_error):
    step = {"id": "w", "skill": "write_config", "arguments": {"path": "a", "text": ["x" * 65 + SECRET]}}
    refused = cli("task", "--plan", write("plan.json", {"steps": [step | {"on_error": on_error}]}))
    assert ("***" in refused.err, "hunter2" in refused.err) == (True, False)


def test_a_program_can_ask_for_true_data(config):
    registry = SkillRegistry(settings="skillpick.toml")
    assert registry.run("read_config", {"path": "in.txt"}).data == {"text": "password = ***\n"}
    assert registry.run("read_config", {"path": "in.txt"}, masked=False).data == {"text": TEXT}
    with Tasks(registry, masked=False) as tasks:
        assert tasks.run(plan={"steps": [READ, WRITE]}).data["r"] == {"text": TEXT}
    assert "hunter2" not in Path("runs.jsonl").read_text()
    assert Recorded("runs.jsonl").run("skills/write_config", {"path": "out.txt", "text": TEXT}).status == "success"


def test_what_counts_as_a_secret(monkeypatch):
    for name, value in {"PGPASSWORD": "first-1", "DB_URL": "postgresql://ann:sec%2Fond@db", "MONKEY": "banana"}.items():
        monkeypatch.setenv(name, value)
    secrets = Secrets()
    secrets.add_from_settings({"Authorization": "Bearer third-3", "X-Api-Key": "fourth-4", "Accept": "text/plain"})
    assert secrets.masked("first-1 sec/ond third-3 fourth-4 banana text/plain") == "*** *** *** *** banana text/plain"


def test_masks_and_placeholders_come_back_as_they_went():
    secrets, dice = Secrets(), random.Random(0)
    secrets.add(SECRET, "hunter2")
    for _ in range(200):
        texts = ["".join(dice.choices([SECRET, "hunter2", "***", "a", " "], k=3)) for _ in range(3)]
        value, seen = {"a": texts[0], "b": {"c": texts[1:]}}, []
        assert secrets.restored(secrets.masked(value), value) == value
        assert secrets.through_placeholders(lambda hidden, seen=seen: seen.append(hidden) or hidden, value) == value
        assert "hunter2" not in str(seen)


@pytest.mark.parametrize("url", ["postgres://postgres:postgres@localhost/db", "redis://:postgres@cache"])
def test_a_plain_word_is_masked_only_where_it_stands_as_a_password(cli, project, monkeypatch, url):
    monkeypatch.setenv("DATABASE_URL", url)
    Path("in.txt").write_text(text := f"image postgres:16 at {url}")
    ran = cli("run", "read_config", "-c", "skills", "--args", '{"path": "in.txt"}')
    assert ran.json["text"] == text.replace(":postgres@", ":***@")
    stored = Secrets().found_in(text)
    monkeypatch.delenv("DATABASE_URL")
    (elsewhere := Secrets()).add(*stored)
    assert elsewhere.masked(text) == ran.json["text"]


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("PROJECT_KEY", "PLATFORM", "PLATFORM"),
        ("PWD", "/some/where", "/some/where"),
        ("OLDPWD", "/some/where", "/some/where"),
        ("PGPASSWORD", "letmein", "***"),
        *((name, "a1b2c3d4", "***") for name in ("MYSQL_PWD", "SECRET_KEY_BASE", "DB_PASS", "apiKey", "AUTH_HEADER")),
    ],
)
def test_which_settings_are_secret(name, value, shown):
    (secrets := Secrets()).add_from_settings({name: value})
    assert secrets.masked(value) == shown
