"""Real processes, killed with SIGKILL."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import pytest

from skillpick import SkillRegistry
from skillpick.runtime.tasks import Tasks, read_plan
from skillpick.runtime.tasks.durable import MOST_TAKEOVERS
from tests.serving import eventually

HANG = """
import os, pathlib, time

def once(value=None):
    if not os.path.exists("hanging"):
        pathlib.Path("hanging").touch()
        time.sleep(60)
    return value
"""


@pytest.fixture
def start(tmp_path):
    """start(*arguments) runs `skillpick task` in the background."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "skillpick", "task", *map(str, arguments)]
            environment = os.environ | {"PYTHONPATH": str(tmp_path)}
            process = stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            return process

        yield start


def kill_when_hanging(process):
    eventually(Path("hanging").exists, 90)
    process.kill()
    process.wait()


def test_killed_between_steps_it_resumes_and_repeats_nothing(cli, start, examples, plans, write, meetings, monkeypatch):
    monkeypatch.syspath_prepend(write("hang.py", HANG).parent)
    write("skillpick.toml", f'sources = "{examples}"\n[run]\nrecord = "runs"\n[tasks.transforms]\nhang = "hang:once"')
    plan = read_plan(plans / "book_if_free.yaml").model_dump()
    plan["steps"][2]["inputs"]["date"] = {"path": "busy.date", "transform": "hang"}
    command = ("--plan", write("plan.json", plan), "--key", "k", "--json")

    kill_when_hanging(start(*command))
    with closing(sqlite3.connect("skillpick.db")) as connection:
        [(turn,)] = connection.execute("SELECT workflow_uuid FROM workflow_status")
    refused = cli("task", "-c", examples / "csv_summary", "--resume", turn.removesuffix(".0"))
    assert (refused.code, "not in this catalogue" in refused.err, meetings()) == (2, True, [])
    assert (cli("task", *command).json["status"], meetings()) == ("success", ["Design review"])
    ran = [json.loads(line)["skill"] for line in Path("runs").read_text().splitlines()]
    assert ran == ["get_today_meetings", "check_availability", "create_meeting"]


def test_a_models_plan_is_not_resumed_without_its_secret(cli, start, folder, write, endpoint, monkeypatch):
    folder("wait", HANG + "\ndef wait(): return once(1)", read_only=True)
    chat = f'[chat]\nmodel = "scripted"\nbase_url = "{endpoint.url}"'
    write("skillpick.toml", f'sources = "skills"\n{chat}\n[run.skills.wait.env]\nKEY = "${{WAITS}}"')
    endpoint.answer = lambda _: '{"steps": [{"id": "a", "skill": "wait"}]}'
    monkeypatch.setenv("WAITS", "a-secret")
    kill_when_hanging(start(*(command := ("wait", "--key", "k"))))
    with monkeypatch.context() as other_shell:
        other_shell.delenv("WAITS")
        assert "WAITS is not set" in cli("task", *command).err
    assert cli("task", *command).json == {"a": 1}


@pytest.mark.parametrize("booked", [False, True], ids=["before it writes", "after it writes"])
def test_killed_inside_create_meeting_it_asks(cli, start, examples, plans, meetings, booked):
    core = shutil.copytree(examples, Path("skills")) / "create_meeting" / "core.py"
    line = "    return meeting\n" if booked else "    ends = begins"
    core.write_text(HANG + core.read_text().replace(line, f"    once()\n{line}"))
    command = ("-c", "skills", "--plan", plans / "book_if_free.yaml", "--key", "k", "--json")

    kill_when_hanging(start(*command))
    question = cli("task", *command).json["question"]
    assert (question["kind"], question["step"], len(meetings())) == ("unknown_outcome", "book", booked)
    done = cli("task", "-c", "skills", "--reply", question["id"], "--do", "done" if booked else "run")
    assert (done.code, meetings()) == (0, ["Design review"])


def test_two_workers_share_100_tasks_and_one_takes_over_from_the_other(start, folder, postgres_url):
    code = """
def note(n):
    with open("notes", "a") as file:
        file.write(f"{n} {os.getppid()}\\n")
    if n == "hang":
        once()
"""
    folder("note", HANG + code, input_schema={"type": "object", "properties": {"n": {}}, "required": ["n"]})
    workers = [start("-c", "skills", "--store", postgres_url, "--work") for _ in range(2)]
    assert len({worker.stderr.readline() for worker in workers}) == 2

    def notes():
        return [line.split() for line in Path("notes").read_text().splitlines()]

    with Tasks(SkillRegistry("skills"), store=postgres_url) as tasks:

        def queue(n):
            steps = [{"id": "a", "skill": "note", "arguments": {"n": n}}]
            return tasks.run(plan={"steps": steps}, key=str(n), queue=True).task

        def ended(task):
            return eventually(lambda: (now := tasks.result(task, wait=False)).status != "running" and now, 90)

        assert {ended(task).status for task in [queue(n) for n in range(100)]} == {"success"}
        assert Counter(n for n, _ in notes()) == Counter(map(str, range(100)))
        assert {int(pid) for _, pid in notes()} == {worker.pid for worker in workers}

        task = queue("hang")
        eventually(Path("hanging").exists)
        kill_when_hanging(next(worker for worker in workers if worker.pid == int(notes()[-1][1])))
        assert (ended(task).question.kind, len(notes())) == ("unknown_outcome", 101)


def test_a_task_is_not_taken_over_for_ever(start, folder):
    folder("note", f"{HANG}\ndef note(): once()", read_only=True)
    with Tasks(SkillRegistry("skills")) as tasks:
        task = tasks.run(plan={"steps": [{"id": "a", "skill": "note"}]}, queue=True).task
    doomed = start("-c", "skills", "--work")
    eventually(Path("hanging").exists, 90)
    with closing(sqlite3.connect("skillpick.db")) as connection, connection:
        connection.execute("UPDATE workflow_status SET recovery_attempts = recovery_attempts + ?", [MOST_TAKEOVERS])
    with Tasks(SkillRegistry("skills"), worker=True) as tasks:
        tasks.open()
        kill_when_hanging(doomed)
        ended = eventually(lambda: (now := tasks.result(task, wait=False)).status != "running" and now)
    assert (ended.code, "worker after worker died" in ended.message) == ("CRASHED", True)


def test_a_worker_that_lost_its_connection_shows_again_that_it_is_alive(tasks, postgres_url):
    tasks(store=postgres_url, worker=True).open()
    held = "FROM pg_locks WHERE locktype = 'advisory' AND granted"
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        assert connection.execute(f"SELECT pg_terminate_backend(pid, 10000) {held}").fetchall()
        eventually(lambda: connection.execute(f"SELECT pid {held}").fetchall())
