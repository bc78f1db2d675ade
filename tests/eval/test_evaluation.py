import json

import pytest

from skillpick import Router
from skillpick.eval.evaluation import evaluate
from skillpick.eval.findings import findings
from skillpick.skills.case import read_cases


@pytest.fixture(scope="module")
def cases(workplace):
    return [case for case in read_cases(workplace / "cases.jsonl") if case.request.isascii()][::2]


def routes_of(router, cases, **options):
    return router.route_many([case.request for case in cases], histories=[c.history for c in cases], **options)


def served(case, route):
    offered = {skill.name for skill in route.offered}
    return offered >= set(case.expected) if case.needs_all else bool(offered & set(case.expected))


def recall(cases, routes):
    return mean([served(case, route) for case, route in zip(cases, routes, strict=True) if case.expected])


def mean(values):
    return pytest.approx(sum(values) / len(values))


def test_metrics_follow_their_definitions_on_real_routes(router, cases):
    routes = routes_of(router, cases)
    both = list(zip(cases, routes, strict=True))
    hits = [route.matches[0].name in case.expected for case, route in both]
    bins = [0.0] * 10
    for route, hit in zip(routes, hits, strict=True):
        bins[min(int(route.matches[0].confidence * 10), 9)] += route.matches[0].confidence - hit

    def right(case, route, hit):
        if not case.expected:
            return route.decision == "none"
        return served(case, route) if case.needs_all else hit and route.decision != "none"

    def tokens(tools):
        return sum(router.count_tokens(tool) for tool in tools)

    everything = tokens(router.tools("openai"))
    metrics = dict(evaluate(router, cases).metrics)
    latency = metrics.pop("latency_ms")
    assert 0 < latency["p50"] <= latency["p99"]
    assert metrics == {
        "top1": mean([hit for case, hit in zip(cases, hits, strict=True) if case.expected]),
        "recall_at_k": recall(cases, routes),
        "accuracy": mean(list(map(right, cases, routes, hits))),
        "select_precision": mean([hit for route, hit in zip(routes, hits, strict=True) if route.decision == "select"]),
        "coverage": mean([route.decision == "select" for route in routes]),
        "none_recall": mean([route.decision == "none" for case, route in both if not case.expected]),
        "ece": pytest.approx(sum(map(abs, bins)) / len(cases)),
        "tokens_saved": mean([1 - tokens(route.tools("openai")) / everything for route in routes]),
        "cases": len(cases),
    }


def test_the_tables_say_what_those_settings_would_really_do(router, cases):
    def under(**settings):
        return routes_of(Router(router.catalogue, router.settings.model_copy(update=settings)), cases, cache=True)

    found = findings(evaluate(router, cases))
    assert [row["k"] for row in found["by_k"]] == [1, 2, 3, 5, 10, 20]
    for row in found["by_k"]:
        assert row["recall_at_k"] == recall(cases, routes_of(router, cases, top_k=row["k"], cache=True))
    assert [row["mode"] for row in found["modes"]] == ["tiered", "semantic", "full"]
    for row in found["modes"]:
        assert row["recall_at_k"] == recall(cases, under(mode=row["mode"]))
    assert found["modes"][2]["tokens_saved"] == 0
    row = next(row for row in found["thresholds"] if row["threshold"] == 0.5)
    assert row["coverage"] == mean([route.decision == "select" for route in under(threshold=0.5)])


def test_a_target_recall_is_measured_as_it_routes(workplace, cases, write):
    calibration = [case.model_dump() for case in read_cases(workplace / "examples.jsonl") if case.request.isascii()]
    router = Router.load(workplace / "skills", calibrate=write("val.jsonl", calibration[::6]), target_recall=0.8)
    offered = [[skill.name for skill in route.offered] for route in routes_of(router, cases)]
    assert [result.offered for result in evaluate(router, cases).results] == offered


