import os
import select
import subprocess
import sys
from contextlib import contextmanager
from random import Random
from types import SimpleNamespace

import pytest

from skillpick import Router
from skillpick.errors import SkillpickError
from skillpick.improve.label.labels import Labels
from skillpick.improve.label.order import questions
from skillpick.improve.label.session import Session
from skillpick.skills.case import read_cases

SKILLS = [
    {"name": "get_forecast", "description": "Gives the weather expected in a city."},
    {"name": "send_email", "description": "Sends an email to a recipient."},
    {"name": "book_room", "description": "Reserves a meeting room."},
]


def labelled(file):
    return [(case.request, *case.expected) for case in read_cases(file)]


@pytest.fixture(scope="module")
def requests(workplace):
    return [case.request for case in read_cases(workplace / "cases.jsonl") if case.request.isascii()]


def test_what_many_ask_comes_first_but_not_over_and_over(router, requests):
    crowd = [f"cancel the thing on day {day}" for day in range(40)]
    asked = [question.request for question in questions(router, requests + crowd, random=False)]
    assert sorted(asked) == sorted(requests + crowd)
    assert asked[0] in crowd and len(set(asked[:20]).intersection(crowd)) <= 3


def test_a_second_language_gets_its_turn(router, requests):
    chinese = [f"{day}的会议室还有空的吗" for day in ("今天", "明天", "后天", "周一", "周二", "周三")]
    asked = questions(router, requests[:30] + chinese, random=False)
    assert sum(question.request in chinese for question in asked[:10]) == 1


@pytest.mark.parametrize("random", [False, True])
def test_a_restart_goes_on_in_the_same_order(router, requests, random, tmp_path):
    first = Session(router, questions(router, requests, random=random), Labels(tmp_path / "out.jsonl"))
    for _ in range(5):
        first.label(None)
    done = [case.request for case in read_cases(tmp_path / "out.jsonl")]
    assert questions(router, requests[::-1], done, random=random)[:20] == first.questions[5:25]


def test_repeats_examples_and_test_cases_are_not_asked():
    router = Router.load([SKILLS[0] | {"examples": ["will it rain"]}, SKILLS[1]])
    asked = questions(router, ["Will it rain?", "mail ada!", "Mail Ada", "a test"], tests=["A test."], random=False)
    assert [question.request for question in asked] == ["mail ada!"]


def test_the_file_is_right_after_every_step(router, requests, write):
    file = write("out.jsonl", '{"request": "kept", "expected": [], "note": "no line break follows"}')
    session = Session(router, questions(router, requests, random=True), Labels(file))
    dice, answers = Random(0), []
    for _ in range(100):
        request, skill = session.question.request, dice.choice(router.catalogue.skills)
        match dice.choice(["label", "none", "skip", "undo"] if answers else ["label"]):
            case "label":
                session.label(skill)
                answers.append((request, skill.name))
            case "none":
                session.label(None)
                answers.append((request,))
            case "skip":
                session.skip()
                answers.append(None)
            case "undo":
                session.undo()
                answers.pop()
        assert labelled(file) == [("kept",), *filter(None, answers)]


def test_undo_never_takes_back_the_label_of_another(tmp_path):
    mine, theirs = Labels(file := tmp_path / "out.jsonl"), Labels(file)
    mine.add("one", [])
    theirs.add("two", [])
    with pytest.raises(SkillpickError, match="changed meanwhile"):
        mine.take_back()
    assert labelled(file) == [("one",), ("two",)]


def test_search_finds_skills_by_name_and_by_meaning(router, tmp_path):
    session = Session(router, [], Labels(tmp_path / "out.jsonl"))
    assert session.search("SICK_le")[0].name == "report_sick_leave"
    assert "get_leave_balance" in [skill.name for skill in session.search("vacation days left")]


