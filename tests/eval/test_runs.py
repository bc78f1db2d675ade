import pytest

from skillpick.skills.case import read_cases
from skillpick.skills.run import ChatMessage

CITIES = "Oslo Rome Lima Cairo Delhi Quito Perth Sofia Hanoi Accra Tunis Minsk".split()  # noqa: SIM905


def run(request, *names, result="{}"):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": request}]
    for name in names:
        call = {"id": "c", "type": "function", "function": {"name": name, "arguments": "{}"}}
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": result},
        ]
    return {"messages": [*messages, {"role": "assistant", "content": "Done."}]}


@pytest.fixture
def files(write, workplace):
    """Each flight is followed by a call that nothing but recorded runs can foresee."""
    test = [run(f"Book me the flight to {city}", "book_flight", "verify_fapiao") for city in CITIES]
    train = [run(f"I want a seat on a plane, going {way}", "book_flight", "verify_fapiao") for way in ("north", "west")]
    easy = [run("I forgot my password", "reset_password")]
    return write("test.jsonl", test + easy), write("train.jsonl", train), ("-c", workplace / "skills")


def test_eval_replays_runs_and_lists_the_missed_calls(cli, files):
    test, _, skills = files
    found = cli("eval", test, *skills, "--json").json
    assert (found["runs"], found["calls"], found["call_recall"], found["run_recall"]) == (13, 25, 13 / 25, 1 / 13)
    assert 5 <= found["tools_offered"] <= 30 and found["missed_tools"] == {"verify_fapiao": 12}
    assert found["missed_calls"][0] == {
        "tool": "verify_fapiao",
        "request": "Book me the flight to Oslo",
        "place": f"{test}:1",
    }
    assert "run_recall" in (out := cli("eval", test, *skills).out) and "Calls whose tool was not offered" in out


@pytest.mark.parametrize("metric", [(), ("--metric", "call_recall")])
def test_compare_tests_runs(cli, files, metric):
    test, train, skills = files
    found = cli("compare", test, *skills, "--against-examples", train, *metric, "--json").json
    assert (found["verdict"], len(found["fixed"]), found["cases"]) == ("better", 12, 25 if metric else 13)
    assert (found["before"]["run_recall"], found["after"]["call_recall"]) == (1 / 13, 1)
    assert "tools_offered" in cli("compare", test, *skills, "--against-examples", train, *metric).out


def test_the_gate_holds_runs_to_floors_and_to_a_baseline(cli, files, tmp_path):
    test, train, skills = files
    gate, baseline = ("gate", test, *skills), tmp_path / "baseline.json"
    taught = (*gate, "--examples", train, "--floor", "call_recall=0.8")
    assert cli(*taught, "--save-baseline", baseline).code == 0
    assert cli(*taught, "--baseline", baseline).code == 0
    assert "tools_offered is" in cli(*taught, "--max-tools-offered", 3, "--json").json["reasons"][0]
    assert "No case that counts" in cli(*taught, "--floor", "top1=0.1", "--json").json["reasons"][0]
    assert "To gate runs alone" in cli(*gate, "--json").json["reasons"][0]
    worse = cli(*gate, "--baseline", baseline, "--floor", "run_recall=0.5")
    assert worse.code == 1 and "FAIL run_recall is 7.7%" in worse.out and "12 of 13 runs miss more calls" in worse.out
    assert cli(*gate, "--floor", "skill:book_flight:run_recall=0.5").code == 2


def test_learning_from_test_runs_earns_nothing(cli, write, workplace):
    easy = [run(f"I forgot my password while in {city}", "reset_password") for city in CITIES]
    hard = run("What does the canteen serve on Friday?", "get_cafeteria_menu", "verify_fapiao")
    gate = ("gate", write("test.jsonl", [*easy, hard]), "-c", workplace / "skills", "--json")
    found = cli(*gate, "--examples", write("seen.jsonl", [hard]), "--floor", "run_recall=0.76").json
    assert (found["runs"], found["runs_seen"], found["run_recall"]) == (12, 1, 1)
    assert "seen runs put back" in found["reasons"][0]
    assert "13 of the 13 runs" in cli(*gate, "--examples", gate[1], "--floor", "run_recall=0.5").json["reasons"][0]


def test_anthropics_form_gives_the_same_messages(write):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "hi"}]},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "help", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "fine"}]},
        {"role": "assistant", "content": "Done."},
    ]
    theirs, ours = read_cases(write("runs.jsonl", [{"messages": messages}, run("hi", "help", result="fine")]))
    assert list(theirs.run.messages()) == list(ours.run.messages())
    assert list(ours.run.messages())[2:4] == [ChatMessage("assistant", "", ("help",)), ChatMessage("tool", "fine")]
