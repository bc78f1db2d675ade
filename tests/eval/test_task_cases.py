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


@pytest.mark.usefixtures("examples")
def test_task_cases_alone_are_gated_and_reported(cli, write, tmp_path):
    write("skills/pay.json", {"name": "pay", "description": "Pays a bill."})
    case = {"plan": {"steps": [{"id": "a", "skill": "pay"}]}, "expected": {}}
    good = write("good.json", [case | {"results": {"pay": 1}}])
    bad = write("bad.json", [case | {"results": {"pay": {"error": "<b>"}}}])

    passed = cli("gate", "-c", "skills", "--tasks", good, "--junit", "junit.xml", "--markdown", "gate.md")
    assert (passed.code, "routing is not gated" in passed.out) == (0, True)
    assert cli("gate", "-c", "skills", "--tasks", bad, "--json").json["passed"] is False
    assert cli("gate", "-c", "skills", "--tasks", good, "--min-accuracy", "0.85").code == 2

    write("cases.jsonl", [{"request": "settle the invoice", "expected": "pay"}])
    for routing in ([], ["cases.jsonl"]):
        assert cli("eval", "-c", "skills", *routing, "--tasks", bad, "--html", bad).code == 2
        assert cli("eval", "-c", "skills", *routing, "--tasks", bad, "--html", "report.html").code == 0
        page = (tmp_path / "report.html").read_text()
        assert ("0 of 1" in page, "it ended in &lt;b&gt;" in page, "top1" in page) == (True, True, bool(routing))