@pytest.mark.parametrize(
    ("text", "out", "complaint"),
    [
        ("mail Ada", "out.jsonl", "needs a terminal"),
        ("mail Ada", "out.csv", "Name a .jsonl file"),
        ("mail Ada", "bad.jsonl", "bad.jsonl:1"),
        ("\n", "out.jsonl", "no requests"),
    ],
)
def test_bad_input_and_piped_keys_label_nothing(cli, write, tmp_path, text, out, complaint):
    bad, skills = write("bad.jsonl", '{"request": '), write("skills.jsonl", SKILLS)
    refused = cli("label", write("requests.txt", text), "-c", skills, "--out", tmp_path / out, stdin="1")
    assert (refused.code, complaint in refused.err) == (2, True)
    assert (bad.read_text(), list(tmp_path.glob("out.*"))) == ('{"request": ', [])


class Terminal:
    def __init__(self, process, keyboard):
        self.process, self.keyboard, self.screen = process, keyboard, b""

    def shows(self, text, patience=60):
        while text.encode() not in self.screen:
            if not select.select([self.keyboard], [], [], patience)[0]:
                return False
            self.screen += os.read(self.keyboard, 4096)
        return True

    def press(self, keys, until):
        """Again and again, as a person would, because a key that comes too soon does not count."""
        self.screen = b""
        for _ in range(20):
            os.write(self.keyboard, keys.encode())
            if self.shows(until, patience=1):
                return
        pytest.fail(f"no {until!r} in {self.screen!r}")


@pytest.fixture
def terminal(write, tmp_path):
    pty = pytest.importorskip("pty")
    write("skills.jsonl", SKILLS)
    write("requests.txt", "will it rain\nwrite to \x1b[2JAda\n")

    @contextmanager
    def start():
        keyboard, line = pty.openpty()
        command = [sys.executable, "-m", "skillpick", "label", "requests.txt", "-c", "skills.jsonl"]
        with subprocess.Popen(command, cwd=tmp_path, stdin=line, stdout=line, stderr=line) as process:
            try:
                yield Terminal(process, keyboard)
            finally:
                process.kill()
                os.close(keyboard)
                os.close(line)

    return start


def test_labels_in_a_real_terminal_outlive_a_kill(terminal, tmp_path):
    with terminal() as first:
        os.write(first.keyboard, b"1\n1\n1\n")  # Typed ahead, as by a script.
        assert first.shows("q quit")
        assert b"\x1b[2J" not in first.screen
        first.press("n", until="[2/2]")
        first.press("u", until="[1/2]")
        assert labelled(tmp_path / "cases.jsonl") == []
        first.press("/", until="search: ")
        first.press("room\n", until="1  book_room")
        first.press("1", until="[2/2]")
    with terminal() as second:
        assert second.shows("[1/1]") and second.shows("q quit")
        assert b"\x1b[2J" not in second.screen
        second.press("n", until="the last one")
        second.press("q", until="Added 1 to cases.jsonl")
        assert second.process.wait() == 0
    cases = read_cases(tmp_path / "cases.jsonl")
    assert [(case.expected, case.labelled_by) for case in cases] == [(("book_room",), "person"), ((), "person")]
    assert {case.request for case in cases} == {"will it rain", "write to \x1b[2JAda"}


@pytest.mark.parametrize(
    ("options", "at_random"), [([], True), (["--out", "tests.jsonl"], True), (["--out", "examples.jsonl"], False)]
)
def test_test_cases_are_asked_at_random(cli, four_skills, write, monkeypatch, options, at_random):
    monkeypatch.chdir(four_skills.parent)
    write("skillpick.toml", 'sources = "skills.json"\ncases = "tests.jsonl"')
    terminal, orders = SimpleNamespace(isatty=lambda: True), []
    monkeypatch.setattr("skillpick.cli.label.sys", SimpleNamespace(stdin=terminal, stdout=terminal))
    monkeypatch.setattr("skillpick.improve.label.order.questions", lambda *_, random: orders.append(random) or [])
    assert (cli("label", write("requests.txt", "will it rain"), *options).code, orders) == (0, [at_random])
