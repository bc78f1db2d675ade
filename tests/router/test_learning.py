import numpy as np
import pytest

from skillpick import Router, SkillpickError
from skillpick.eval.evaluation import evaluate
from skillpick.index.encoders import ENGLISH, load_encoder
from skillpick.router.learn.data import TrainingData
from skillpick.router.learn.kernel_ridge import fit_ridge
from skillpick.router.learn.landmarks import clusters, landmark
from skillpick.router.learn.samples import Sample
from skillpick.router.parameters import Ridge
from skillpick.router.query.parsing import as_queries
from skillpick.skills.case import Case


def top1(router, cases):
    return evaluate(router, cases).rates["top1"].value


def with_data(router, **training):
    return Router(router.catalogue, training=TrainingData.of(router.catalogue, **training))


@pytest.fixture(scope="module")
def english(cases):
    return [case for case in cases if case.request.isascii() and case.expected]


def test_examples_raise_accuracy(router, trained, cases):
    assert top1(trained, cases) > top1(router, cases) + 0.04


def test_examples_on_a_skill_teach_what_its_description_does_not_say(tools):
    assert Router.load(tools).route("the kraken is hungry").matches[0].name != "restart_service"
    tools[6]["examples"] = ["kraken is acting up again", "give the kraken a kick"]
    router = Router.load(tools)
    assert router.route("the kraken is hungry").matches[0].name == "restart_service"
    assert router.route("will it rain tomorrow?").matches[0].name == "get_forecast"


@pytest.mark.parametrize("step", [2, 10])
def test_skills_without_examples_are_still_found(router, examples, english, step):
    some = {skill.name for skill in router.catalogue.skills[::step]}
    partly = with_data(router, examples=[case for case in examples if some.issuperset(case.expected)])
    others = [case for case in english if some.isdisjoint(case.expected)]
    assert top1(partly, others) > top1(router, others) - 0.05


@pytest.mark.parametrize("lift", [-0.3, 0.4])
def test_taught_and_untaught_skills_compete_whatever_the_scale_of_learnt_scores(
    router, examples, english, monkeypatch, lift
):
    monkeypatch.setattr(Ridge, "lift", lift)
    some = {skill.name for skill in router.catalogue.skills[::2]}
    partly = with_data(router, examples=[case for case in examples if some.issuperset(case.expected)])
    taught = [case for case in english if some.issuperset(case.expected)]
    others = [case for case in english if some.isdisjoint(case.expected)]
    assert top1(partly, taught) > top1(router, taught)
    assert top1(partly, others) > top1(router, others) - 0.05


@pytest.mark.parametrize(("count", "least", "most"), [(1, 0.0, 0.005), (5, 0.015, 0.03)])
def test_the_offset_leans_further_to_the_untaught_the_more_examples_the_others_have(tools, count, least, most):
    towns = ["Leeds", "Oslo", "Lima", "Cairo", "Perth"]
    tools[0]["examples"] = [f"will it rain in {town}?" for town in towns[:count]]
    offsets = Router.load(tools)._pipelines.get("english").fit.ranker.reranker.offsets
    assert least < offsets[1] - offsets[0] < most


def test_examples_that_expect_nothing_teach_what_is_out_of_scope(tools, write):
    mars = ["what is the weather on Mars", "forecast for Jupiter's storms", "how hot is the weather on Venus"]
    rows = [{"request": request, "expected": []} for request in mars]
    assert Router.load(tools).route("what is the weather forecast on Saturn").decision != "none"
    router = Router.load(tools, examples=write("examples.jsonl", rows))
    assert router.route("what is the weather forecast on Saturn").decision == "none"
    assert router.route("what is the weather forecast for Leeds").decision != "none"


def test_more_examples_than_landmarks_all_count(router, examples, english, monkeypatch):
    monkeypatch.setattr(Ridge, "landmarks", 300)
    few = with_data(router, examples=[case for case in examples if case.request.isascii()])
    assert top1(few, english) > top1(router, english) + 0.02


