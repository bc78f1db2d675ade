"""Each kind of log, and the files that it comes in."""

import csv
import gzip
import json
import random
from pathlib import Path

import pytest

from skillpick.improve.logs import records

SAMPLES = Path(__file__).parent / "samples"
TOKYO = "what time is it in Tokyo"
ASKED = [{"role": "user", "content": TOKYO}]
CALLED = {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "get_current_time"}}]}
LABEL = [(TOKYO, "get_current_time")]


def rows_of(name):
    return [json.loads(line) for line in (SAMPLES / f"{name}.jsonl").read_text().splitlines()]


def pair(request):
    return {
        "request": {"messages": [{"role": "user", "content": request}]},
        "response": {"choices": [{"message": CALLED}]},
    }


def span(events=(), **fields):
    def listed(values):
        return [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]

    logged = [{"name": name, "attributes": listed(values)} for name, values in events]
    return {"resourceSpans": [{"scopeSpans": [{"spans": [{"attributes": listed(fields), "events": logged}]}]}]}


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("*.jsonl")), ids=lambda file: file.stem)
def test_real_logs_give_the_call_that_worked_and_nothing_more(imported, write, file):
    source = write("tools.json", [{"name": "get_current_time"}, {"name": "git_add"}])
    result = imported(file, "-c", source)
    assert result.examples == [{"request": TOKYO, "expected": ["get_current_time"], "labelled_by": "model"}]
    assert (result.report["failed_calls"], result.report["unreadable"], len(result.runs)) == (1, 0, 1)
    assert not any(word in json.dumps(result.runs) for word in ("SECRET", "Be brief", "git_add"))
    if file.stem != "claude_code":
        assert imported(write("newest-first.jsonl", rows_of(file.stem)[::-1])).examples == result.examples


OTHER_FORMS = {
    "bare messages": [[*ASKED, CALLED]],
    "one message a line": [*ASKED, CALLED],
    "one item a line": [*ASKED, {"type": "function_call", "name": "get_current_time", "call_id": "c1"}],
    "a logger's own type": [{"type": "llm_call", "input": ASKED, "output": CALLED}],
    **{
        f"a logger's own {key} field": [pair(TOKYO) | {key: value}]
        for key, value in {"type": "CHAT", "attributes": {"env": "prod"}, "role": "admin", "project_id": "p"}.items()
    },
    "bodies as text": [{key: json.dumps(body) for key, body in pair(TOKYO).items()}],
    "a batch": [{key: {"body": body} for key, body in pair(TOKYO).items()}],
    "response beside messages": [{"messages": ASKED, "response": {"choices": [{"message": CALLED}]}}],
    "function_call": [{"messages": [*ASKED, {"role": "assistant", "function_call": {"name": "get_current_time"}}]}],
    "responses": [{"input": TOKYO, "output": [{"type": "function_call", "name": "get_current_time"}]}],
    "langfuse page": [{"data": [{"type": "GENERATION", "input": {"messages": ASKED}, "output": CALLED}], "meta": {}}],
    "langfuse trace": [{"trace": {}, "observations": [{"type": "GENERATION", "input": ASKED, "output": CALLED}]}],
    "langgraph state": [
        {
            "run_type": "chain",
            "inputs": {"messages": [["user", TOKYO]]},
            "outputs": {"messages": [{"type": "human", "content": TOKYO}, {"type": "ai", **CALLED, "role": None}]},
        }
    ],
    "numbered attributes": [
        span(
            **{
                "gen_ai.prompt.0.role": "user",
                "gen_ai.prompt.0.content": TOKYO,
                "gen_ai.completion.0.tool_calls.0.name": "get_current_time",
            }
        )
    ],
    "content events": [
        span(
            [
                ("gen_ai.content.prompt", {"gen_ai.prompt": json.dumps(ASKED)}),
                ("gen_ai.content.completion", {"gen_ai.completion": json.dumps([CALLED])}),
            ]
        )
    ],
    "span events": [
        span(
            [
                ("gen_ai.user.message", {"gen_ai.event.content": json.dumps({"content": TOKYO})}),
                ("gen_ai.choice", {"gen_ai.event.content": json.dumps({"index": 0, "message": CALLED})}),
            ]
        )
    ],
}