def test_a_second_opinion_counts_and_is_paid_for_once(router, cases, endpoint):
    def last_candidate(body):
        return json.dumps({"skill": [*json.loads(body["messages"][1]["content"])["candidates"]][-1], "confidence": 1})

    endpoint.answer = last_candidate
    alone = [router.route(case.request, 10, case.history) for case in cases[:20]]
    aided = Router.load(router.catalogue.skills, second_opinion={"model": "judge", "base_url": endpoint.url})
    evaluation = evaluate(aided, cases[:20])
    findings(evaluation)
    assert len(endpoint.bodies) == sum(route.decision == "ask" for route in alone) > 0
    expected = [route.matches[-1 if route.decision == "ask" else 0].name for route in alone]
    assert [result.first for result in evaluation.results] == expected


def test_a_repeat_after_an_edit_embeds_only_the_edit(four_skills, naming, write, embedded):
    cases = read_cases(write("cases.jsonl", naming("book_room", 20)))
    evaluate(Router.load(four_skills), cases)
    embedded.clear()
    overlay = write("overlay.yaml", f"book_room: {{description: Hold a hall in {four_skills.parent}}}")
    evaluate(Router.load(four_skills, overlay=overlay), cases)
    assert embedded
    assert all("Hold a hall" in text for text in embedded)


def test_eval_names_confusions_gaps_and_core_skills(cli, four_skills, naming, write):
    mistaken = naming("send_email", 4, expected="skills/book_room", tags=["hard"])
    cases = write("cases.jsonl", naming("get_weather", 70) + mistaken)
    found = cli("eval", "-c", four_skills, cases, "-k", 1, "--json").json
    assert found["accuracy"] == found["recall_at_k"] == 70 / 74
    assert found["none_recall"] is None
    requests = [case["request"] for case in mistaken]
    assert found["confusions"] == [{"expected": "book_room", "got": "send_email", "requests": requests}]
    assert [failure["place"] for failure in found["failures"]] == [f"{cases}:{line}" for line in range(71, 75)]
    assert [(name, row["wrong"]) for name, row in found["by_skill"].items()] == [("book_room", 4), ("get_weather", 0)]
    assert found["by_tag"]["hard"]["accuracy"] == 0
    assert found["uncovered"] == ["send_email", "play_music"]
    assert [(row["name"], row["deserved"], row["rescued"]) for row in found["core"]] == [("book_room", True, 4)]
    text = cli("eval", "-c", four_skills, cases, "-k", 1).out
    assert "94.6%" in text and "make it core" in text and requests[0] in text


@pytest.mark.parametrize(("count", "recommended"), [(58, []), (59, [0])])
def test_a_threshold_is_recommended_only_on_enough_evidence(cli, four_skills, naming, write, count, recommended):
    found = cli("eval", "-c", four_skills, write("cases.jsonl", naming("get_weather", count)), "--json").json
    assert [row["threshold"] for row in found["thresholds"] if row["recommended"]] == recommended


def test_eval_says_when_its_figures_flatter(cli, four_skills, naming, write):
    cases = write("cases.jsonl", naming("get_weather", 3) * 2)
    text = cli("eval", "-c", four_skills, "--examples", cases, cases).out
    assert "fitted on: 3" in text and "Duplicate cases: 3" in text


@pytest.mark.parametrize("command", [["eval"], ["gate"], ["compare", "--against", "skills.json"]])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"request": "a", "expected": "book_room"}\n{"request": "b"}', 'cases.jsonl:2: "expected" is missing'),
        ('{"request": "a", "expected": "book_room"}\n{"request": ', "cases.jsonl:2"),
        (json.dumps({"request": "a" * 200_001, "expected": "book_room"}), "cases.jsonl:1: the request has 200,001"),
        ("", "cases.jsonl: there are no cases in it"),
    ],
    ids=["no label", "cut short", "too long", "empty"],
)
def test_a_bad_row_stops_everything(cli, four_skills, write, monkeypatch, command, text, message):
    monkeypatch.chdir(four_skills.parent)
    done = cli(*command, "-c", four_skills, write("cases.jsonl", text), "--json")
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_an_unknown_skill_is_named_with_its_line(cli, four_skills, naming, write):
    done = cli("eval", "-c", four_skills, write("cases.jsonl", naming("book_room") + naming("book_rom")))
    assert done.code == 2
    assert 'cases.jsonl:2: there is no skill "book_rom" in the catalogue. Did you mean "book_room"?' in done.err
