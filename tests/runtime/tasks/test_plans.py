import random
import re
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from skillpick import SkillpickError
from skillpick.runtime.tasks.durable import Durable
from skillpick.store.errors import Unavailable
from tests.serving import eventually


def step(id, skill="echo", **fields):
    return {"id": id, "skill": skill, **fields}


def plan(*steps):
    return {"steps": list(steps)}


def scripted(registry, name, *results, **fields):
    """Registers a skill that gives these results in turn, and gives the list of its calls."""
    calls = []
    registry.register({"name": name} | fields, lambda arguments: calls.append(arguments) or results[len(calls) - 1])
    return calls


@pytest.mark.parametrize("busy", [False, True], ids=["free", "busy"])
@pytest.mark.parametrize(("file", "title"), [("book_if_free", "Design review"), ("book_if_free_zh", "设计评审")])
def test_the_calendar_task(cli, examples, plans, meetings, file, title, busy):
    meetings(busy)
    done = cli("task", "-c", examples, "--plan", plans / f"{file}.yaml", "--json")
    assert (done.code, done.json["status"], done.json["data"]["free"]["available"]) == (0, "success", not busy)
    assert (done.json["skipped"], meetings()) == ((["book"], ["Workshop"]) if busy else ([], [title]))


BUSY = step("busy", "get_today_meetings")


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        (step("a", "get_today_meetings", after="a"), "cycle: a -> a"),
        (step("a", "date_util"), 'step "a": "skill": .*"date_utils"'),
        (BUSY, 'step "busy": "id"'),
        (step("a", "get_today_meetings", wehn="busy"), 'step "a": .*Did you mean "when"'),
        (step("a", "get_today_meetings", when="nope(busy)"), 'step "a": "when": .*no function'),
        (step("a", "get_today_meetings", when="merge(busy, busy) && length(busy, busy)"), '"length" must be 1, not 2'),
        (step("a", "get_today_meetings", when="*.date"), '"when": start with the id'),
        (step("a", "get_today_meetings", arguments={"date": "zzz"}), 'step "a": "arguments"'),
        (step("a", "create_meeting", arguments={"title": "x", "date": "zzz"}, inputs={"start": "busy"}), '"date" must'),
        (step("a", "check_availability"), 'needs "meetings"'),
        (step("a", "check_availability", inputs={"meetings": "busy.["}), '"inputs.meetings": .*not JMESPath'),
        (step("a", "check_availability", inputs={"meetings": "buzy.meetings"}), 'Did you mean "busy"'),
        (step("a", "check_availability", inputs={"meetings": "busy.meeting[:2]"}), 'Did you mean "meetings"'),
        (step("a", "check_availability", inputs={"meeting": "busy.meetings"}), '"inputs.meeting": .*no input'),
        (step("a", "get_today_meetings", inputs={"date": {"path": "busy", "transform": "x"}}), "no transform"),
        (step("a", "create_meeting", inputs=dict.fromkeys(["title", "date", "start"], "busy"), retries=1), "person"),
        (step("a", "get_today_meetings", substitute="create_meeting"), '"substitute"'),
    ],
)
def test_a_bad_plan_is_refused_before_anything_runs(cli, examples, write, tmp_path, bad, said):
    done = cli("task", "-c", examples, "--plan", write("plan.json", plan(BUSY, bad)))
    assert (done.code, (tmp_path / "skillpick.db").exists()) == (2, False)
    assert re.search(f"plan.json: .*{said}", done.err) and "cut off" not in done.err


@pytest.mark.parametrize("queue", [False, True])
def test_a_skill_with_no_code_is_refused_unless_its_substitute_has_some(registry, tasks, queue):
    calls, tasks = scripted(registry, "pay", 1), tasks()
    registry.register({"name": "draft", "read_only": True})
    for field, bad in (("skill", step("b", "draft", after="a")), ("substitute", step("b", substitute="draft"))):
        with pytest.raises(SkillpickError, match=f'step "b": "{field}": "draft" is only a definition'):
            tasks.run(plan=plan(step("a", "pay"), bad), queue=queue)
    assert (tasks.run(plan=plan(step("b", "draft", substitute="echo"))).data, calls) == ({"b": {}}, [])


