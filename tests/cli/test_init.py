from pathlib import Path

import pytest

from skillpick.settings import SETTINGS_FILE, Settings

SOURCE = "our 'tools' [新].jsonl"


@pytest.fixture(autouse=True)
def project(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(SOURCE, [{"name": "get_forecast", "description": "Gives the weather. For a week."}, {"name": "send_email"}])


@pytest.mark.parametrize("source", [[SOURCE], ["-c", SOURCE], ["."]])
def test_a_new_project_runs_but_cannot_pass_on_its_starter_cases(cli, source):
    assert "skillpick teach" in cli("init", *source).out
    gate = Settings.load(SETTINGS_FILE).gate
    assert (gate.min_accuracy, gate.floors.recall_at_k) == (0.85, 0.95)
    assert cli("lint", "--json").json["skills"] == 2
    assert cli("eval", "--json").json["cases"] == 3
    assert (cli("gate").code, cli("gate", "--allow-model-labels").code) == (1, 1)


def test_a_teams_own_cases_are_used_in_place_of_starters(cli, write):
    write("cases.csv", "Request,Expected\nwill it rain,get_forecast\n")
    assert cli("init", SOURCE, "--json").json["written"] == ["skillpick.toml", "examples.jsonl"]
    assert cli("eval", "--json").json["cases"] == 1


def test_a_teams_own_examples_are_kept_apart_from_what_teach_writes(cli, write):
    ours = write("examples.jsonl", [{"request": "will it rain", "expected": ["get_forecast"]}]).read_text()
    assert "examples.jsonl was here already" in cli("init", ".").out
    assert Settings.load(SETTINGS_FILE).examples == (Path("taught/examples.jsonl"),)
    assert cli("teach", "--prompt", "--json").json["out"] == "taught/examples.jsonl"
    assert Path("examples.jsonl").read_text() == ours and cli("list").err.startswith("Passed over")


def test_teach_leaves_other_files_of_examples_alone(cli, write):
    cli("init", SOURCE)
    write("imported/examples.jsonl", [{"request": "will it rain", "expected": ["get_forecast"]}])
    settings = SETTINGS_FILE.read_text("utf-8").replace("examples = [", 'examples = ["imported/examples.jsonl", ')
    write("skillpick.toml", settings)
    assert cli("teach", "--prompt", "--json").json["out"] == "examples.jsonl"


def test_nothing_is_overwritten(cli, write):
    cases = write("cases.jsonl", "mine")
    assert cli("init", SOURCE, "--json").json["written"] == ["skillpick.toml", "examples.jsonl"]
    write("skillpick.toml", "ours")
    assert cli("init", SOURCE).code == 2
    assert (cases.read_text(), SETTINGS_FILE.read_text()) == ("mine", "ours")


@pytest.mark.parametrize(("source", "complaint"), [([], "name a file or folder"), (["typo"], "typo: no such file")])
def test_a_bad_source_leaves_nothing_behind(cli, source, complaint):
    refused = cli("init", *source)
    assert (refused.code, complaint in refused.err) == (2, True)
    assert list(Path().iterdir()) == [Path(SOURCE)]
