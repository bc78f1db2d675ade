import json
import logging
from pathlib import Path

import pytest

from skillpick.runtime.replay import Recorded, read_recording, rerun

FORMAT_1 = Path(__file__).with_name("recording-1.jsonl")
"""As the first release wrote it. Every later one must open it."""


@pytest.fixture
def recording(cli, folder):
    folder("save", "def save(): open('saved', 'a').write('x')")
    folder(
        "double",
        "def double(n): return {'all': [n, 2 * n]}",
        read_only=True,
        inputs=[{"name": "n", "type": "integer", "required": True}],
    )
    for name, arguments in [("save", "{}"), ("double", '{"n": "0"}'), ("double", '{"n": 2}'), ("double", '{"n": 3}')]:
        assert cli("run", name, "--args", arguments, "-c", "skills", "--record", "runs.jsonl").code == 0
    return Path("runs.jsonl")


def test_replay_from_the_recording_and_against_todays_code(cli, folder, recording):
    assert recording.stat().st_mode & 0o777 == 0o600
    steps = cli("replay", recording, "--json").json["steps"]
    assert (steps[1]["arguments"], steps[2]["result"]["data"]) == ({"n": 0}, {"all": [2, 4]})
    live = ("replay", recording, "--live", "-c", "skills")
    assert "The same: 3. Skipped: 1." in cli(*live).out
    assert Path("saved").read_text() == "x"

    Path("skills/double/core.py").write_text("def double(n): return {'all': [n, 3 * n]}")
    changed = cli(*live, "--allow", "save", "--json")
    assert (changed.code, len(changed.json["steps"]), Path("saved").read_text()) == (1, 3, "xx")
    assert changed.json["first_difference"]["detail"] == "data.all[1] was 4, and is now 6."


def test_the_first_format_still_opens(cli, examples):
    recorded = Recorded(FORMAT_1)
    booking = {"title": "评审", "date": "2027年3月1日", "start": "10:00"}
    results = [recorded.run("create_meeting", booking).to_dict() for _ in range(3)]
    assert [each.get("code") for each in results] == [None, "TIME_TAKEN", "NOT_RECORDED"]
    live = cli("replay", FORMAT_1, "--live", "-c", examples, "--json")
    assert [each["outcome"] for each in live.json["steps"]] == ["skipped", "skipped", "same", "same", "same"]
    assert not Path("calendar.json").exists()


def test_a_line_that_a_crash_cut_short_costs_only_itself(cli, runner, write, examples):
    file = write("runs.jsonl", FORMAT_1.read_text("utf-8")[:-40])
    runner(examples, record=file).run("unknown")
    shown = cli("replay", file, "--json")
    assert (len(shown.json["steps"]), "runs.jsonl:5: this run was cut off" in shown.err) == (5, True)


def test_a_line_may_be_cut_anywhere(write):
    first, second, *_ = FORMAT_1.read_text("utf-8").splitlines()
    for end in range(1, len(second)):
        assert len(read_recording(Path(write("runs.jsonl", f"{second[:end]}\n{first}")))) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no run is recorded"),
        ('{"format": 2}', "later release"),
        ("\n[1]", ":2: not a recorded run"),
        ("a,b", ":1: not valid JSON"),
    ],
)
def test_files_that_are_no_recording(cli, write, text, said):
    refused = cli("replay", write("runs.jsonl", text))
    assert (refused.code, said in refused.err) == (2, True)


@pytest.mark.parametrize("record", [None, "runs.jsonl"])
def test_logs_hold_values_only_when_recording(runner, caplog, monkeypatch, record):
    caplog.set_level(logging.INFO, "skillpick")
    monkeypatch.setenv("SOME_API_KEY", "sk-123456")
    skills = runner({"name": "it", "version": "1.0"}, handlers={"it": lambda got: got}, record=record)
    assert skills.run("it", {"note": "private sk-123456"}).data == {"note": "private ***"}
    entry, leaving = (each.fields for each in caplog.records)
    assert entry.items() >= {"skill": "it", "version": "1.0"}.items()
    assert (leaving["code"], leaving["duration_ms"] > 0) == ("SUCCESS", True)
    assert json.dumps([entry, leaving]).count("private ***") == (2 if record else 0)


def test_no_part_of_a_long_secret_is_quoted(runner, monkeypatch):
    monkeypatch.setenv("LONG_TOKEN", secret := "eyJhbGciOi" * 30)
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    skills = runner({"name": "postgres", "output_schema": {"type": "object"}}, handlers={"postgres": lambda _: secret})
    assert skills.run("postgres").message.endswith('must be a JSON object, not "***….')


def test_instructions_with_a_handler_are_not_taken_for_harmless(runner, tmp_path):
    sent = []
    mail = runner({"name": "mail", "body": "Be brief."}, handlers={"mail": sent.append}, record=tmp_path / "runs.jsonl")
    mail.run("mail")
    assert [each.outcome for each in rerun(read_recording(tmp_path / "runs.jsonl"), mail)] == ["skipped"]
    assert len(sent) == 1