def test_a_secret_is_needed_where_the_task_runs(cli, folder, write):
    folder("note", "def note(): pass")
    write("skillpick.toml", 'sources = "skills"\n[run.skills.note.env]\nKEY = "${NOT_SET}"')
    command = ("task", "--plan", write("plan.json", plan(step("a", "note"))))
    assert 'step "a": "skill": The environment variable NOT_SET is not set' in cli(*command).err
    assert cli(*command, "--queue").code == 0


def test_a_reply_without_a_secret_is_refused_and_can_be_sent_again(cli, folder, write, monkeypatch):
    folder("ask", "def ask(): return {'status': 'need_user_input', 'message': 'Sure?'}")
    folder("note", "def note(): return 1")
    write("skillpick.toml", 'sources = "skills"\n[run.skills.note.env]\nKEY = "${NOTES}"')
    monkeypatch.setenv("NOTES", "a-secret")
    asked = cli("task", "--plan", write("plan.json", plan(step("a", "ask"), step("b", "note", after="a"))), "--json")
    reply = ("task", "--reply", asked.json["question"]["id"], "--do", "done")
    with monkeypatch.context() as other_shell:
        other_shell.delenv("NOTES")
        refused = cli(*reply)
    assert (refused.code, "NOTES is not set" in refused.err) == (2, True)
    assert cli(*reply).json["b"] == 1
    monkeypatch.delenv("NOTES")
    assert cli(*reply).code == 0


def test_an_error_without_a_code_stops_the_task(cli):
    reported = Path(__file__).parents[1] / "reported/status-error"
    ended = cli("task", "-c", reported / "skills", "--plan", reported / "plan.yaml", "--json")
    assert (ended.code, ended.json["code"], ended.json["data"]) == (1, "SKILL_FAILED", {})
    assert ended.json["message"] == 'Step "charge" failed: card declined'


def test_a_fixed_value_is_not_refused_for_what_depends_on_an_input(registry, tasks):
    rule = {"if": {"properties": {"kind": {"const": "small"}}}, "then": {"properties": {"n": {"maximum": 1}}}}
    schema = {"properties": {"kind": {}, "n": {"type": "integer"}}, "required": ["kind", "n"]} | rule
    registry.register({"name": "order", "input_schema": schema}, lambda arguments: arguments)
    steps = step("a", arguments={"kind": "big"}), step("b", "order", arguments={"n": "5"}, inputs={"kind": "a.kind"})
    assert tasks().run(plan=plan(*steps)).data["b"] == {"kind": "big", "n": 5}


def test_a_refusal_names_no_dependency_that_the_caller_may_not_use(registry, tasks):
    registry.register({"name": "pay", "dependencies": ["echo"]}, lambda _: 1)
    with pytest.raises(SkillpickError, match='"skill": it depends on a skill that this task may not use'):
        tasks().run(plan=plan(step("a", "pay")), only=["pay"])


def test_steps_run_once_and_after_what_they_read(registry, tasks):
    calls, chance, tasks = [], random.Random(0), tasks()
    for name, read_only in (("get", True), ("put", False)):
        registry.register({"name": name, "read_only": read_only}, lambda a: calls.append(a) or 1 + sum(a.values()))
    for _ in range(5):
        steps, expected = [], {}
        for number in range(25):
            read = chance.sample(sorted(expected), min(number, chance.randrange(3)))
            steps.append(step(f"s{number}", chance.choice(["get", "put"]), inputs={name: name for name in read}))
            expected[f"s{number}"] = 1 + sum(expected[name] for name in read)
        chance.shuffle(steps)
        assert tasks.run(plan=plan(*steps)).data == expected
    assert len(calls) == 125


def test_independent_steps_run_together_after_their_dependency(registry, tasks):
    logins, barrier = scripted(registry, "log_in", {}), threading.Barrier(3, timeout=5)
    registry.register({"name": "meet", "dependencies": ["log_in"]}, lambda _: [barrier.wait() * 0, len(logins)])
    result = tasks().run(plan=plan(*(step(name, "meet") for name in "abc")))
    assert result.data == {"log_in": {}, "a": [0, 1], "b": [0, 1], "c": [0, 1]}