@pytest.mark.parametrize("form", OTHER_FORMS)
def test_other_forms(imported, write, form):
    result = imported(write("log.jsonl", OTHER_FORMS[form]))
    assert (result.labels, result.report["unreadable"]) == (LABEL, 0)


@pytest.mark.parametrize(
    ("call", "failure"),
    [
        (
            {"type": "GENERATION", "traceId": "t", "input": ASKED, "output": CALLED},
            {"type": "TOOL", "traceId": "t", "name": "get_current_time", "level": "ERROR"},
        ),
        (
            {"run_type": "llm", "trace_id": "t", "inputs": {"messages": ASKED}, "outputs": CALLED},
            {"run_type": "tool", "trace_id": "t", "name": "get_current_time", "error": "Timeout"},
        ),
    ],
)
def test_a_tools_span_fails_the_call_of_its_own_trace(imported, write, call, failure):
    elsewhere = json.loads(json.dumps(call).replace('"t"', '"u"').replace("Tokyo", "Lima"))
    result = imported(write("log.jsonl", [failure, call, elsewhere]))
    assert result.labels == [("what time is it in Lima", "get_current_time")]


def test_only_the_first_choice_was_taken(imported, write):
    record = pair(TOKYO)
    record["response"]["choices"].append({"message": {"role": "assistant", "function_call": {"name": "other"}}})
    assert imported(write("log.jsonl", [record])).labels == LABEL


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


SAVED = {
    "log.jsonl.gz": lambda rows: gzip.compress(lines(rows).encode()),
    "windows.jsonl": lambda rows: ("\n" + lines(rows)).replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.log": lambda rows: lines(rows).encode("utf-16"),
    "lines.json": lambda rows: lines(rows).encode(),
    "list.json": lambda rows: json.dumps(rows).encode(),
    "indented.json": lambda rows: json.dumps(rows, indent=2).encode(),
    "jq.jsonl": lambda rows: "\n".join(json.dumps(row, indent=2) for row in rows).encode(),
    "page.json": lambda rows: json.dumps({"a": 1, "data": rows, "total": 3, "meta": {"page": 1}}, indent=1).encode(),
}


@pytest.mark.parametrize("limit", [2**20, 1500])
@pytest.mark.parametrize("name", SAVED)
def test_every_way_to_save_it_reads_alike_even_when_larger_than_the_limit(imported, monkeypatch, name, limit):
    monkeypatch.setattr(records, "_LONGEST", limit)
    monkeypatch.setattr(records, "_WINDOW", 100)
    requests = [f'{TOKYO} {"é]}{" * number}"' for number in range(30)]
    Path(name).write_bytes(SAVED[name](list(map(pair, requests))))
    result = imported(name)
    assert ([label[0] for label in result.labels], result.report["unreadable_lines"]) == (requests, [])


