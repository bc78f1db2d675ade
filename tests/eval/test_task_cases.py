import shutil

import pytest


@pytest.fixture
def examples(workplace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return workplace.parent


def test_the_example_cases_end_as_expected_and_leave_nothing_behind(cli, examples, tmp_path):
    done = cli("eval", "-c", examples / "skills", "--tasks", examples / "plans/cases/calendar.yaml", "--json")
    assert done.json == {"tasks": {"cases": 5, "completion_rate": 1, "failures": []}}
    assert not list(tmp_path.iterdir())


def test_the_gate_holds_the_completion_rate_and_books_nothing(cli, examples, write, tmp_path):
    shutil.copytree(examples / "skills", "skills", ignore=shutil.ignore_patterns("tests"))
    plan = str(examples / "plans/book_if_free.yaml")
    write("tasks.jsonl", [{"plan": plan, "expected": {"status": status}} for status in ("error", "success")])
    write("cases.jsonl", [{"request": "what weekday is it", "expected": "date_utils"}])

    done = cli("gate", "-c", "skills", "cases.jsonl", "--tasks", "tasks.jsonl", "--json")
    (reason,) = (each for each in done.json["reasons"] if "completion_rate is 50.0%" in each)
    assert (done.code, "tasks.jsonl:2: it ended in NOT_RUNNABLE" in reason) == (1, True)
    found = cli("eval", "-c", "skills", "cases.jsonl", "--tasks", "tasks.jsonl", "--json").json
    assert (found["cases"], found["tasks"]["completion_rate"]) == (1, 0.5)
    assert not (tmp_path / "calendar.json").exists()
