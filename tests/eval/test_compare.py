import subprocess

import pytest


@pytest.fixture
def holder(write):
    """An overlay that gives a skill the alias `tune_in`, and with it the requests that call that."""
    return lambda name, file=None: write(file or f"{name}.yaml", {name: {"aliases": ["tune_in"]}})


@pytest.fixture
def cases(naming, write):
    return write("cases.jsonl", naming("book_room", 12) + naming("tune_in", 8, expected="play_music"))


def test_a_catalogue_against_itself_shows_no_change(cli, four_skills, cases):
    found = cli("compare", "-c", four_skills, "--against", four_skills, cases, "--json").json
    assert found["before"] == found["after"]
    assert (found["fixed"], found["broken"], found["p_value"], found["verdict"]) == ([], [], 1, "no evidence")
    assert "No evidence" in cli("compare", "-c", four_skills, "--against", four_skills, cases).out


def test_a_rewrite_that_robs_a_neighbour(cli, four_skills, cases, holder):
    good, bad = holder("play_music"), holder("send_email")
    found = cli("compare", "-c", four_skills, "--overlay", good, "--against-overlay", bad, cases, "--json").json
    assert (found["before"]["accuracy"], found["after"]["accuracy"], found["change"]) == (1, 0.6, -0.4)
    assert (found["verdict"], found["p_value"]) == ("worse", pytest.approx(2 / 2**8))
    assert found["interval"][0] < -0.4 < found["interval"][1] < 0
    assert [(case["before"], case["after"]) for case in found["broken"]] == [("play_music", "send_email")] * 8
    assert [(row["skill"], row["by"], len(row["requests"])) for row in found["robbed"]] == [
        ("play_music", "send_email", 8)
    ]
    assert [(row["skill"], row["broken"], row["verdict"]) for row in found["by_skill"]] == [("play_music", 8, "worse")]

    done = cli("compare", "-c", four_skills, "--overlay", bad, "--against-overlay", good, cases)
    assert done.code == 0 and "Better: accuracy went from 60.0% to 100.0%" in done.out


def test_skills_are_corrected_for_many_tests(cli, four_skills, naming, write, holder):
    cases = write(
        "cases.jsonl", naming("tune_in", 6, expected="play_music") + naming("tune_in", 6, expected="book_room")
    )
    overlays = ("--overlay", holder("play_music"), "--against-overlay", holder("book_room"))
    found = cli("compare", "-c", four_skills, *overlays, cases, "--json").json
    assert [(row["p_value"], row["verdict"]) for row in found["by_skill"]] == [
        (pytest.approx(4 / 2**6), "no evidence")
    ] * 2


def test_repeats_and_examples_are_no_evidence(cli, four_skills, naming, write, holder):
    moved = naming("tune_in", 9, expected="play_music")
    after = ("--against-overlay", holder("play_music"), "--against-examples", write("examples.jsonl", moved[1:]))
    cases = write("cases.jsonl", moved * 3)
    found = cli("compare", "-c", four_skills, "--overlay", holder("send_email"), *after, cases, "--json").json
    assert (found["cases"], len(found["fixed"]), found["verdict"]) == (1, 1, "no evidence")
    assert found["left_out"] == {"duplicates": 18, "fitted": 8}


def test_a_removed_skill_breaks_its_cases_and_one_that_never_was_is_bad_input(cli, four_skills, naming, write):
    command = ("compare", "-c", four_skills, "--against", write("fewer.json", [{"name": "send_email"}]), "--json")
    done = cli(*command, write("cases.jsonl", naming("book_room", 6)), "--metric", "recall_at_k")
    assert done.json["verdict"] == "worse" and "lacks these skills" in done.err
    done = cli(*command, write("cases.jsonl", naming("book_rom")))
    assert done.code == 2 and "cases.jsonl:1" in done.err


def test_something_must_be_compared_with(cli, four_skills, cases):
    done = cli("compare", "-c", four_skills, cases)
    assert done.code == 2 and "--against" in done.err


class TestSince:
    @pytest.fixture
    def git(self, tmp_path, monkeypatch, four_skills, cases, holder, write):
        def git(*arguments):
            identity = ("-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false")
            return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout

        write("team/my skills/all.json", four_skills.read_text())
        write("team/skillpick.toml", 'sources = "my skills"\noverlay = "overlay.yaml"\ncases = "../cases.jsonl"\n')
        holder("play_music", "team/overlay.yaml")
        monkeypatch.chdir(tmp_path / "team")
        git("init", "..")
        git("add", ".")
        git("commit", "-m", "Start")
        return git

    def test_the_working_copy_against_a_revision(self, cli, git, holder):
        found = cli("compare", "--since", "HEAD", "--json").json
        assert found["before"] == found["after"]
        holder("send_email", "team/overlay.yaml")
        status = git("status", "--porcelain")
        assert len(cli("compare", "--since", "HEAD", "--json").json["broken"]) == 8
        found = cli(
            "compare", "../cases.jsonl", "-c", "my skills", "--overlay", "overlay.yaml", "--since", "HEAD", "--json"
        )
        assert len(found.json["broken"]) == 8
        assert git("status", "--porcelain") == status

    def test_the_settings_file_has_a_past_too(self, cli, git, write, holder):
        holder("send_email", "team/new.yaml")
        write("team/my skills/more.json", [{"name": "bake_bread", "description": "Bake a loaf."}])
        write("team/skillpick.toml", 'sources = "my skills"\noverlay = "new.yaml"\ncases = "../cases.jsonl"\n')
        found = cli("compare", "--since", "HEAD", "-k", 1, "--json").json
        assert len(found["broken"]) == 8 and "bake_bread" in found["changed_skills"]
        assert found["before"]["tokens_saved"] > 0.5

    @pytest.mark.parametrize("revision", ["nowhere", "--all"])
    def test_an_unknown_revision(self, cli, git, revision):
        done = cli("compare", f"--since={revision}")
        assert done.code == 2 and f'no revision "{revision}"' in done.err

    def test_outside_a_repository(self, cli, four_skills, cases, monkeypatch, tmp_path):
        monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
        done = cli("compare", "-c", four_skills, cases, "--since", "HEAD")
        assert done.code == 2 and "not in a git repository" in done.err