def test_conditions_and_transforms(tasks):
    tasks = tasks(transforms={"upper": str.upper})
    first = step("a", arguments={"word": "hi", "count": 0})
    result = tasks.run(
        plan=plan(
            first,
            step("b", when="a.count", inputs={"loud": {"path": "a.word", "transform": "upper"}}),
            step("no", when="a.count > `0`"),
            step("reads", inputs={"x": "no.x"}),
            step("follows", after="no"),
            step("otherwise", when="!no", inputs={"x": "no.x || a.word"}),
        )
    )
    assert (result.data["b"], result.data["otherwise"]) == ({"loud": "HI"}, {"x": "hi"})
    assert sorted(result.skipped) == ["follows", "no", "reads"]
    for source in ("a.absent", {"path": "a.count", "transform": "upper"}):
        assert tasks.run(plan=plan(first, step("b", inputs={"x": source}))).code == "BAD_MAPPING"


def test_retry_substitute_and_stop(registry, tasks):
    down, tasks = {"error": "DOWN"}, tasks()
    calls = scripted(registry, "flaky", down, 1, down, down, down, idempotent=True)
    assert tasks.run(plan=plan(step("a", "flaky", retries=3))).data == {"a": 1}
    assert tasks.run(plan=plan(step("a", "flaky", retries=1, substitute="echo"))).data == {"a": {}}
    result = tasks.run(plan=plan(step("first"), step("a", "flaky", after="first"), step("b", after="a")))
    assert (result.code, result.data, len(calls)) == ("DOWN", {"first": {}}, 5)


def test_a_write_that_timed_out_waits_for_a_person(registry, tasks):
    late, tasks = {"error": "TIMEOUT"}, tasks()
    calls = scripted(registry, "pay", late, {"error": "DECLINED"}, late)
    asked = tasks.run(plan=plan(step("pay", "pay", on_error="ask"), step("b", inputs={"x": "pay.id"}), step("c")))
    assert (asked.question.kind, asked.data, len(calls)) == ("unknown_outcome", {"c": {}}, 1)

    second = tasks.reply(asked.question.id, "run")
    assert (second.question.kind, tasks.reply(asked.question.id, "run"), len(calls)) == ("error", second, 2)
    with pytest.raises(SkillpickError, match="another reply"):
        tasks.reply(asked.question.id, "skip")
    third = tasks.reply(second.question.id, "run", arguments={"card": 2})
    assert tasks.reply(third.question.id, "done", data={"id": 7}).data["b"] == {"x": 7}
    assert calls == [{}, {}, {"card": 2}]


def test_a_skills_question_is_answered_by_a_later_command(cli, examples, write):
    arguments = {"operation": "difference", "date": "2027-01-01"}
    file = write("plan.json", plan(step("days", "date_utils", arguments=arguments)))
    asked = cli("task", "-c", examples, "--plan", file, "--json")
    assert (asked.code, asked.json["message"]) == (1, "Until which date should the days be counted?")
    done = cli("task", "-c", examples, "--reply", asked.json["question"]["id"], "--args", '{"until": "2027-01-11"}')
    assert (done.code, done.json["days"]["days"]) == (0, 10)


@pytest.mark.parametrize("code", ["TIMEOUT", "HTTP_504"])
def test_a_write_in_doubt_is_repeated_only_on_the_word_run(registry, tasks, code):
    calls, tasks = scripted(registry, "pay", {"error": code}, 1), tasks()
    question = tasks.run(plan=plan(step("a", "pay"))).question
    for fields in ({"arguments": {"sum": 1}}, {"text": "yes, it was paid"}):
        with pytest.raises(SkillpickError, match="say what to do"):
            tasks.reply(question.id, **fields)
    assert (question.kind, tasks.reply(question.id, "done").status, len(calls)) == ("unknown_outcome", "success", 1)


def test_a_reply_with_the_wrong_catalogue_loses_nothing(cli, examples, write):
    file = write("plan.json", plan(step("days", "date_utils", arguments={"operation": "difference", "date": "today"})))
    question = cli("task", "-c", examples, "--plan", file, "--json").json["question"]["id"]
    reply = ("task", "--reply", question, "--args", '{"until": "tomorrow"}')
    refused = cli(*reply, "-c", examples / "csv_summary")
    assert (refused.code, "not in this catalogue" in refused.err) == (2, True)
    assert cli(*reply, "-c", examples).json["days"]["days"] == 1


