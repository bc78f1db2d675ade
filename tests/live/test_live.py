"""The live catalogue, through the API."""

import json
import random

import pytest

from skillpick import Router
from tests.live.helpers import GATED, described, put, status
from tests.serving import CASES, LUNCH, SKILLS, eventually


def test_an_edit_to_a_file_goes_live_and_a_broken_one_does_not(app, write, caplog):
    client = app()
    write("skills/lunch.json", [{"name": "order_lunch", **LUNCH}])
    eventually(lambda: "order_lunch" in described(client))
    good = Router.load().revision

    broken = write("skills/lunch.json", '[{"name": ')
    assert "lunch.json:1" in eventually(lambda: status(client)["problems"])[0]
    assert status(client)["revision"] == good and "lunch.json:1" in caplog.text

    broken.unlink()
    eventually(lambda: "order_lunch" not in described(client))
    assert not status(client)["problems"]


def test_an_edit_that_fails_the_gate_waits_until_it_can_pass(app, write):
    client = app(GATED)
    write("skills/all.json", SKILLS[1:])
    assert "get_weather" in eventually(lambda: status(client)["problems"])[0]
    assert "get_weather" in described(client)
    write(
        "cases.jsonl",
        [case | {"request": f"{please}{case['request']}"} for case in CASES[8:] for please in ("", "please ")],
    )
    eventually(lambda: "get_weather" not in described(client))


@pytest.mark.parametrize("real", [[], CASES[8:]])
def test_the_rows_that_init_wrote_block_no_edit(app, cli, write, tmp_path, real):
    for name in ("skillpick.toml", "cases.jsonl"):
        (tmp_path / name).unlink()
    cli("init", "skills")
    write("cases.jsonl", [*map(json.loads, (tmp_path / "cases.jsonl").read_text().splitlines()), *real])
    client = app(GATED)
    write("skills/all.json", SKILLS[1:])
    eventually(lambda: "get_weather" not in described(client))
    assert status(client)["cases"] == client.post("/v1/evaluations").is_success == bool(real)
    assert "get_weather" not in cli("gate").out


@pytest.mark.parametrize("namesake", [False, True])
def test_a_models_examples_block_no_edit(app, write, caplog, namesake):
    write("examples.jsonl", [case | {"labelled_by": "model"} for case in CASES])
    client = app('examples = "examples.jsonl"')
    before = status(client)["revision"]
    write(*(("skills/more.json", SKILLS[:1]) if namesake else ("skills/all.json", SKILLS[1:])))
    eventually(lambda: status(client)["revision"] != before)
    assert "get_weather. Run skillpick teach" in caplog.text
    assert (status(client)["revision"], status(client)["problems"]) == (Router.load().revision, [])


def test_publishing_passes_the_same_gate(app):
    client = app(GATED)
    refusal = client.delete("/v1/skills/get_weather")
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (409, "gate_failed")
    assert any("accuracy" in reason for reason in refusal.json()["error"]["reasons"])
    assert sum("weather forecast for" in reason for reason in refusal.json()["error"]["reasons"]) == 8
    assert status(client)["change"] == 0

    revision = put(client, "order_lunch", **LUNCH).json()["revision"]
    evaluation = client.get("/v1/evaluations/latest").json()["evaluation"]
    assert (evaluation["revision"], evaluation["passed"], evaluation["cases"]) == (revision, True, 24)


def test_a_catalogue_under_its_floor_may_change_but_not_get_worse(app, write):
    write("cases.jsonl", CASES + [{"request": f"email note {n}", "expected": "book_room"} for n in range(9)])
    client = app(GATED)
    assert not client.post("/v1/evaluations").json()["evaluation"]["passed"]
    assert put(client, "order_lunch", **LUNCH).is_success
    assert client.delete("/v1/skills/get_weather").status_code == 409


def test_cases_can_be_sent(app):
    client = app()
    assert client.post("/v1/evaluations").status_code == 422
    cases = [CASES[0], CASES[1] | {"expected": "play_music"}]
    evaluation = client.post("/v1/evaluations", json={"cases": cases}).json()["evaluation"]
    assert evaluation["metrics"]["top1"] == 0.5 and evaluation["failures"][0]["first"] == "get_weather"


def test_concurrent_edits_conflict(app):
    client = app()
    read = client.get("/v1/skills/book_room").json()
    assert put(client, "book_room", description="Reserves a desk.").is_success
    for based_on in (read["etag"], None):
        assert client.put("/v1/skills/book_room", json={"skill": LUNCH, "based_on": based_on}).status_code == 409
    assert client.delete("/v1/skills/book_room", params={"based_on": read["etag"]}).status_code == 409
    assert described(client)["book_room"] == "Reserves a desk."


def test_a_stray_space_does_not_overwrite_a_skill(app):
    client = app()
    put(client, "order_lunch", **LUNCH)
    assert put(client, "order_lunch%20", description="Something else.").status_code == 422
    assert described(client)["order_lunch"] == LUNCH["description"]


def test_an_empty_name_means_neither_every_skill_nor_none(app, cli):
    client = app()
    put(client, "order_lunch", **LUNCH)
    assert client.post("/v1/rollback", json={"to": 0, "skill": ""}).status_code == 404
    assert cli("rollback", 0, "--skill", "").code == 2
    assert client.post("/v1/feedback", json={"request": "a pizza", "expected": ""}).status_code == 404
    assert "order_lunch" in described(client)


