import threading

import numpy as np
import pytest

from skillpick import Router, SkillpickError
from skillpick.eval.evaluation import evaluate
from skillpick.router.calibrate.confidence import Confidence, Features, Observation, TopMatch
from skillpick.router.calibrate.thresholds import CalibrationResults
from skillpick.router.learn.data import TrainingData
from skillpick.router.pipeline import Pipelines
from skillpick.settings import Settings
from skillpick.skills.case import Case

TWINS = [
    {"name": "cancel_meeting", "description": "Cancel a meeting. Everyone is told."},
    {"name": "cancel_order", "description": "Cancel an order."},
    {"name": "get_forecast", "description": "Get the weather forecast for a town."},
]
UNCLEAR = "cancel my orders or the meeting"


def test_the_three_decisions():
    requests = ["what is the weather forecast for Leeds?", UNCLEAR, "who painted the ceiling of that famous chapel"]
    assert [route.decision for route in Router.load(TWINS).route_many(requests)] == ["select", "ask", "none"]


def test_a_small_catalogue_does_not_turn_away_what_it_serves():
    routes = Router.load(TWINS).route_many(["will it rain", "what's the capital of Peru", "hello", "asdf qwer"])
    assert routes[0].decision != "none"
    assert routes[1].decision == "none"
    assert "select" not in {route.decision for route in routes[1:]}


def test_the_question_offers_the_alternatives_in_the_language_of_the_request():
    router = Router.load(TWINS, threshold=0.99)
    english, chinese = (router.route(request, top_k=1).question for request in (UNCLEAR, "帮我取消"))
    assert english.startswith("Do you mean ")
    assert chinese.startswith("您是想用")
    for question in (english, chinese):
        assert "cancel_meeting (cancel a meeting)" in question
        assert "cancel_order" in question
        assert "get_forecast" not in question


def test_a_risky_skill_can_need_more():
    router = Router.load(TWINS, threshold=0.5, thresholds={"cancel_order": 1})
    assert [route.decision for route in router.route_many(["cancel my order", "cancel my meeting"])] == [
        "ask",
        "select",
    ]
    with pytest.raises(SkillpickError, match=r'thresholds: .*Did you mean "cancel_order"'):
        Router.load(TWINS, thresholds={"cancel_ordr": 1})


def test_confidence_is_about_right_with_and_without_examples(router, trained, cases):
    assert evaluate(router, cases).metrics["ece"] < 0.15
    assert evaluate(trained, cases).metrics["ece"] < 0.15


def test_calibration_recovers_the_truth():
    random = np.random.default_rng(0)
    margins = random.uniform(0, 3, 4000)
    truth = 1 / (1 + np.exp(2 - margins))
    matches = [TopMatch(Features(1, margin, 0, 1, 1, 0, 0, 0, 0, 0), 0) for margin in margins]
    fitted = Confidence.shipped().calibrated(
        list(map(Observation, matches, [True] * 4000, random.random(4000) < truth))
    )
    assert [np.prod(fitted.probabilities(each)) for each in matches] == pytest.approx(truth, abs=0.04)


def test_a_calibration_file_moves_the_confidence(workplace, router, examples, cases):
    calibrated = Router.load(workplace / "skills", calibrate=workplace / "examples.jsonl")
    assert evaluate(calibrated, examples).metrics["ece"] < min(0.06, evaluate(router, examples).metrics["ece"])
    assert evaluate(calibrated, cases).rates["top1"] == evaluate(router, cases).rates["top1"]


def test_targets_are_met_on_new_cases(router, examples):
    training = TrainingData.of(router.catalogue, calibration=examples[::2])
    router = Router(router.catalogue, Settings(target_precision=0.9, target_recall=0.95), training)
    rates = evaluate(router, examples[1::2]).rates
    assert rates["select_precision"].value >= 0.88
    assert rates["coverage"].value > 0.2
    assert rates["recall_at_k"].value >= 0.93
    assert len(router.route("reset my password").offered) < len(router.route("can you sort that thing out").offered)
    assert len(router.route("reset my password", top_k=7).matches) == 7


def test_targets_hold_in_a_simulation():
    random, precise, recalls = np.random.default_rng(0), [], []
    for _ in range(200):
        confidence = random.uniform(0.5, 1, 600)
        results = CalibrationResults(confidence, random.random(600) < confidence, needed=random.random(600))
        precise.append((1 + results.select_threshold(0.85)) / 2 >= 0.85)
        recalls.append(1 - results.offer_threshold(0.98))
    assert np.mean(precise) > 0.9
    assert np.mean(recalls) == pytest.approx(0.98, abs=0.002)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"target_precision": 0.95}, "at least 52 calibration cases"),
        ({"target_recall": 0.98}, "at least 49 calibration"),
    ],
)
def test_too_few_cases_for_a_target_is_said(write, target, message):
    rows = [{"request": "cancel my order", "expected": "cancel_order"}] * 100
    with pytest.raises(SkillpickError, match=f"{message}.* there are 1 "):
        Router.load(TWINS, calibrate=write("val.jsonl", rows), **target)