def test_one_key_is_one_task(registry, tasks):
    calls, tasks = scripted(registry, "pay", 1, 2), tasks()
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: tasks.run(plan=plan(step("a", "pay")), key="k"), range(6)))
    assert ([each.data for each in results], len(calls)) == ([{"a": 1}] * 6, 1)
    with pytest.raises(SkillpickError, match="another request or plan"):
        tasks.run(plan=plan(step("a")), key="k")


def test_data_is_json_and_goes_after_the_task_ends_unless_recording_is_on(registry, tasks):
    def stored():
        with closing(sqlite3.connect("skillpick.db")) as connection:
            return "".join(connection.iterdump())

    scripted(registry, "ask", *[{"status": "need_user_input", "message": "Who?"}] * 2)
    with tasks() as first:
        asked = first.run(plan=plan(step("a", "ask", arguments={"x": "private"})))
        assert first.reply(asked.question.id, "stop").code == "STOPPED"
        waiting = first.run(plan=plan(step("a", "ask")))
    with tasks(tasks={"keep_hours": 1e-9}, recording={"enabled": True}) as recording:
        assert recording.result(asked.task).code == "STOPPED"
    assert '{"x":"private"}' in stored() and "pickle" not in stored()
    assert tasks(tasks={"keep_hours": 1e-9}).result(waiting.task) == waiting
    assert "private" not in stored()


def test_a_task_that_nobody_comes_back_to_expires_and_then_goes(registry, tasks):
    calls = scripted(registry, "pay", {"error": "TIMEOUT"})
    with tasks() as first:
        waiting = first.run(plan=plan(step("a"), step("b", "pay")), key="k")
        queued = first.run(plan=plan(step("a", "pay")), queue=True)
    with tasks(tasks={"wait_days": 1e-11}) as later:
        ended = later.run(plan=plan(step("a"), step("b", "pay")), key="k")
        assert (ended.code, ended.data, "check whether" in ended.message) == ("EXPIRED", {"a": {}}, True)
        assert (later.result(queued.task).code, len(calls)) == ("EXPIRED", 1)
        with pytest.raises(SkillpickError, match="has expired"):
            later.reply(waiting.question.id, "run")
    last = tasks(tasks={"keep_hours": 1e-9})
    for task in (waiting.task, queued.task):
        with pytest.raises(SkillpickError, match="there is no task"):
            last.result(task)


def test_a_starting_worker_runs_no_task_that_has_expired(registry, tasks, monkeypatch):
    calls = scripted(registry, "pay", {})
    with tasks() as first:
        queued = first.run(plan=plan(step("a", "pay")), queue=True)
    sweep = Durable._sweep

    def slow_sweep(durable):
        eventually(lambda: durable.turn(f"{queued.task}.0").status != "ENQUEUED")
        sweep(durable)

    monkeypatch.setattr(Durable, "_sweep", slow_sweep)
    with tasks(tasks={"wait_days": 1e-11}, worker=True) as worker:
        assert worker.result(queued.task).code == "EXPIRED"
    assert not calls


def test_a_full_queue_refuses_only_new_tasks(registry, tasks, monkeypatch):
    monkeypatch.setattr("skillpick.runtime.tasks.durable.MOST_QUEUED", 2)
    scripted(registry, "pay", {"error": "TIMEOUT"})
    tasks = tasks()
    asked = tasks.run(plan=plan(step("a", "pay")))
    assert [tasks.run(plan=plan(step("a")), key=key, queue=True).status for key in "aba"] == ["running"] * 3
    with pytest.raises(Unavailable, match="2 tasks are queued"):
        tasks.run(plan=plan(step("a")), queue=True)
    assert tasks.reply(asked.question.id, "skip", queue=True).status == "running"


def test_dbos_is_imported_only_when_a_task_runs():
    code = (
        "import sys, skillpick.cli, skillpick.service.app, skillpick.eval.task_cases; assert 'dbos' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