def test_history_says_who_when_why_and_what(app):
    client = app()
    put(client, "book_room", **SKILLS[2] | {"description": "Reserves a desk."})
    assert put(client, "book_room", **SKILLS[2] | {"description": "Reserves a desk."}).json()["change"] is None
    client.delete("/v1/skills/play_music")
    change, _ = client.get("/v1/changes", params={"skill": "book_room"}).json()["changes"]
    assert (change["author"], change["reason"], change["summary"]) == ("local", "a test", "changed skills/book_room")
    assert client.get("/v1/changes/1").json()["diffs"][0]["fields"] == [
        {"field": "description", "before": "Reserves a meeting room.", "after": "Reserves a desk."}
    ]
    assert client.get("/v1/changes", params={"skill": "play_music"}).json()["changes"][0]["id"] == 2


def test_the_later_of_a_published_edit_and_a_file_edit_wins(app, write):
    client = app()
    put(client, "book_room", description="Published.")
    put(client, "send_email", description="Published.")
    write("skills/all.json", [*SKILLS[:2], SKILLS[2] | {"description": "Edited later."}])
    eventually(lambda: described(client)["book_room"] == "Edited later.")
    assert described(client)["send_email"] == "Published."
    assert described(app()) == described(client)


def test_any_change_can_be_gone_back_to(app):
    client, chance = app(), random.Random(1)
    states = {0: (status(client)["revision"], described(client))}
    for _ in range(14):
        name = chance.choice(["book_room", "play_music", "order_lunch"])
        match chance.choice(["put", "put", "retire", "back"]):
            case "put":
                put(client, name, description=chance.choice(["Does one thing.", "Does another."]))
            case "retire":
                client.delete(f"/v1/skills/{name}")
            case "back":
                client.post("/v1/rollback", json={"to": chance.choice(list(states)), "skill": name})
        states[status(client)["change"]] = (status(client)["revision"], described(client))
    assert len(states) > 8
    for number, state in states.items():
        assert (client.post("/v1/rollback", json={"to": number}).json()["revision"], described(client)) == state


@pytest.mark.parametrize(
    ("skill", "named"),
    [
        ({"name": "other"}, "renamed"),
        ({"core": "perhaps"}, '"core"'),
        ({"descripton": "x"}, 'Did you mean "description"'),
        ({"dependencies": ["log_in"]}, "log_in"),
    ],
)
def test_a_bad_definition_changes_nothing(app, skill, named):
    client = app()
    answer = client.put("/v1/skills/order_lunch", json={"skill": skill})
    assert answer.status_code == 422 and named in answer.json()["error"]["message"]
    assert status(client)["change"] == 0


def test_a_tool_can_be_published_as_it_is(app):
    client, schema = app(), {"type": "object", "properties": {"z": {"type": "string"}, "a": {"type": "string"}}}
    put(client, "order_lunch", type="function", function={"name": "order_lunch", **LUNCH, "parameters": schema})
    stored = app().get("/v1/skills/order_lunch").json()["skill"]
    assert stored["input_schema"] == schema and list(stored["input_schema"]["properties"]) == ["z", "a"]


def test_accepted_feedback_is_learnt_and_never_a_test_case(app, cli, write):
    client, odd = app(GATED), "the usual for Friday please"

    def send(request, expected):
        return client.post("/v1/feedback", json={"request": request, "expected": expected}).json()["feedback"]["id"]

    before, number = status(client)["revision"], send(odd, "book_room")
    assert status(client)["revision"] == before
    revision = client.post(f"/v1/feedback/{number}/accept").json()["revision"]
    assert client.post("/v1/route", json={"request": odd}).json()["matches"][0]["name"] == "book_room"
    assert client.post(f"/v1/feedback/{number}/accept").json()["change"] is None
    assert client.post(f"/v1/feedback/{number}/dismiss").status_code == 409
    assert Router.load(examples=write("accepted.jsonl", cli("recorded", "--accepted").out)).revision == revision

    refused = client.post(f"/v1/feedback/{send(CASES[0]['request'].upper() + ' please?', 'get_weather')}/accept")
    assert refused.status_code == 409 and "cases.jsonl:1" in refused.text

    assert client.delete("/v1/skills/book_room").is_success
    assert client.post("/v1/rollback", json={"to": 0}).json()["revision"] == before
    assert len(client.get("/v1/feedback").json()["feedback"]) == 2


def test_recorded_requests_are_limited_and_come_back_as_traffic(app, cli, write):
    client = app(GATED + "[recording]\nenabled = true\nmax_requests = 4")
    client.post("/v1/feedback", json={"request": "an example to be", "expected": None})
    requests = ["the oldest", "an example to be", CASES[0]["request"], "play some jazz", "Play some jazz!"]
    client.post("/v1/route/batch", json={"requests": requests})
    printed = eventually(lambda: cli("recorded").out)
    assert Router.load(traffic=write("traffic.jsonl", printed)).training.traffic == ("Play some jazz!",)

    write("brief.toml", "[recording]\nmax_days = 1e-9")
    assert cli("recorded", "--settings", "brief.toml").out == ""


@pytest.mark.parametrize("recording", [True, False])
def test_a_second_opinions_sure_answer_is_feedback_once_while_recording(app, endpoint, recording):
    endpoint.answer = lambda body: '{"skill": "book_room", "confidence": 1}'
    opinion = {"model": "judge", "base_url": endpoint.url}
    client = app(threshold=1, second_opinion=opinion, recording={"enabled": recording})
    history = [{"role": "user", "content": "reserve a meeting room"}]
    for body in ({"request": "weather for our meeting"},) * 2 + ({"request": "a room at noon", "history": history},):
        assert client.post("/v1/route", json=body).json()["note"] == "The second opinion chose."
    app.stop()
    sent = [
        (each["request"], each["expected"], each["author"]) for each in app().get("/v1/feedback").json()["feedback"]
    ]
    assert sent == [("weather for our meeting", "skills/book_room", "second opinion")] * recording
