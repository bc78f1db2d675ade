"""The split, the files and what the command says."""

import json
import os
import random
import shlex
from pathlib import Path

import pytest

from skillpick.router.query.identity import bare
from skillpick.skills.case import read_cases


def talk(*turns):
    """talk(("request", "tool"), ...) is a conversation in OpenAI's form."""
    messages = [{"role": "system", "content": "Be brief."}]
    for request, *tools in turns:
        messages.append({"role": "user", "content": request})
        for tool in tools:
            call = {"id": f"c{len(messages)}", "type": "function", "function": {"name": tool, "arguments": "{}"}}
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": "fine"})
        messages.append({"role": "assistant", "content": "Done."})
    return {"messages": messages}


def requests(rows):
    return {bare(row["request"]) for row in rows}


@pytest.mark.parametrize("seed", range(3))
def test_nothing_leaks_and_a_conversation_keeps_its_side_as_it_grows(imported, write, seed):
    chance = random.Random(seed)
    common = ["Yes please", "yes, please!", *(f"open {number}" for number in range(10))]
    whole = [
        talk((f"open {number}", "a"), (f"more {number}", "b", "c"), (chance.choice(common), "d"))["messages"]
        for number in range(200)
    ]
    growing = [{"messages": messages[:end]} for messages in whole for end in range(2, len(messages) + 1)]
    chance.shuffle(growing)
    early = imported(write("early.jsonl", [{"messages": messages[:3]} for messages in whole]), share=0.2)
    late = imported(write("late.jsonl", growing), "late.jsonl", share=0.2)

    assert late.report["conversations"] == len(late.runs) + len(late.test_runs) == 200
    assert 25 < len(late.test_runs) < 55
    assert requests(late.examples).isdisjoint(requests(late.cases))
    for before, after in ((early.examples, late.examples), (early.cases, late.cases)):
        assert {each[4:] for each in requests(before)} == {each[4:] for each in requests(after) if "more" in each}
    for runs, cases in (("runs", "examples"), ("test-runs", "cases")):
        dumps = [[case.model_dump() for case in read_cases(f"imported/{name}.jsonl")] for name in (runs, cases)]
        assert dumps[0] == dumps[1]


def test_a_session_whose_history_is_trimmed_stays_on_one_side(imported, write):
    turns = [(f"step {number}", "a") for number in range(30)]
    log = [talk(*turns[start : start + 2]) | {"session_id": "s"} for start in range(29)]
    result = imported(write("log.jsonl", log), share=0.5)
    assert sorted([len(requests(result.examples)), len(requests(result.cases))]) == [0, 30]


def test_a_projects_cases_stay_tests_and_its_examples_stay_examples(imported, write):
    write("tools.json", [{"name": "a", "examples": ["in the skill"]}])
    write("cases.jsonl", [{"request": "A test.", "expected": "a"}])
    write("examples.jsonl", [{"request": "an example", "expected": "a"}])
    write("skillpick.toml", 'sources = "tools.json"\ncases = "cases.jsonl"\nexamples = "examples.jsonl"')
    log = write("log.jsonl", [talk((request, "a")) for request in ("a test", "an example", "in the skill")])
    assert requests(imported(log).examples) == {"anexample", "intheskill"}
    assert requests(imported(log, share=1).cases) == {"atest"}


def test_a_catalogue_gives_its_names_and_other_calls_are_counted(imported, write):
    sources = [write(f"{name}.json", [{"name": "search"}, {"name": f"{name}_add"}]) for name in ("git", "wiki")]
    log = [talk(("stage it", "Bash", "mcp__git__git_add"), ("find it", "mcp__wiki__search"), ("again", "search"))]
    result = imported(write("log.jsonl", log), "-c", sources[0], "-c", sources[1])
    assert result.labels == [("stage it", "git_add"), ("find it", "wiki/search")]
    assert result.report["unknown_tools"] == {"Bash": 1, "search": 1}


def test_with_no_option_it_says_what_to_run_and_that_runs(cli, write, workplace, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    cases = [case for case in read_cases(workplace / "cases.jsonl") if len(case.expected) == 1]
    write("log.jsonl", [talk((case.request, *case.expected)) for case in cases])
    _, *command = shlex.split(cli("import", "log.jsonl").out.splitlines()[-1])
    command[command.index("SOURCE")] = workplace / "skills"
    by_cases = cli(*command, "--json")
    by_runs = cli("eval", "imported/test-runs.jsonl", "-c", command[3], "--examples", "imported/runs.jsonl", "--json")
    assert (command[0], by_cases.code, by_runs.code) == ("eval", 0, 0)
    assert by_cases.json["accuracy"] == by_runs.json["accuracy"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes.")
def test_the_files_are_their_owners_alone(imported, write):
    imported(write("log.jsonl", [talk((f"request {number}", "a")) for number in range(30)]), share=0.5)
    assert [path.stat().st_mode & 0o077 for path in (Path("imported"), *Path("imported").iterdir())] == [0] * 5


def test_it_never_overwrites(cli, write, tmp_path):
    own, log = write("out/cases.jsonl", "mine"), write("log.jsonl", [talk(("hello", "a"))])
    finished = cli("import", log, "--out", own.parent)
    assert (finished.code, own.read_text(), list(own.parent.iterdir())) == (2, "mine", [own])
    assert "--out" in finished.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no request that led to a tool call"),
        (json.dumps(talk(("just talking",))), "no request that led to a tool call"),
        ("PAR1\0", "Parquet"),
        ('{"request": "a", "expected": "b"}', "a case already"),
    ],
)
def test_a_log_without_labels_is_an_error_and_leaves_nothing(cli, write, tmp_path, content, message):
    finished = cli("import", write("log.jsonl", content), "--out", tmp_path / "out")
    assert (finished.code, (tmp_path / "out").exists()) == (2, False)
    assert message in finished.err
