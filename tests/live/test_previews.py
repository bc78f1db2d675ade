"""Trying an edit before it is published, and the edits that the page makes."""

import json

import pytest

from skillpick import Router
from skillpick.eval import screening
from skillpick.live import gate, release
from tests.live.helpers import GATED, described, edit, put, status, undo
from tests.serving import CASES, LUNCH, SKILLS, eventually

NEW = {"action": "publish", "name": "order_lunch", "skill": LUNCH}
HISTORY = [{"role": "user", "content": "is it raining in Bern"}]


def preview(client, edit):
    return client.post("/v1/previews", json={"edit": edit}).raise_for_status().json()


def change(client, edit, **fields):
    return client.post("/v1/changes", json={"edit": edit, **fields})


def with_examples(client, name, **fields):
    read = client.get(f"/v1/skills/{name}").json()
    return {"action": "publish", "name": name, "skill": read["skill"], "based_on": read["etag"], **fields}


def examples(client, name):
    return client.get(f"/v1/examples/{name}").json()["examples"]


@pytest.fixture
def work(monkeypatch):
    """What has been built and gated."""
    done, gated = [], gate.gate
    monkeypatch.setattr(gate, "gate", lambda *given, **named: done.append("gate") or gated(*given, **named))
    monkeypatch.setattr(release, "Router", lambda *given: done.append("router") or Router(*given))
    return done


def test_publishing_after_a_preview_repeats_none_of_its_work(app, work):
    client = app(GATED)
    found = preview(client, NEW)
    assert (found["summary"], found["objections"], status(client)["change"]) == ("added published/order_lunch", [], 0)
    assert work == ["router", "router", "gate", "gate"]
    work.clear()
    made = change(client, NEW, previewed_on=found["previewed_on"]).json()["change"]
    assert (work, made["fixed"], made["broken"]) == ([], 0, 0)
    assert client.get("/v1/changes/1").json()["effect"] == found["effect"]
    assert change(client, {"action": "retire", "name": "order_lunch"}, previewed_on=0).status_code == 409


def test_a_preview_is_no_pass_for_another_edit_or_other_cases(app, write):
    client, retire = app(GATED), {"action": "retire", "name": "play_music"}
    assert not preview(client, retire)["objections"]
    assert change(client, retire | {"name": "get_weather"}).json()["error"]["code"] == "gate_failed"
    write("cases.jsonl", [*CASES, {"request": "play a song by Abba", "expected": "play_music"}])
    assert change(client, retire).json()["error"]["code"] == "gate_failed"
    assert client.get("/v1/analysis").json()["cases"] == len(CASES) + 1


def test_going_back_is_previewed_but_never_held_up(app, write):
    write("skills/all.json", SKILLS[1:])
    client, back = app(GATED), {"action": "rollback", "to": 0}
    put(client, "get_weather", **SKILLS[0]).raise_for_status()
    found = preview(client, back)
    assert (found["effect"]["broken"]["total"], found["objections"]) == (8, [])
    write("cases.jsonl", "{")
    assert preview(client, back)["effect"] is None
    assert change(client, back).is_success and "get_weather" not in described(client)


def test_a_drop_that_keeps_the_floors_is_not_said_to_fail_them(app, write):
    write("skills/all.json", SKILLS[1:])
    client = app(GATED + "gate.min_accuracy = 0.1\n")
    put(client, "get_weather", **SKILLS[0]).raise_for_status()
    back = {"action": "rollback", "to": 0}
    failing = preview(client, back)["effect"]["failing"]
    change(client, back).raise_for_status()
    assert failing == [each["message"] for each in client.get("/v1/analysis").json()["checks"] if not each["passed"]]


def test_a_test_case_cannot_become_an_example_but_one_that_was_blocks_no_edit(app, write):
    write("skills/all.json", [SKILLS[0] | {"examples": [CASES[0]["request"]]}, *SKILLS[1:]])
    client, copy = app(GATED), [f"{CASES[8]['request']}, please"]
    for field in ("examples", "scenarios"):
        assert "cases.jsonl:9" in put(client, "send_email", **SKILLS[1], **{field: copy}).json()["error"]["message"]
    assert change(client, with_examples(client, "send_email", taught=copy)).status_code == 422
    assert edit(client, "get_weather", description="Tells the weather forecast.") == 1


def test_a_models_examples_stay_marked_and_follow_their_skills_history(app, cli, write):
    client = app()
    before = status(client)["revision"]
    made = change(client, with_examples(client, "book_room", taught=["a desk for two", "A desk for two!"])).json()
    assert made["change"]["summary"] == "added 1 example"
    assert [each["id"] for each in client.get("/v1/changes", params={"skill": "book_room"}).json()["changes"]] == [1, 0]
    exported = cli("recorded", "--accepted").out
    assert json.loads(exported)["labelled_by"] == "model"
    assert Router.load(examples=write("accepted.jsonl", exported)).revision == made["revision"]
    assert client.post("/v1/rollback", json={"to": 0, "skill": "book_room"}).json()["revision"] == before


