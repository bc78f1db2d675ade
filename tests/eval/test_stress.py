from random import Random

import pytest

from skillpick.eval.stress import DISTORTIONS
from skillpick.eval.typos import chinese_typo, english_typo
from skillpick.router.router import LONGEST_REQUEST
from skillpick.skills.case import Case

NAMES = ["book_room", "play_music"]
CASES = [
    {"request": "Please reserve a meeting room for Friday", "expected": "book_room"},
    {"request": "play some quiet jazz", "expected": "play_music"},
    {"request": "will it rain in Oslo <b>tomorrow</b>?", "expected": "get_weather"},
    {"request": "how tall is a giraffe", "expected": []},
]


def distorted(request, expected=("book_room",)):
    found = {each.name: each.of(Case(request=request, expected=expected), NAMES) for each in DISTORTIONS}
    return {name: case.request for name, case in found.items() if case}


def test_each_distortion_has_a_row_beside_the_plain_figure(cli, four_skills, write, tmp_path):
    arguments = "eval", write("cases.jsonl", CASES), "-c", four_skills
    rows = cli(*arguments, "--stress", "--json").json["stress"]
    assert list(rows) == [each.name for each in DISTORTIONS]
    assert [rows["mail"][key] for key in ("metric", "cases", "left_out", "plain")] == ["top1", 3, 1, 1]
    assert [rows["ruled_out"][key] for key in ("metric", "cases", "left_out")] == ["selected", 2, 2]
    for row in rows.values():
        failed = row["distorted"] if row["metric"] == "selected" else 1 - row["distorted"]
        assert len(row["failures"]) == round(failed * row["cases"])
    assert "stress" not in cli(*arguments, "--json").json

    printed = cli(*arguments, "--stress", "--html", tmp_path / "report.html").out
    page = (tmp_path / "report.html").read_text("utf-8").replace("<wbr>", "")
    assert all(name in printed and name in page for name in rows) and "<b>tomorrow" not in page


def test_cases_that_no_distortion_suits_are_counted(cli, four_skills, write):
    arguments = "eval", write("cases.jsonl", CASES[-1:]), "-c", four_skills, "--stress"
    rows = cli(*arguments, "--json").json["stress"].values()
    assert {(row["cases"], row["left_out"], row["distorted"]) for row in rows} == {(0, 1, None)}
    assert cli(*arguments).code == 0


@pytest.mark.parametrize(
    ("text", "action"),
    [("Could you book a {room} at 9.30, please?", "book a {room} at 9.30"), ("请帮我预订会议室。", "预订会议室")],
)
def test_distortions_repeat_and_keep_the_request_and_its_language(text, action):
    found = distorted(text)
    assert found == distorted(text) and len(found) == len(DISTORTIONS)
    assert found.pop("typo") != text and "play_music" in found["pasted_log"]
    for name, request in found.items():
        assert (action if name in ("ruled_out", "postponed") else text) in request
        assert name == "client_note" or name == "pasted_log" or request.replace(action, "").isascii() == text.isascii()


def test_a_distortion_that_makes_no_sense_is_left_out():
    assert not distorted("Забронируй переговорную на пятницу")
    assert not {"ruled_out", "postponed"} & distorted("what rooms are free?").keys()
    assert "typo" not in distorted("run book_room in Oslo")
    assert "pasted_log" not in distorted("book a room", NAMES)
    assert "mail" not in distorted("a " * (LONGEST_REQUEST // 2 - 1) + "ab")


def test_a_typo_is_small_and_spares_names_and_identifiers():
    for seed in range(200):
        typed = english_typo("email Harriet about book_room issues", Random(seed))
        assert typed != "email Harriet about book_room issues" and abs(len(typed) - 36) <= 1
        assert "Harriet" in typed and "book_room" in typed
        assert chinese_typo("预约房间", Random(seed)) not in ("预约房间", None)
