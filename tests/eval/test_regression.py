"""The workplace example against its own baseline: worse releases are stopped, and better or equal ones are not."""

import re
from random import Random
from xml.etree import ElementTree

import pytest

from skillpick import Router
from skillpick.eval.baseline import Baseline
from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.eval.gate import gate
from skillpick.eval.gate.regression import Regression
from skillpick.eval.result import Result
from skillpick.settings import Gate
from skillpick.skills.case import Case, read_cases

RULES = Gate(min_accuracy=0, allow_model_labels=True)


@pytest.fixture(scope="module")
def cases(workplace):
    return read_cases(workplace / "cases.jsonl")


@pytest.fixture(scope="module")
def release(workplace):
    return lambda **changes: Router.load(settings=workplace / "skillpick.toml", **changes)


@pytest.fixture(scope="module")
def baseline(release, cases):
    return Baseline.of(gate(release(), cases).evaluation)


def failed(checks):
    return [check.name.removesuffix(" against the baseline") for check in checks if not check.passed]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"threshold": 0.78}, []),
        ({"threshold": 0.83}, []),
        ({"top_k": 10}, []),
        ({"threshold": 0.08}, ["wrong selects"]),
        ({"threshold": 0.4}, ["wrong selects"]),
        ({"threshold": 0.99}, ["right selects"]),
        ({"threshold": 1}, ["right selects"]),
        ({"top_k": 1}, ["accuracy", "recall_at_k"]),
        ({"mode": "full"}, ["skills offered"]),
    ],
    ids=str,
)
def test_settings(release, cases, baseline, changes, expected):
    assert failed(gate(release(**changes), cases, RULES, baseline).checks) == expected


def test_learning_from_examples_passes_and_forgetting_them_fails(router, release, cases, baseline):
    assert gate(release(), cases, RULES, Baseline.of(evaluate(router, cases))).passed
    assert {"accuracy", "right selects"} <= set(failed(gate(router, cases, RULES, baseline).checks))


def test_every_form_names_every_broken_case_and_wrong_selects_first(cli, workplace, baseline, write, tmp_path):
    saved = write("baseline.json", baseline.model_dump_json())
    arguments = ("gate", "--settings", workplace / "skillpick.toml", "--baseline", saved, "--threshold", 0.08, "-k", 1)
    arguments += ("--examples", workplace / "examples.jsonl")
    broken = cli(*arguments, "--json").json["broken"]
    kinds = [each["how"] for each in broken]
    wrong = kinds.count("wrong select")
    assert wrong > 30 and set(kinds[:wrong]) == {"wrong select"} and kinds[wrong:]
    assert all(each["decision"] == "select" and each["first"] not in each["expected"] for each in broken[:wrong])

    text = cli(*arguments, "--markdown", tmp_path / "gate.md", "--junit", tmp_path / "gate.xml").out
    markdown = (tmp_path / "gate.md").read_text("utf-8")
    junit = ElementTree.parse(tmp_path / "gate.xml").find(".//testcase[@name='wrong selects against the baseline']/*")
    for form in (text.partition("Cases that broke")[2], markdown.partition("</details>")[0], junit.text):
        assert re.findall(r"cases\.jsonl:\d+", form) == [each["place"].rpartition("/")[2] for each in broken]
        assert all(each["request"] in form for each in broken)


class TestTradeOffs:
    """Results that are made up, so that each count is known."""

    @pytest.fixture
    def verdict(self, router):
        def result(number, kind):
            expected = () if kind.startswith("outside") else ("send_email",)
            first = "send_email" if kind.startswith("right") else "book_room"
            case = Case(request=f"request {number}", expected=expected)
            return Result(case, expected, kind.split()[1], first, 0.5, ["send_email"], (), 1)

        def verdict(moves):
            pairs = [move.split(" > ") for move, count in moves.items() for _ in range(count)]
            before, after = ([result(number, pair[side]) for number, pair in enumerate(pairs)] for side in (0, -1))
            return failed(Regression(Baseline.of(Evaluation(router, before)), Evaluation(router, after), []).checks())

        return verdict

    def test_gains_in_scope_do_not_cover_selects_out_of_scope(self, verdict):
        moves = {"outside none > outside select": 12, "wrong select > right ask": 12, "right select": 100}
        assert verdict(moves) == ["out-of-scope selects"]

    def test_a_few_more_wrong_selects_are_the_price_of_many_more_right_ones(self, verdict):
        assert verdict({"wrong ask > wrong select": 10, "wrong ask > right select": 40}) == []
        assert verdict({"wrong ask > wrong select": 10, "wrong ask > right select": 39}) == ["wrong selects"]
        assert verdict({"wrong ask > wrong select": 10, "right ask > right select": 90}) == ["wrong selects"]

    def test_a_slight_shift_on_many_cases_passes(self, verdict):
        assert verdict({"right select": 900, "right select > right ask": 30}) == []
        assert verdict({"wrong select": 200, "wrong ask > wrong select": 10}) == []

    def test_equally_good_releases_seldom_fail(self, verdict):
        dice, kinds = Random(0), ["right select", "right ask", "wrong ask", "wrong select"]
        failures = 0
        for _ in range(60):
            moves = [" > ".join(dice.choices(kinds, [2, 3, 3, 1], k=2)) for _ in range(60)]
            failures += bool(verdict({"right select": 140} | {move: moves.count(move) for move in moves}))
        assert failures <= 3


@pytest.mark.parametrize("form", ["baseline", "eval"])
@pytest.mark.parametrize(
    ("threshold", "expected"), [(0.8, []), (0.78, []), (0.08, ["wrong selects"]), (1, ["right selects"])]
)
def test_a_baseline_of_version_0_1_0_holds_the_threshold(release, cases, form, threshold, expected):
    evaluation = evaluate(release(), cases)
    outcomes = re.sub(r"(:[01]{2})\S+", r"\1m", Baseline.of(evaluation).outcomes)
    old = Baseline(revision="old", outcomes=outcomes, **evaluation.shares if form == "eval" else {})
    assert failed(gate(release(threshold=threshold), cases, RULES, old).checks) == expected


def test_a_case_that_is_no_longer_selected_shows_its_decision(release, cases, baseline):
    broken = gate(release(threshold=1), cases, RULES, baseline).broken[0]
    assert f"and got {broken.result.first} (ask)" in str(broken)