@pytest.fixture(scope="module")
def samples(examples):
    queries = as_queries(load_encoder(ENGLISH.name), [case.request for case in examples[:40]])
    return [Sample(query, (index // 5,), weight=1 + index % 3) for index, query in enumerate(queries)]


@pytest.mark.parametrize("landmarks", [8, 25, 40, 41])
def test_every_sample_shapes_one_landmark_of_its_own_skill(samples, monkeypatch, landmarks):
    monkeypatch.setattr(Ridge, "landmarks", landmarks)
    found = clusters(samples)
    assert len(found) == min(landmarks, 40)
    assert sorted(id(sample) for cluster in found for sample in cluster) == sorted(map(id, samples))
    assert all(len({sample.labels for sample in cluster}) == 1 for cluster in found)


@pytest.mark.parametrize("landmarks", [25, 40])
@pytest.mark.parametrize("size", [1, 5])
def test_the_closed_form_equals_fitting_without_the_fold(samples, monkeypatch, landmarks, size):
    monkeypatch.setattr(Ridge, "landmarks", landmarks)
    fold, rest = samples[:size], samples[size:]
    fitted, (predicted,) = fit_ridge(samples, np.full(8, 5.0), [fold])
    found, left_out = clusters(samples), set(map(id, fold))
    kept = [at for at, cluster in enumerate(found) if left_out.isdisjoint(map(id, cluster))]
    kernel = fitted.kernel.rows([sample.query for sample in samples])[:, kept]
    gram = fitted.kernel.rows([landmark(found[at]) for at in kept])[:, kept]
    weighted, targets = kernel[size:].T * [each.weight for each in rest], np.eye(8)[[each.labels[0] for each in rest]]
    weights = np.linalg.solve(weighted @ kernel[size:] + Ridge.l2 * gram, weighted @ targets)
    assert predicted[:, :8] == pytest.approx(kernel[:size] @ weights, abs=0.01)


@pytest.mark.parametrize("real", ["book_room", "track_parcel"])
def test_a_persons_examples_outweigh_a_models(small, real):
    requests = {"book_room": ["kraken alpha", "kraken beta"], "track_parcel": ["kraken gamma", "kraken delta"]}
    cases = [
        Case(request=request, expected=(name,), labelled_by=None if name == real else "model")
        for name, its in requests.items()
        for request in its
    ]
    assert with_data(small, examples=cases).route("the kraken").matches[0].name == real


def test_an_example_that_both_gave_is_the_persons(small):
    cases = [Case(request=text, expected=("book_room",), labelled_by=by) for text, by in [("A", None), ("a", "model")]]
    for order in (cases, cases[::-1]):
        assert [each.by_model for each in TrainingData.of(small.catalogue, examples=order).examples] == [False]


def test_requests_that_differ_in_punctuation_count_once(router):
    texts, name = ["What's up, Ada?", "whats up ada", "C# help", "C help"], router.catalogue.skills[0].name
    data = TrainingData.of(
        router.catalogue, examples=[Case(request=each, expected=name) for each in texts], traffic=texts
    )
    assert len(data.traffic) == sum(example.request in texts for example in data.examples) == 3


def test_order_and_repeats_of_examples_change_nothing(router, examples):
    plain, messy = (with_data(router, examples=rows) for rows in (examples[:50], examples[49::-1] * 2))
    assert plain.revision == messy.revision


def test_an_unknown_skill_in_an_example_is_placed(tools, write):
    rows = [{"request": "rain?", "expected": "get_forecast"}, {"request": "money back", "expected": "refund_ordr"}]
    with pytest.raises(SkillpickError, match=r'examples.jsonl:2: .*"refund_ordr".*Did you mean "refund_order"'):
        Router.load(tools, examples=write("examples.jsonl", rows))


def test_examples_of_a_hidden_skill_are_passed_over(tools, write):
    examples = write("examples.jsonl", [{"request": "rain?", "expected": "get_forecast"}])
    overlay = write("overlay.yaml", "get_forecast: {hidden: true}")
    assert Router.load(tools, examples=examples, overlay=overlay).training.examples == ()


def test_traffic_improves_the_router(tools):
    subjects = ["weather", "currency exchange", "meeting room", "parcel", "refund", "translation", "server", "recipe"]
    slang = ["brolly", "forex", "huddle", "courier", "chargeback", "subtitles", "kraken", "supper"]
    forms = [
        "{} please, for the {}",
        "about the {}: the {}",
        "{} and {}",
        "need the {} for {}",
        "my {} {}",
        "{} or {}?",
    ]
    traffic = [form.format(*pair) for pair in zip(subjects, slang, strict=True) for form in forms]
    plain = Router.load(tools)
    before, after = (router.route_many(slang) for router in (plain, with_data(plain, traffic=traffic)))
    assert [route.matches[0].name for route in after] == [tool["name"] for tool in tools]
    assert [route.matches[0].name for route in before] != [tool["name"] for tool in tools]


@pytest.mark.parametrize("kind", ["skewed", "repetitive", "off topic", "one line"])
def test_bad_traffic_does_no_harm(router, examples, english, kind):
    traffic = {
        "skewed": [case.request for case in examples[:60]],
        "repetitive": [f"where is expense report {number}" for number in range(500)],
        "off topic": [case.request for case in examples if not case.expected],
        "one line": ["hello"],
    }[kind]
    assert top1(with_data(router, traffic=traffic), english) >= top1(router, english) - 0.005


def test_traffic_on_top_of_examples_does_no_harm(router, trained, examples, english):
    both = with_data(router, examples=examples, traffic=[case.request for case in english[::2]])
    assert top1(both, english[1::2]) >= top1(trained, english[1::2]) - 0.02


def test_the_labels_of_traffic_are_not_read(tools, write):
    rows = write("traffic.jsonl", [{"request": "will it rain", "expected": "no_such_skill"}])
    assert (
        Router.load(tools, traffic=rows).revision == Router.load(tools, traffic=write("t.txt", "will it rain")).revision
    )
