import pytest

from skillpick import Router
from skillpick.eval.evaluation import evaluate
from skillpick.eval.findings.analysis import Analysis
from skillpick.eval.findings.moves import Moves
from skillpick.skills.case import read_cases

SPOILT = "reset_password"


@pytest.fixture(scope="module")
def cases(workplace):
    return [case for case in read_cases(workplace / "cases.jsonl") if case.request.isascii()]


@pytest.fixture(scope="module")
def sound(router, cases):
    return evaluate(router, cases)


@pytest.fixture(scope="module")
def spoilt(workplace, cases, tmp_path_factory):
    overlay = tmp_path_factory.mktemp("spoilt") / "overlay.yaml"
    overlay.write_text(f"{SPOILT}: {{hidden: true}}")
    return evaluate(Router.load(workplace / "skills", overlay=overlay), cases, allow_unknown=True)


def test_a_skill_that_loses_its_requests_leads_with_its_rival(four_skills, naming, write):
    mislabelled = [case | {"expected": "book_room"} for case in naming("send_email", 3)]
    history = [{"role": "user", "content": "hello"}]
    rows = [*mislabelled, *naming("book_room", 2), naming("book_room", 3)[2] | {"expected": "send_email"}]
    rows.append(naming("get_weather", 1)[0] | {"expected": [], "history": history})
    analysis = Analysis(evaluate(Router.load(four_skills), read_cases(write("cases.jsonl", rows))))

    ranked = [(each.skill, each.cases, len(each.lost), len(each.taken)) for each in analysis.skills]
    assert ranked == [("book_room", 5, 3, 1), ("send_email", 1, 1, 3), ("get_weather", 0, 0, 1)]
    assert (analysis.skills[0].loses_to, analysis.skills[2].takes_from) == ([("send_email", 3)], [(None, 1)])
    assert analysis.skills[2].taken[0].case.history[0].content == "hello"
    [(one, other, one_loses, other_loses)] = analysis.pairs
    assert (one, other, len(one_loses), len(other_loses)) == ("book_room", "send_email", 3, 1)
    assert analysis.standing("convert_currency") == ("convert_currency", 0, (), ())


def test_every_miss_is_charged_to_a_skill(sound):
    analysis = Analysis(sound)
    charged = {id(miss) for each in analysis.skills for miss in (*each.lost, *each.taken)}
    assert charged == set(map(id, sound.failures))
    for each in analysis.skills:
        assert all(each.skill not in miss.offered for miss in each.lost if miss.case.needs_all)


def test_moves_add_up_to_the_change_in_accuracy_and_mirror_each_other(sound, spoilt):
    down, up = Moves.between(sound, spoilt), Moves.between(spoilt, sound)
    assert len(down.fixed) - len(down.broken) == spoilt.rates["accuracy"].hits - sound.rates["accuracy"].hits
    assert any(SPOILT in move.after.expected for move in down.broken)
    assert {move.after.case.request for move in down.broken} == {move.after.case.request for move in up.fixed}
    assert all(move.how and move.before.right == move.after.right for move in down.weakened)
    assert Moves.between(sound, sound) == ([], [], [])
