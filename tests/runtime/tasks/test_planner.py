"""The chat model is a scripted server."""

import json
from datetime import date, timedelta

import pytest

from skillpick.runtime.tasks import read_plan

PAY = {"steps": [{"id": "a", "skill": "pay", "arguments": {"sum": 1}}]}


@pytest.fixture
def model(endpoint):
    """model(*answers) scripts the server, and gives the list of what it is asked."""

    def model(*answers):
        asked = []

        def answer(body):
            asked.append(json.loads(body["messages"][1]["content"]))
            return each if isinstance(each := answers[len(asked) - 1], str) else json.dumps(each)

        endpoint.answer = answer
        return asked

    return model


@pytest.fixture
def planning(registry, tasks, endpoint):
    registry.register({"name": "pay", "description": "Pays a bill."}, lambda arguments: arguments)
    return lambda **options: tasks(chat={"model": "scripted", "base_url": endpoint.url}, **options)


@pytest.mark.parametrize("busy", [False, True], ids=["free", "busy"])
@pytest.mark.parametrize(("file", "answer"), [("book_if_free", "All done."), ("book_if_free_zh", "好了。")])
def test_the_calendar_task(cli, examples, plans, write, endpoint, model, meetings, file, answer, busy):
    chat = f'[chat]\nmodel = "scripted"\nbase_url = "{endpoint.url}"'
    write("skillpick.toml", f'sources = "{examples}"\n{chat}\n[tasks]\nexamples = "{plans}"')
    plan = read_plan(plans / f"{file}.yaml")
    asked, before = model(plan.model_dump(), {"answer": answer}), meetings(busy)

    result = cli("task", plan.request, "--json").json
    if not busy:
        title, tomorrow = plan.steps[2].arguments["title"], str(date.today() + timedelta(1))
        assert result["question"]["arguments"] == {"title": title, "date": tomorrow, "start": "09:00"}
        assert meetings() == []
        result = cli("task", "--reply", result["question"]["id"], "--do", "run", "--json").json
    assert (result["status"], result["message"], meetings()) == ("success", answer, before or [title])
    assert plan.request in [each["request"] for each in asked[0]["examples"]]
    assert ("skipped" in asked[1]["results"][2], len(asked)) == (busy, 2)


def test_approval_is_of_exact_arguments(planning, model):
    model(PAY, "not JSON")
    tasks = planning()
    asked = tasks.reply(tasks.run("pay it").question.id, "run", arguments={"sum": 2})
    assert (asked.question.kind, asked.question.arguments, asked.data) == ("approval", {"sum": 2}, {})
    done = tasks.reply(asked.question.id, "run")
    assert (done.data, done.message) == ({"a": {"sum": 2}}, "Done.")


def test_words_approve_nothing(planning, model):
    model(PAY, {"arguments": {"sum": 1}})
    tasks = planning()
    asked = tasks.reply(tasks.run("pay it").question.id, text="no, do not pay 1")
    assert (asked.question.kind, asked.data) == ("approval", {})


def test_an_unusable_plan_gets_one_repair(planning, model):
    tasks, bad = planning(tasks={"allow": "pay"}), {"steps": [{"id": "a", "skill": "steal"}]}
    asked = model(bad, PAY, {"answer": "Paid."})
    assert tasks.run("pay it").message == "Paid."
    assert 'step "a": "skill"' in asked[1]["problem"]
    asked = model("no idea", bad)
    assert (tasks.run("pay it").code, len(asked)) == ("BAD_PLAN", 2)
    asked = model(PAY, PAY)
    assert tasks.run("pay it", only=["echo"]).code == "BAD_PLAN"
    assert [skill["name"] for skill in asked[0]["skills"]] == ["echo"]


def test_replies_in_words(planning, model):
    tasks = planning()
    asked = model({"question": "Which bill?"}, PAY, {"arguments": {"sum": 5}}, {"impossible": "I cannot fly."})
    result = tasks.reply(tasks.run("pay it").question.id, "run", text="the gas bill")
    assert asked[1]["dialogue"] == [{"question": "Which bill?", "answer": "the gas bill"}]
    result = tasks.reply(result.question.id, "run", text="make it five")
    assert (result.question.kind, result.question.arguments) == ("approval", {"sum": 5})
    assert tasks.run("fly").code == "NO_SKILL"
