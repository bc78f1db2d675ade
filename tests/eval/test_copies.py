import sys
from collections import defaultdict
from dataclasses import replace
from random import Random

import pytest

from skillpick import Router
from skillpick.eval.baseline import Baseline
from skillpick.eval.copies import Originals, _common_subsequence
from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.eval.gate import gate
from skillpick.eval.screening import screen
from skillpick.settings import Gate
from skillpick.skills.case import Case, read_cases

ENGLISH, CHINESE = "book the large meeting room for Friday", "帮我订一间周五的大会议室"


def originals(*requests):
    return Originals(Case(request=request, expected=()) for request in requests)


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        (ENGLISH, f"{ENGLISH} please"),
        (ENGLISH, f"Hello! I have had a long day, and there is one more thing that I need: {ENGLISH}. Thanks so much"),
        (ENGLISH, "book the large meeting room for Firday"),
        (ENGLISH, "book the large room for Friday"),
        (ENGLISH, "book a large meeting room for Friday"),
        (ENGLISH, "for Friday, book the large meeting room"),
        (ENGLISH, "hey, book the lrage meeting room for Friday, would you"),
        ("lights off", "lights off please"),
        ("👍", "👍"),
        (CHINESE, f"你好，{CHINESE}，谢谢"),
        (CHINESE, "帮我订一个周五的大会议室"),
        (CHINESE, "请订一间周五的大会议室"),
        ("关灯", "请关灯吧"),
    ],
)
def test_near_copies(original, copy):
    assert originals("what time is it", original, "订一张机票").copied_by(copy).request == original


@pytest.mark.parametrize(
    "request_",
    [
        "reserve a big conference space on Friday",
        "book the flight for Monday",
        "预定明天的会议室",
        "this is high time",
        "?",
    ],
)
def test_other_words_are_no_copy_whatever_they_mean(request_):
    assert originals(ENGLISH, CHINESE, "hi", "time", "👍").copied_by(request_) is None


def test_the_common_subsequence_is_the_longest():
    dice = Random(0)
    for _ in range(200):
        one, other = ("".join(dice.choices("abc", k=dice.randrange(12))) for _ in range(2))
        row = [0] * (len(other) + 1)
        for letter in one:
            above, row = row, [0]
            for place, theirs in enumerate(other):
                row.append(above[place] + 1 if letter == theirs else max(row[-1], above[place + 1]))
        assert _common_subsequence(one, other) == row[-1]


def test_a_copy_is_traced_to_its_own_case_among_thousands_of_one_pattern():
    index = originals(*(f"cancel order {number} for me" for number in range(3000)))
    for number in range(0, 3000, 37):
        assert index.copied_by(f"hi, cancel order {number} for me now").request == f"cancel order {number} for me"


@pytest.mark.parametrize("field", ["examples", "scenarios", "description"])
def test_cases_inside_a_skills_own_texts_are_left_out(field):
    cases = [Case(request=text, expected="book") for text in (ENGLISH, CHINESE, "is a desk free today")]
    text = f'For "{ENGLISH}" or "{CHINESE}".'
    screened = screen(cases, Router.load([{"name": "book", field: text if field == "description" else [text]}]))
    assert (screened.cases, [leak.copy for leak in screened.fitted]) == (cases[2:], [text, text])


def test_a_follow_up_is_a_copy_only_in_its_own_conversation(write):
    def turn(request, topic):
        return {"request": request, "expected": "book", "history": [{"role": "user", "content": topic}]}

    examples = write("examples.jsonl", [turn("yes do it please", "a room"), {"request": "yes do it", "expected": []}])
    cases = [Case(**turn("yes do it", topic)) for topic in ("a room", "a desk")]
    assert screen(cases, Router.load([{"name": "book"}], examples=examples)).cases == cases[1:]


