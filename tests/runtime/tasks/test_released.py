"""Tasks that 0.1.0 stored go on, and repeat no write."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.runtime.tasks.released.make import STEPS

FOR_EVER = {"keep_hours": 876_000, "wait_days": 36_500}


@pytest.fixture
def calls(registry):
    with closing(sqlite3.connect("skillpick.db")) as connection:
        connection.executescript((Path(__file__).parent / "released/0.1.0.sql").read_text())
    calls = []
    for name in ("get", "put"):
        registry.register({"name": name, "read_only": name == "get"}, lambda a: calls.append(a["at"]) or a)
    return calls


@pytest.mark.parametrize(
    ("state", "kind", "action", "called"),
    [
        ("finished", None, None, ""),
        ("answer", "input", "run", "cd"),
        ("queued", None, None, "abcd"),
        ("in a read", None, None, "bcd"),
        ("between steps", None, None, "cd"),
        ("in a write", "unknown_outcome", "done", "d"),
    ],
)
def test_a_plan(tasks, calls, state, kind, action, called):
    tasks = tasks(transforms={"same": lambda value: value}, tasks=FOR_EVER, worker=state == "queued")
    result = tasks.run(plan={"steps": STEPS}, key=state)
    if kind:
        assert (result.question.kind, result.question.arguments, calls) == (kind, {"at": "c", "x": "b"}, [])
        result = tasks.reply(result.question.id, action)
    assert (result.status, list(result.data), "".join(calls)) == ("success", list("abcd"), called)


def test_a_models_plan_that_waits_for_approval(tasks, calls, endpoint):
    endpoint.answer = lambda _: '{"answer": "It is put."}'
    tasks = tasks(tasks=FOR_EVER, chat={"model": "scripted", "base_url": endpoint.url})
    question = tasks.run("put a", key="approval").question
    assert (question.kind, question.arguments, calls) == ("approval", {"at": "a"}, [])
    assert (tasks.reply(question.id, "run").message, calls) == ("It is put.", ["a"])
