import subprocess

import pytest

SAID = {
    "get_weather": ["will it rain in Oslo", "what is the forecast for Friday"],
    "send_email": ["email the slides to Ann", "write to my colleague about the delay"],
    "book_room": ["reserve a meeting room for ten", "I need a room in the office"],
    "play_music": [f"run tune_in for the kitchen job {number}" for number in range(8)],
}


@pytest.fixture
def rows():
    return [{"request": text, "expected": name, "labelled_by": "model"} for name in SAID for text in SAID[name]]


@pytest.fixture(autouse=True)
def project(write, four_skills, rows, tmp_path, monkeypatch):
    """send_email holds the alias that the requests of play_music call."""
    write("examples.jsonl", rows)
    write("overlay.yaml", {"send_email": {"aliases": ["tune_in"]}})
    write("better.yaml", {"play_music": {"aliases": ["tune_in"]}})
    write("skillpick.toml", 'sources = "skills.json"\nexamples = "examples.jsonl"\noverlay = "overlay.yaml"\n')
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def configure(tmp_path):
    file = tmp_path / "skillpick.toml"
    return lambda line: file.write_text(f"{file.read_text()}{line}\n")


def test_eval_names_the_description_to_fix_and_who_takes_its_requests(cli, tmp_path):
    found = cli("eval", "--json").json
    assert (found["self_test"], found["estimate"], found["cases"], found["top1"]) == (True, True, 14, 6 / 14)
    (worst,) = found["descriptions_to_fix"]
    assert (worst["skill"], worst["lost"], worst["requests"]) == ("play_music", 8, 8)
    assert worst["taken_by"] == [{"skill": "send_email", "requests": SAID["play_music"]}]

    out = cli("eval", "--html", "report.html", "--csv", "results.csv").out
    for report in (out, (tmp_path / "report.html").read_text("utf-8").replace("&#39;", "'")):
        assert "Descriptions to fix" in report and "8 of 8" in report and "a model's estimate" in report
        assert "Thresholds" not in report
    assert len((tmp_path / "results.csv").read_text("utf-8").splitlines()) == 15


def test_the_largest_share_lost_comes_first_and_a_taker_is_counted(cli, write, rows, naming):
    write("examples.jsonl", rows + naming("book_room", 1, expected="send_email", labelled_by="model"))
    ranked = cli("eval", "--json").json["descriptions_to_fix"]
    assert [(row["skill"], row["lost"], row["takes"]) for row in ranked] == [("play_music", 8, 0), ("send_email", 1, 8)]


@pytest.mark.parametrize("option", ["--examples", "--traffic", "--calibrate"])
def test_the_router_learns_them_from_nowhere(cli, write, rows, option):
    def confidences(*arguments):
        return [row["confidence"] for row in cli("eval", *arguments, "--json").json["failures"]]

    copies = write("copies.jsonl", [row | {"labelled_by": None} for row in rows])
    never_taught = confidences("examples.jsonl", "-c", "skills.json", "--overlay", "overlay.yaml")
    assert len(never_taught) == 8
    assert confidences("--examples", "examples.jsonl", option, copies) == never_taught


def test_a_request_in_a_skills_own_text_is_no_evidence(cli, write):
    pasted = write("pasted.yaml", {"play_music": {"description": ". ".join(SAID["play_music"])}})
    found = cli("eval", "--overlay", pasted, "--json").json
    assert (found["cases"], found["left_out"]) == (6, 8)
    found = cli("compare", "--against-overlay", pasted, "--json").json
    assert (found["fixed"], found["left_out"]["fitted"]) == ([], 8)


@pytest.mark.parametrize("content", ["", "\n", None])
def test_an_empty_or_a_starter_file_is_no_cases(cli, write, configure, tmp_path, monkeypatch, content):
    (folder := tmp_path / "new").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir(folder)
        assert cli("init", "../skills.json").code == 0
    if content is not None:
        write("new/cases.jsonl", content)
    configure('cases = "new/cases.jsonl"')
    assert (
        cli("eval", "--json").json["cases"] == cli("compare", "--against", "skills.json", "--json").json["cases"] == 14
    )


def test_starter_rows_do_not_count_beside_real_cases(cli, write, naming):
    starters = naming("send_email", 2, labelled_by="model", tags=["starter"])
    cases = write("cases.jsonl", starters + naming("book_room", 3, labelled_by="person", tags=["starter"]))
    assert cli("eval", cases, "--json").json["cases"] == 3
    assert cli("eval", cases, "-c", "skills.json", "--json").json["cases"] == 3


def test_a_missing_file_of_cases_is_still_an_error(cli, configure):
    configure('cases = "typo.jsonl"')
    assert cli("eval").code == 2