def test_a_files_example_can_be_taken_out_and_stays_out(app, write):
    rows = [{"request": text, "expected": "book_room"} for text in ("a desk for two", "play jazz", "a booth")]
    write("examples.jsonl", rows[:2])
    client = app('examples = "examples.jsonl"')
    change(client, with_examples(client, "book_room", forget=[examples(client, "book_room")[1]["id"]]))
    write("examples.jsonl", rows)
    eventually(lambda: [each["place"][-1] for each in examples(client, "book_room")] == ["1", "3"])
    assert undo(client, 1).is_success and len(examples(client, "book_room")) == 3


def test_a_follow_up_is_another_request_in_each_conversation(app, write):
    write("cases.jsonl", [*CASES, {"request": "and today?", "expected": "get_weather", "history": HISTORY}])
    client = app(GATED)
    for said, expected in (("is it raining in Bern", "get_weather"), ("a room", "book_room"), ("jazz", "play_music")):
        history = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": said}]
        client.post("/v1/feedback", json={"request": "and today?", "expected": expected, "history": history})
    groups = client.get("/v1/feedback/groups").json()["groups"]
    assert [(len(each["history"]), bool(each["opinions"][0]["obstacle"])) for each in groups] == [
        (1, 0),
        (1, 0),
        (1, 1),
    ]
    assert all(client.post(f"/v1/feedback/{number}/accept").is_success for number in (2, 3))
    assert len(client.get("/v1/feedback", params={"status": "accepted"}).json()["feedback"]) == 2


def test_only_requests_pay_for_a_second_opinion(app, endpoint):
    client = app(threshold=1, second_opinion={"model": "judge", "base_url": endpoint.url})
    assert (
        client.get("/v1/skills", params={"search": "songs", "routed": True}).json()["close"][0]["name"] == "play_music"
    )
    assert len(client.get("/v1/advice/book_room").json()["neighbours"]) == 4 and not endpoint.bodies


def test_a_search_by_meaning_keeps_to_the_tokens_skills(app, monkeypatch):
    monkeypatch.setenv("OFFICE", secret := "office-secret-0123456789")
    client = app('service.tokens.office = { env = "OFFICE", only = ["office"] }')
    found = client.get("/v1/skills?search=songs&routed=true", headers={"X-Skillpick-Token": secret}).json()
    assert {each["name"] for each in found["close"]} == {"send_email", "book_room"}


def test_a_route_says_why_each_skill_is_offered(app, write):
    write("skills/all.json", [SKILLS[0] | {"dependencies": ["play_music"]}, SKILLS[1] | {"core": True}, *SKILLS[2:]])
    client = app()
    route = client.post("/v1/route", json={"request": "the weather in Oslo", "top_k": 1, "explain": True}).json()
    why = [(each["name"], each["why"], *each["needed_by"]) for each in route["offers"]]
    assert why == [("send_email", "core"), ("get_weather", "match"), ("play_music", "needed", "get_weather")]
    assert client.post("/v1/route", json={"request": ""}).json()["error"]["message"].startswith('"request" is empty')


def test_a_chat_model_that_fails_is_named(app, endpoint):
    endpoint.answer = lambda body: "I would rather not."
    client = app(chat={"model": "writer", "base_url": endpoint.url})
    answer = client.post("/v1/proposals", json={"name": "book_room", "kind": "examples"})
    assert answer.status_code == 502 and "I would rather not." in answer.json()["error"]["message"]


def test_the_verdict_of_an_edit_serves_as_the_live_one_and_is_that_of_a_fresh_gate(app, write, work):
    write("examples.jsonl", [CASES[0], {"request": "put on some jazz", "expected": "play_music"}])
    client = app(f'{GATED}examples = "examples.jsonl"')
    edit(client, "play_music", description="Plays a song, an album or a podcast.")
    work.clear()
    edit(client, "get_weather", description="Gives the weather forecast for a town.")
    kept = [client.get(f"/v1/analysis{part}").json() for part in ("", "/misses")]
    assert work == ["router", "gate"]

    screening._finders.cache_clear()
    client.post("/v1/evaluations").raise_for_status()
    assert work == ["router", "gate", "gate"]
    assert kept == [client.get(f"/v1/analysis{part}").json() for part in ("", "/misses")]


def test_a_replica_starts_on_failing_cases_and_notices_new_ones(app, write, postgres_url):
    write("cases.jsonl", [case | {"expected": "play_music"} for case in CASES])
    client = app(GATED, store=postgres_url)
    assert not client.get("/v1/analysis").json()["passed"]
    write("cases.jsonl", [])
    assert not status(client)["cases"]
    write("cases.jsonl", CASES)
    assert status(client)["cases"]