def test_a_table_and_a_folder(imported):
    Path("logs/2026").mkdir(parents=True)
    with Path("logs/2026/export.csv").open("w", newline="") as stream:
        rows = rows_of("langfuse_chat")
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    assert imported("logs").labels == LABEL


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"messages": [{"role": "us', "not valid JSON"),
        (b"INFO started", "not valid JSON"),
        (b'{"messages": "\xff"}', "not UTF-8"),
        (b"[" * 3000, "nested too deeply"),
        (b'{"messages": 7}', "not a list"),
        (b"42", "holds no messages"),
        (b'{"level": "info"}', "holds no messages"),
        (b'{"attributes": [1]}', "unexpected form"),
        (b'{"type": "GENERATION", "input": "[{\\"role\\": \\"us"}', "cut short"),
        (b'{"a": "' + b"x" * 20_000 + b'"}', "longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("position", [0, 1])
def test_a_bad_line_is_named_and_costs_only_itself(imported, monkeypatch, line, cause, position):
    monkeypatch.setattr(records, "_LONGEST", 5000)
    log = [json.dumps(pair(request)).encode() for request in ("one", "two")]
    Path("log.jsonl").write_bytes(b"\n".join([*log[:position], line, *log[position:]]))
    result = imported("log.jsonl")
    assert (len(result.examples), result.report["unreadable"]) == (2, 1)
    assert f"log.jsonl:{position + 1}: " in result.err
    assert cause in result.err


def test_damaged_files_keep_their_other_records(imported, write):
    rows = [pair(f"request {number}") for number in range(500)]
    result = imported(write("log.json", json.dumps(rows, indent=2).replace('"request 7"', "oops")[:-50]))
    assert (len(result.examples), result.report["unreadable"]) == (498, 2)
    Path("log.jsonl.gz").write_bytes(gzip.compress(lines(rows).encode())[:-30])
    result = imported("log.jsonl.gz")
    assert len(result.examples) > 400
    assert "damaged" in result.err


def test_nan_and_half_an_emoji_cost_nothing(imported, write):
    result = imported(write("log.jsonl", lines([pair("hello \ud83d") | {"cost": float("nan")}])))
    assert result.labels == [("hello ?", "get_current_time")]


def test_a_transcripts_lost_request_lends_its_calls_to_no_other(imported, write):
    text = (SAMPLES / "claude_code.jsonl").read_text().replace('"is_error":true', '"is_error":false')
    assert len(imported(write("whole.jsonl", text.replace("\n", "\njunk\n"))).labels) == 2
    lost = write("lost.jsonl", text.replace('"stage the readme"', ""))
    assert imported(lost).labels == [(TOKYO, "mcp__time__get_current_time")]


def test_a_lost_message_lends_its_calls_to_no_other(imported, write):
    other = {"role": "assistant", "function_call": {"name": "git_add"}}
    log = f'{lines(ASKED)}junk\n{lines([CALLED])}{{"role": "user", "content": "stage the\n{lines([other])}'
    assert imported(write("log.jsonl", log)).labels == LABEL


def test_messages_of_two_sessions_may_interleave(imported, write):
    other = [{"role": "user", "content": "stage it"}, {"role": "assistant", "function_call": {"name": "git_add"}}]
    steps = zip([*ASKED, CALLED], other, strict=True)
    log = [message | {"session_id": session} for step in steps for session, message in enumerate(step, 1)]
    assert imported(write("log.jsonl", log)).labels == [*LABEL, ("stage it", "git_add")]


def test_calls_after_a_request_typed_in_mid_turn_are_no_label_for_the_first(imported, write):
    log = [
        {"type": "user", "message": ASKED[0]},
        {"type": "assistant", "message": CALLED},
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and stage the readme"}},
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "git_add"}]}},
    ]
    assert imported(write("log.jsonl", log)).labels == LABEL


def test_a_subagents_prompt_is_no_request(imported, write):
    log = [
        {"type": "user", "message": ASKED[0]},
        {"type": "user", "isSidechain": True, "message": {"role": "user", "content": "Search the repository"}},
        {"type": "assistant", "isSidechain": True, "message": {"content": [{"type": "tool_use", "name": "Grep"}]}},
        {"type": "assistant", "message": CALLED},
    ]
    assert imported(write("log.jsonl", log)).labels == LABEL


def test_no_value_in_any_field_stops_the_import(imported, write):
    chance = random.Random(0)

    def spoilt(value):
        if chance.random() < 0.03:
            return chance.choice([None, 7, True, "", "\ud83d", "[", [], [None], {}, {"type": {}}, [[{}]]])
        if isinstance(value, dict):
            return {key: spoilt(each) for key, each in value.items()}
        return list(map(spoilt, value)) if isinstance(value, list) else value

    rows = [spoilt(row) for file in sorted(SAMPLES.glob("*.jsonl")) for row in rows_of(file.stem) * 15]
    assert ("last", "get_current_time") in imported(write("log.jsonl", lines([*rows, pair("last")]))).labels