def test_with_cases_it_is_asked_for(cli, write, configure, naming):
    write("cases.jsonl", naming("book_room", 3))
    configure('cases = "cases.jsonl"')
    found = cli("eval", "--json").json
    assert (found["self_test"], found["estimate"], found["cases"]) == (False, False, 3)
    assert "descriptions_to_fix" not in found
    assert cli("eval", "--self-test", "--json").json["cases"] == 14
    assert cli("compare", "--self-test", "--against", "skills.json", "--json").json["cases"] == 14


def test_a_persons_cases_are_never_a_self_test(cli, write, rows):
    checked = write("checked.jsonl", [row | {"labelled_by": "person"} for row in rows])
    found = cli("eval", checked, "--json").json
    assert (found["self_test"], found["fitted_on"]) == (False, 14)
    assert "a self-test needs examples" in cli("eval", checked, "--self-test").err


def test_the_examples_file_as_cases_is_a_self_test(cli, write, naming):
    assert cli("eval", "examples.jsonl", "--json").json == cli("eval", "--json").json
    done = cli("eval", write("cases.jsonl", naming("book_room", 3)), "examples.jsonl")
    assert done.code == 2 and "examples.jsonl: the router learns from these" in done.err


def test_a_written_file_that_is_not_learnt_is_an_estimate_too(cli):
    plain = ("examples.jsonl", "-c", "skills.json", "--overlay", "overlay.yaml")
    out = cli("eval", *plain).out
    assert "a model's estimate" in out and "Descriptions to fix" in out
    assert "a model's estimate" in cli("compare", *plain, "--against-overlay", "better.yaml").out


def test_compare_judges_a_rewrite(cli):
    found = cli("compare", "--against-overlay", "better.yaml", "--json").json
    assert (found["self_test"], found["estimate"], found["verdict"], len(found["fixed"])) == (True, True, "better", 8)
    assert "a model's estimate" in cli("compare", "--against-overlay", "better.yaml").out


def test_a_copy_of_a_source_keeps_its_name_and_its_filters(cli, write, rows, tmp_path):
    write("examples.jsonl", [row | {"expected": f"skills/{row['expected']}"} for row in rows])
    write("skillpick.toml", 'sources = [{path = "skills.json", exclude = "book_room"}]\nexamples = "examples.jsonl"')
    copy = write("copy.json", (tmp_path / "skills.json").read_text())
    found = cli("compare", "--against", copy, "--json").json
    assert (found["cases"], found["broken"], found["fixed"]) == (12, [], [])


def test_neither_side_learns_the_requests_of_an_earlier_revision(cli, write, rows):
    for command in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m."]):
        subprocess.run(["git", *command], check=True, capture_output=True)
    write("examples.jsonl", rows[1:])
    found = cli("compare", "--since", "HEAD", "--json").json
    assert found["cases"] == 13 and found["before"] == found["after"]


def test_requests_for_a_hidden_skill_are_passed_over(cli, write):
    hiding = write("hiding.yaml", {"book_room": {"hidden": True}})
    assert cli("eval", "--overlay", hiding, "--json").json["cases"] == 12
    assert len(cli("compare", "--against-overlay", hiding, "--json").json["broken"]) == 2


def test_it_never_passes_the_gate(cli, write):
    fine = ("--overlay", "better.yaml")
    found = cli("eval", *fine, "--json")
    assert found.json["accuracy"] == 1
    assert cli("gate", *fine).code == 2
    assert cli("gate", *fine, "examples.jsonl").code == 1
    assert cli("gate", *fine, "examples.jsonl", "--allow-model-labels").code == 1
    assert "not a baseline" in cli("gate", "examples.jsonl", "--baseline", write("saved.json", found.out)).err


def test_users_text_stays_text_in_the_page(cli, write, tmp_path):
    markup = "<script>alert(1)</script>"
    write("overlay.yaml", {"play_music": {"description": f"Play {markup}"}})
    write("examples.jsonl", [{"request": f"run book_room {markup}", "expected": "play_music", "labelled_by": "model"}])
    assert cli("eval", "--html", "report.html").code == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page and "Play &lt;script&gt;" in page


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["eval", "-c", "skills.json", "--self-test"], "skillpick teach"),
        (["eval", "--csv", "examples.jsonl"], "examples.jsonl"),
        (["compare", "--against-examples", "examples.jsonl"], "cannot judge --against-examples"),
    ],
)
def test_what_a_self_test_cannot_do(cli, arguments, said):
    done = cli(*arguments)
    assert done.code == 2 and said in done.err


def test_no_chat_model_is_paid(cli, configure, endpoint):
    configure(f'[second_opinion]\nmodel = "any"\nbase_url = "{endpoint.url}"')
    assert cli("eval", "--threshold", 1).code == 0
    assert "--llm needs cases" in cli("eval", "--llm", "--chat-model", "any", "--chat-url", endpoint.url).err
    assert endpoint.bodies == []
