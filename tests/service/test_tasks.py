import json
from pathlib import Path

import pytest

from skillpick import SkillRegistry
from skillpick.runtime.tasks import Tasks
from tests.serving import ADMIN, ROUTE, bearer, eventually

RUN, LIMITED = "run-secret-0123456789", "limited-secret-0123456789"
GREET = {"description": "Greets.", "inputs": [{"name": "who", "type": "string"}]}
PLAN = {"plan": {"steps": [{"id": "a", "skill": "greet"}]}}
CODE = """
def greet(who=None):
    print(who, file=open("calls", "a"))
    return {"text": f"Hi {who}", "more": None} if who else {"status": "need_user_input", "message": "Whom?"}
"""


@pytest.fixture
def client(app, write, monkeypatch):
    write("skills/greet/skill.yaml", json.dumps(GREET))
    write("skills/greet/core.py", CODE)
    secrets = {"SKILLPICK_TOKEN": ROUTE, "SKILLPICK_ADMIN_TOKEN": ADMIN, "SKILLPICK_RUN_TOKEN": RUN, "FEW": LIMITED}
    for name, secret in secrets.items():
        monkeypatch.setenv(name, secret)
    client = app('[service.tokens.limited]\nenv = "FEW"\nrole = "run"\nonly = ["office"]')
    client.headers.update(bearer(RUN))
    return client


def ended(client, task):
    return eventually(lambda: (now := client.get(f"/v1/tasks/{task}").json())["status"] != "running" and now)


def test_a_task_runs_once_asks_and_goes_on_for_its_owner_alone(client):
    (task,) = {client.post("/v1/tasks", json=PLAN, headers={"Idempotency-Key": "k"}).json()["task"] for _ in range(2)}
    reply = {"question": ended(client, task)["question"]["id"], "action": "run", "arguments": {"who": "Ann"}}
    assert client.get(f"/v1/tasks/{task}", headers=bearer(LIMITED)).status_code == 404
    assert client.post("/v1/replies", json=reply, headers=bearer(LIMITED)).status_code == 404

    client.post("/v1/replies", json=reply).raise_for_status()
    assert ended(client, task)["data"] == {"a": {"text": "Hi Ann", "more": None}}
    assert client.post("/v1/replies", json=reply | {"action": "stop"}).status_code == 409
    assert Path("calls").read_text().split() == ["None", "Ann"]


def test_refusals(client):
    assert [client.post("/v1/tasks", json=PLAN, headers=bearer(each)).status_code for each in (ROUTE, ADMIN)] == [
        403
    ] * 2
    limited = client.post("/v1/tasks", json=PLAN, headers=bearer(LIMITED))
    assert limited.json()["error"]["message"] == 'plan: step "a": "skill": there is no skill "greet".'
    for body in ({}, {"request": "greet Ann"}, {"plan": "skillpick.toml"}, {"plan": {"steps": []}}):
        assert client.post("/v1/tasks", json=body).status_code == 422


@pytest.mark.parametrize("shared", [False, True], ids=["sqlite", "postgresql"])
def test_a_service_starts_on_the_tasks_that_were_left(client, app, request, shared):
    store = request.getfixturevalue("postgres_url") if shared else "other.db"
    with Tasks(SkillRegistry("skills"), store=store) as tasks:
        assert tasks.run(**PLAN, queue=True).status == "running"
    app(store=store)
    eventually(Path("calls").exists)


def test_a_step_gets_a_secret_that_no_answer_shows(client):
    first = {"id": "a", "skill": "greet", "arguments": {"who": ADMIN}}
    plan = {"steps": [first, {"id": "b", "skill": "greet", "inputs": {"who": "a.text"}}]}
    done = ended(client, client.post("/v1/tasks", json={"plan": plan}).json()["task"])
    assert (done["data"]["b"]["text"], Path("calls").read_text()) == ("Hi Hi ***", f"{ADMIN}\nHi {ADMIN}\n")
