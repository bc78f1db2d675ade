import pytest

ONE, PASSES = "def it(): return 1", "from core import it\ndef test_one(): assert it() == 1"


def test_run(cli, examples, write):
    write("a.csv", "n\n1\n2\n6\n")
    done = cli("run", "csv_summary", "--args", "-", "-c", examples, "--json", stdin='{"path": "a.csv", "columns": "n"}')
    assert (done.code, done.json["status"], done.json["data"]["columns"]["n"]["mean"]) == (0, "success", 3)


def test_run_without_a_catalogue_says_how_to_name_one(cli):
    refused = cli("run", "it")
    assert (refused.code, "-c SOURCE" in refused.err, "skillpick.toml" in refused.err) == (2, True, True)


@pytest.mark.parametrize(
    ("name", "arguments", "status", "code"),
    [
        ("csv_sumary", "{}", 2, "UNKNOWN_SKILL"),
        ("csv_summary", '{"path": ', 2, "INVALID_ARGUMENTS"),
        ("csv_summary", '{"path": "absent.csv"}', 1, "FILE_NOT_FOUND"),
    ],
)
def test_run_fails_with_a_result(cli, examples, name, arguments, status, code):
    failed = cli("run", name, "--args", arguments, "-c", examples, "--json")
    assert (failed.code, failed.json["code"], code in failed.err) == (status, code, True)
    assert list(failed.json) == ["status", "code", "message", "suggestion"] and all(failed.json.values())


def test_options_that_cannot_work_run_nothing(cli, folder):
    home = folder("it", "def it(): open('ran', 'w')")
    for option in (("--timeout", "0"), ("--record", "no/such/folder.jsonl")):
        assert cli("run", "it", "-c", home, *option).code == 2
    assert not (home.parent.parent / "ran").exists()


def test_the_examples_pass_their_tests(cli, examples):
    tested = cli("test", "-c", examples, "--json")
    assert (tested.code, len(tested.json["skills"])) == (0, 5), tested.out


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        (None, "tests are missing"),
        ("x = 1", "tests are missing"),
        ("def test_wrong(): assert 0", "tests fail: test_wrong"),
        ("import pytest\ndef test_a(): pytest.skip()", "every test was skipped"),
        ("import os\ndef test_a(): os._exit(0)", "tests crashed"),
    ],
)
def test_tests_that_do_not_pass(cli, folder, tests, said):
    tested = cli("test", "-c", folder("it", ONE, tests=tests))
    assert (tested.code, said in tested.out) == (1, True), tested


def test_tests_that_hang(cli, folder):
    home = folder("it", ONE, tests="def test_a():\n    while True: pass")
    assert "did not finish within 1 s" in cli("test", "-c", home, "--timeout", "1").out


@pytest.mark.parametrize("tests", [None, "def test_wrong(): assert 0", PASSES])
def test_gate_and_publish_need_passing_tests(cli, folder, write, tests):
    home = folder("it", ONE, tests=tests, description="Gives the weather forecast.")
    write("skills/no_code/skill.yaml", "description: Plays music.")
    cases = write("cases.jsonl", [{"request": f"weather forecast for day {n}", "expected": "it"} for n in range(30)])
    gate = ("gate", cases, "-c", "skills", "--min-accuracy", "0")
    publish = ("publish", "--store", "a.db")
    for command in (gate, (*publish, "-c", "skills"), (*publish, home)):
        done = cli(*command, "--json")
        refusals = [reason.startswith("it: its tests") for reason in done.json.get("reasons", ())]
        assert (done.code, refusals) == ((0, []) if tests == PASSES else (1, [True])), done