@pytest.mark.parametrize(
    ("option", "disguise", "share", "passes"),
    [
        ("--examples", lambda text: f"{text} please", 1, False),
        ("--traffic", lambda text: f"ok, {text}", 1 / 5, False),
        ("--calibrate", lambda text: text[:3] + text[4:], 1 / 2, False),
        ("--examples", lambda text: f"{text} please", 1 / 20, True),
    ],
)
def test_the_gate_leaves_copies_out_and_fails_on_many(cli, workplace, write, option, disguise, share, passes):
    cases = read_cases(workplace / "cases.jsonl")[:: round(1 / share)]
    copies = write("copies.jsonl", [{"request": disguise(case.request), "expected": case.expected} for case in cases])
    arguments = (workplace / "cases.jsonl", "-c", workplace / "skills", "--allow-model-labels", "--min-accuracy", 0)
    verdict = cli("gate", *arguments, option, copies, "--json").json
    listed = verdict["left_out"]["fitted"]
    assert len(listed) >= 0.95 * len(cases) and verdict["cases"] == 408 - len(listed)
    assert all(each["copy"] == disguise(each["request"]) for each in listed)
    assert next(check["passed"] for check in verdict["checks"] if check["name"] == "unseen cases") == passes


class TestCopyingTheFailures:
    """Leaving them out would lift the accuracy of the rest."""

    @pytest.fixture(scope="class")
    @classmethod
    def cases(cls, workplace):
        return read_cases(workplace / "cases.jsonl")

    @pytest.fixture(scope="class")
    @classmethod
    def honest(cls, router, cases):
        return gate(router, cases, Gate(allow_model_labels=True)).evaluation

    def copied(self, router, results, field):
        texts = defaultdict(list)
        for result in results:
            first, *rest = result.case.request.split()
            if len(rest) > 5 and result.expected:
                texts[result.expected[0]].append(" ".join([first, "please", *rest]))
        skills = [skill.revised(**{field: (*getattr(skill, field), *texts[skill.name])}) for skill in router.catalogue]
        return Router(router.catalogue.revised(skills), router.settings)

    @pytest.mark.parametrize(("field", "count"), [("examples", 15), ("examples", 100), ("scenarios", 30)])
    def test_does_not_meet_a_floor(self, router, cases, honest, field, count):
        copier = self.copied(router, honest.failures[:count], field)
        reached = gate(copier, cases, Gate(allow_model_labels=True)).evaluation.shares["accuracy"]
        (reason,) = gate(copier, cases, Gate(allow_model_labels=True, min_accuracy=reached)).reasons
        assert "of 408), under the floor" in reason and "seen cases put back" in reason

    def test_takes_no_second_fit_unless_they_could_decide(self, router, cases, honest, monkeypatch):
        copier, fits = self.copied(router, honest.failures[:15], "examples"), []
        monkeypatch.setattr(sys.modules[gate.__module__], "without", lambda router, _: fits.append(1) or router)
        assert gate(copier, cases, Gate(allow_model_labels=True, min_accuracy=0)).screened.fitted and not fits
        gate(copier, cases, Gate(allow_model_labels=True, min_accuracy=0, max_ece=1))
        assert fits

    def test_does_not_hide_a_drop(self, router, cases, honest):
        mended = [replace(each, first=each.expected[0], decision="ask") for each in honest.failures if each.expected]
        better = Baseline.of(Evaluation(router, [each for each in honest.results if each.right] + mended))
        verdict = gate(self.copied(router, mended, "examples"), cases, Gate(allow_model_labels=True), better)
        seen = {leak.case for leak in verdict.screened.fitted}
        assert len(seen & {each.result.case for each in verdict.broken}) > 0.9 * len(seen) > 20

    def test_a_router_passes_a_baseline_that_holds_its_seen_cases(self, router, cases, honest):
        copier = self.copied(router, honest.failures[:100], "examples")
        rules, own = Gate(allow_model_labels=True, min_accuracy=0), Baseline.of(evaluate(copier, cases))
        assert gate(copier, cases, rules, own).passed
