import json

import pytest

from skillpick.errors import SkillpickError
from skillpick.skills.case import read_cases, read_traffic


def user(*texts):
    return {"role": "user", "content": [{"type": "text", "text": text} for text in texts]}


def call(name, /, **arguments):
    return {
        "role": "assistant",
        "tool_calls": [{"id": name, "function": {"name": name, "arguments": json.dumps(arguments)}}],
    }


def result(name, content="fine"):
    return {"role": "tool", "tool_call_id": name, "content": content}


def says(text):
    return {"role": "assistant", "content": text}


@pytest.fixture
def labels(write):
    def of(*messages):
        return [
            (case.request, *case.expected)
            for case in read_cases(write("runs.jsonl", json.dumps({"messages": messages})))
        ]

    return of


def test_a_run_stands_for_the_cases_of_its_turns(write):
    messages = [user("book a room"), says("When?"), user("at 3"), call("a"), result("a"), call("b"), call("a")]
    rows = [{"request": "hi", "expected": []}, {"id": 1, "messages": messages, "tags": "t"}]
    _, case = read_cases(file := write("runs.jsonl", "\n".join(map(json.dumps, rows))))
    assert case.model_dump(mode="json", exclude_defaults=True) == {
        "request": "at 3",
        "expected": ["a", "b"],
        "needs_all": True,
        "history": [{"role": "user", "content": "book a room"}, {"role": "assistant", "content": "When?"}],
        "labelled_by": "model",
        "tags": ["t"],
    }
    assert case.place.endswith("runs.jsonl:2")
    assert read_traffic(file) == ["hi", "book a room", "at 3"]


def test_a_run_may_say_that_a_person_checked_it(write):
    [case] = read_cases(write("runs.jsonl", json.dumps({"messages": [user("hi"), call("a")], "labelled_by": "person"})))
    assert case.labelled_by == "person"


@pytest.mark.parametrize(
    "content",
    [
        "Error: no such file",
        "ValueError('bad')",
        "Error executing tool a: timeout",
        "An error occurred while running the tool. Please try again.",
        "Traceback (most recent call last):",
        '{"error": {"code": 404}}',
        '{"success": false}',
        [{"type": "text", "text": '{"status": "error"}'}],
    ],
)
def test_a_failed_call_is_no_label(labels, content):
    assert labels(user("go"), call("a"), call("b"), result("b"), result("a", content)) == [("go", "b")]
    assert labels(user("go"), call("a"), result("a", content), call("a"), result("a")) == [("go", "a")]


@pytest.mark.parametrize("content", ["Error rate is 2%", "Errors: 0", '{"error": null}', '[{"error": "a row"}]', ""])
def test_a_result_that_speaks_of_errors_is_no_failure(labels, content):
    assert labels(user("go"), call("a"), result("a", content)) == [("go", "a")]


def test_notes_are_not_requests(labels):
    note = "<system-reminder>\nThe date has changed.\n</system-reminder>"
    assert labels(user(note, f"go\n{note}"), call("a"), result("a"), user(note), call("b")) == [("go", "a", "b")]
    assert labels(user("go"), says("No."), user(note), call("a")) == []
    assert labels(user("what is <system-reminder> for?"), call("a")) == [("what is <system-reminder> for?", "a")]
    assert labels(user("[Request interrupted by user]", "go"), call("a")) == [("go", "a")]


@pytest.mark.parametrize(
    "other",
    [
        user("<command-name>/review</command-name>", "Review the changes."),
        user("[Request interrupted by user]"),
        {"role": "user", "content": [{"type": "image_url", "image_url": {}}]},
    ],
)
def test_calls_after_a_message_without_a_request_label_no_earlier_one(labels, other):
    assert labels(user("go"), call("a"), result("a"), other, call("b")) == [("go", "a")]


def test_a_tool_that_calls_a_skill_gives_the_skills_name(labels):
    calls = [call("ToolSearch"), call("Skill", skill="pdf"), call("mcp__skillpick__call_skill", name="git/git_add")]
    assert labels(user("go"), *calls) == [("go", "pdf", "git/git_add")]


@pytest.mark.parametrize(
    ("row", "message"),
    [({"messages": ["hi"]}, "list of chat messages"), ({"request": {}, "response": {}}, "skillpick import")],
)
def test_a_bad_run_and_a_log_are_named(write, row, message):
    with pytest.raises(SkillpickError, match=rf"runs\.jsonl:1: .*{message}"):
        read_cases(write("runs.jsonl", json.dumps(row)))


@pytest.mark.parametrize("role", ["assistant.", " assistant", "bot"])
def test_a_run_does_not_lose_its_calls_to_an_unknown_role(tmp_path, role):
    messages = [{"role": "user", "content": "Hi"}, {"role": role, "tool_calls": [{"function": {"name": "greet"}}]}]
    (runs := tmp_path / "runs.jsonl").write_text(json.dumps({"messages": messages}))
    with pytest.raises(SkillpickError, match=f"runs.jsonl:1: there is no role '{role}'"):
        read_cases(runs)
