import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from skillpick import Router, SkillpickError
from skillpick.router.route import PROVISIONAL
from tests.serving import LUNCH, eventually

RAIN = {"request": "will it rain in Oslo tomorrow?"}


def test_it_answers_as_the_router_does(app):
    client, router = app(), Router.load()
    history = [{"role": "user", "content": [{"type": "text", "text": "I fly to Oslo"}]}]
    answer = client.post("/v1/route", json=RAIN | {"top_k": 2, "history": history, "format": "openai"})
    route = router.route(RAIN["request"], 2, history)
    assert answer.json() == route.to_dict() | {"tools": route.tools("openai"), "revision": router.revision}
    assert answer.headers["x-skillpick-revision"] == router.revision


def test_a_batch_answers_as_single_requests_do(app):
    client = app()
    asked = [RAIN, {"request": "and in Rome?", "history": [{"role": "user", "content": "weather in Oslo"}]}]
    batch = client.post("/v1/route/batch", json={"requests": [RAIN["request"], asked[1]], "top_k": 3}).json()
    singles = [client.post("/v1/route", json=each | {"top_k": 3}).json() for each in asked]
    assert [route | {"revision": batch["revision"]} for route in batch["routes"]] == singles


def test_it_says_why(app):
    first = app().post("/v1/route", json={"request": "weather in Oslo", "explain": True}).json()["reasons"][0]
    assert (first["name"], first["keywords"]) == ("get_weather", ["weather"])


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        (b"", 400, "body"),
        (b"{", 400, "JSON"),
        (b"\xff\xfe", 400, "JSON"),
        (b"[" * 100_000, 400, "limit of 200 levels"),
        (b'{"request": "\\ud83d"}', 400, "JSON"),
        (b"[]", 422, "body"),
        (b"{}", 422, '"request"'),
        (b'{"request": " "}', 422, "request is empty"),
        (b'{"request": "hi", "topk": 1}', 422, '"topk"'),
        (json.dumps({"request": "hi"} | dict.fromkeys("abcdefgh")).encode(), 422, '"a"'),
        (json.dumps({"request": "hi", "only": ["x" * 2001]}).encode(), 422, "2000"),
        (b'{"request": "hi", "top_k": 0}', 422, '"top_k"'),
        (b'{"request": "hi", "format": "x"}', 422, '"format"'),
        (b'{"request": "hi", "history": [{}]}', 422, '"history.0.role"'),
        (b'{"request": "hi", "only": ["ofice"]}', 422, 'Did you mean "office"'),
        (json.dumps({"request": "x" * 200_001}).encode(), 422, "200000"),
        (b" " * 4_000_001, 413, "4,000,000"),
        (iter([b" " * 2_100_000] * 2), 413, "4,000,000"),
    ],
    ids=lambda value: str(value)[:24] if isinstance(value, bytes) else "",
)
def test_bad_bodies_are_told_the_field_or_the_limit(app, body, status, named):
    answer = app().post("/v1/route", content=body)
    assert answer.status_code == status
    assert named in answer.json()["error"]["message"]


def test_a_body_as_curl_or_powershell_sends_it(app):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert app().post("/v1/route", content=json.dumps(RAIN).encode("utf-8-sig"), headers=form).status_code == 200


def test_another_language_gets_a_provisional_answer_until_its_index_is_built(app, monkeypatch):
    client, chinese, downloaded, prepare = app(), {"request": "明天北京的天气怎么样"}, threading.Event(), Router.prepare
    monkeypatch.setattr(Router, "prepare", lambda *given, **named: downloaded.wait(60) and prepare(*given, **named))
    first = client.post("/v1/route", json=chinese | {"explain": True}).json()
    assert (first["decision"], first["note"]) == ("ask", PROVISIONAL)
    batch = client.post("/v1/route/batch", json={"requests": [chinese, RAIN, "Flug stornieren"]}).json()
    assert [route.get("note") for route in batch["routes"]] == [PROVISIONAL, None, PROVISIONAL]
    downloaded.set()
    eventually(lambda: "note" not in client.post("/v1/route", json=chinese).json(), 300)
    client.put("/v1/skills/order_lunch", json={"skill": LUNCH}).raise_for_status()
    assert client.post("/v1/route", json=chinese).json()["matches"][0]["name"] == "get_weather"


def test_without_the_multilingual_model_every_request_is_still_answered(app, monkeypatch):
    def offline(*_, **__):
        attempts.append(1)
        raise SkillpickError("the model cannot be downloaded.")

    client, chinese, attempts = app(), {"request": "明天北京的天气怎么样"}, []
    monkeypatch.setattr(Router, "prepare", offline)
    answers = [client.post("/v1/route", json=body).json() for body in (chinese, chinese, RAIN)]
    assert [answer.get("note") for answer in answers] == [PROVISIONAL, PROVISIONAL, None]
    assert "cannot be downloaded" in client.get("/v1/status").json()["problems"][0]
    assert len(attempts) == 1


def test_slow_second_opinions_block_nothing_and_overload_is_refused(app, endpoint):
    release = threading.Event()
    endpoint.answer = lambda body: release.wait(30) and '{"skill": "get_weather", "confidence": 1}'
    opinion = {"model": "judge", "base_url": endpoint.url, "timeout": 30}
    client = app(threshold=1, second_opinion=opinion, service={"max_waiting": 1})
    with ThreadPoolExecutor(70) as pool:
        calls = [pool.submit(client.post, "/v1/route", json={"request": "weather in Oslo"}) for _ in range(70)]
        try:
            eventually(lambda: sum(call.done() for call in calls) >= 5)
            refused = [call.result() for call in calls if call.done()]
            assert {(each.status_code, each.headers["retry-after"]) for each in refused} == {(503, "1")}
            assert client.get("/healthz").status_code == 200
        finally:
            release.set()
    assert any(call.result().json().get("note") == "The second opinion chose." for call in calls)


def test_without_skills_it_is_healthy_but_not_ready(app):
    client = app(sources=())
    assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/v1/skills")] == [200, 503, 200]
    assert "Publish a skill" in client.post("/v1/route", json=RAIN).json()["error"]["message"]
    client.put("/v1/skills/order_lunch", json={"skill": LUNCH}).raise_for_status()
    assert client.get("/readyz").status_code == 200


def test_metrics_count_answers_by_pattern(app):
    client = app()
    revision = client.post("/v1/route", json=RAIN).json()["revision"]
    client.get("/v1/skills/unheard_of")
    metrics = client.get("/metrics").text
    assert 'skillpick_answers_total{path="/v1/route",status="200"} 1.0' in metrics
    assert 'skillpick_answers_total{path="/v1/skills/{name:path}",status="404"} 1.0' in metrics
    assert f'skillpick_live_info{{revision="{revision}"}}' in metrics