@pytest.mark.parametrize("expected", [[], "cancel_order"])
def test_calibration_needs_new_cases_in_scope(write, expected):
    cases = write("val.jsonl", [{"request": "cancel my order", "expected": expected}])
    with pytest.raises(SkillpickError, match="nothing to calibrate on"):
        Router.load(TWINS, calibrate=cases, examples=cases if expected else ())


def test_a_target_out_of_reach_is_said(write):
    rows = [{"request": f"cancel order {number}", "expected": "get_forecast"} for number in range(60)]
    with pytest.raises(SkillpickError, match="no threshold reaches"):
        Router.load(TWINS, calibrate=write("val.jsonl", rows), target_precision=0.9)


@pytest.fixture
def advised(endpoint):
    return Router.load(TWINS, second_opinion={"model": "judge", "base_url": endpoint.url, "timeout": 2})


def test_a_second_opinion_settles_an_ask(advised, endpoint):
    first = Router.load(TWINS).route(UNCLEAR)
    runner_up = first.matches[1].name
    endpoint.answer = lambda body: f'Sure!\n```json\n{{"skill": "{runner_up}", "confidence": 0.9}}\n```'
    route = advised.route(UNCLEAR)
    assert (route.decision, route.question, route.matches[0].name) == ("select", None, runner_up)
    assert route.matches[0].confidence == 0.9
    assert sum(match.confidence for match in route.matches) <= 1
    assert route.offered == first.offered


def test_what_a_second_opinion_selects_is_offered(advised, endpoint):
    runner_up = Router.load(TWINS).route(UNCLEAR).matches[1].name
    endpoint.answer = lambda body: f'{{"skill": "{runner_up}", "confidence": 0.9}}'
    route = advised.route(UNCLEAR + " \ud83d", top_k=1)
    assert [route.matches[0].skill] == route.offered == [advised.catalogue[runner_up]]


def test_a_second_opinion_is_sought_only_on_ask(advised, endpoint):
    assert advised.route("what is the weather forecast for Leeds?").note is None
    assert endpoint.bodies == []


@pytest.mark.parametrize(
    ("answer", "note"),
    [
        ('{"skill": "cancel_order", "confidence": 0.6}', "unsure too"),
        ('{"skill": "drop_database", "confidence": 1}', "none of the matches"),
        ('{"skill": null, "confidence": 1}', "none of the matches"),
        ('{"skill": "cancel_order", "confidence": 90}', "how sure"),
        ("the order, I think", "did not answer with a JSON object"),
        ({"choices": []}, "not OpenAI's"),
        ((503, {"error": {"message": "overloaded"}}), "503: overloaded"),
    ],
)
def test_a_useless_second_opinion_leaves_the_first(advised, endpoint, answer, note):
    endpoint.answer = lambda body: answer
    answered = advised.route(UNCLEAR).to_dict()
    assert note in answered.pop("note")
    assert answered == Router.load(TWINS).route(UNCLEAR).to_dict()


def test_a_slow_second_opinion_is_not_waited_for(endpoint):
    done = threading.Event()
    endpoint.answer = lambda body: done.wait() and "late"
    route = Router.load(TWINS, second_opinion={"model": "judge", "base_url": endpoint.url, "timeout": 0.1}).route(
        UNCLEAR
    )
    done.set()
    assert route.decision == "ask"
    assert "did not answer within 0.1 s" in route.note


def test_examples_for_half_of_the_skills_cast_no_doubt_on_the_others(router, examples, cases):
    trained = {skill.name for skill in router.catalogue.skills[::2]}
    some = [example for example in examples if example.expected and trained.issuperset(example.expected)]
    half = Router(router.catalogue, training=TrainingData.of(router.catalogue, examples=some))
    others = [case for case in cases if case.expected and trained.isdisjoint(case.expected) and case.request.isascii()]
    firsts = [route.matches[0] for route in half.route_many(case.request for case in others)]
    right = np.mean([first.name in case.expected for first, case in zip(firsts, others, strict=True)])
    assert np.mean([first.confidence for first in firsts]) == pytest.approx(right, abs=0.1)


@pytest.mark.parametrize(
    "again", ["Cancel my order, please!", "cancel-my-order  please", "ＣＡＮＣＥＬ my order please"]
)
def test_an_example_is_no_calibration_case_however_it_is_typed(router, again):
    def cases(*requests):
        return [Case(request=request, expected=("reset_password",)) for request in requests]

    data = TrainingData.of(router.catalogue, examples=cases("cancel my order please"), calibration=cases(again, "new"))
    assert [case.request for case in data.calibration] == ["new"]


def test_a_models_examples_do_not_set_the_confidence(router, examples):
    def coefficients(labelled_by):
        marked = [case.model_copy(update={"labelled_by": labelled_by}) for case in examples[::3]]
        pipelines = Pipelines(router.catalogue, TrainingData.of(router.catalogue, examples=marked), Settings())
        return pipelines.get("english").fit.confidence.right.tolist()

    assert coefficients("model") == Confidence.shipped().right.tolist() != coefficients("person")
