import json

import pytest

from tests.serving import ADMIN, ROUTE, bearer

RUN, LIMITED = "run-secret-0123456789", "limited-secret-0123456789"
TOKENS = '[service.tokens.limited]\nenv = "LIMITED"\nrole = "run"\nonly = ["office"]'
DOUBLE = {"description": "Doubles.", "version": "1.0", "inputs": [{"name": "n", "type": "integer", "required": True}]}


@pytest.fixture
def start(app, write, monkeypatch):
    write("skills/double/skill.yaml", json.dumps(DOUBLE))
    write("skills/double/core.py", "def double(n):\n    open('ran', 'w')\n    return 2 * n")

    def start(**overrides):
        secrets = {"SKILLPICK_TOKEN": ROUTE, "SKILLPICK_ADMIN_TOKEN": ADMIN, "SKILLPICK_RUN_TOKEN": RUN}
        for name, secret in (secrets | {"LIMITED": LIMITED}).items():
            monkeypatch.setenv(name, secret)
        return app(TOKENS, **overrides)

    return start


def run(client, secret, name="double", **more):
    return client.post("/v1/run", json={"name": name, "arguments": {"n": "21"}} | more, headers=bearer(secret))


def put(client, name, skill):
    based_on = client.get(f"/v1/skills/{name}", headers=bearer(ADMIN)).json().get("etag")
    return client.put(f"/v1/skills/{name}", json={"skill": skill, "based_on": based_on}, headers=bearer(ADMIN))


def test_only_a_token_for_running_runs(app, start, tmp_path):
    assert run(app(), RUN).status_code == 403
    client = start()
    assert [run(client, secret).status_code for secret in ("wrong", ROUTE, ADMIN)] == [401, 403, 403]
    assert not (tmp_path / "ran").exists()
    assert run(client, RUN, version="1").json() == {"status": "success", "data": 42, "message": "Done."}
    assert run(client, RUN, arguments="{").json()["code"] == "INVALID_ARGUMENTS"
    assert client.delete("/v1/skills/double", headers=bearer(RUN)).status_code == 403


def test_a_limited_token_learns_nothing_of_other_skills(start):
    client = start()
    there, absent = (run(client, LIMITED, name).text for name in ("double", "doubel"))
    assert there.replace("double", "doubel") == absent and "UNKNOWN_SKILL" in there
    assert run(client, LIMITED, "book_room").json()["code"] == "NOT_RUNNABLE"


@pytest.mark.parametrize("shared", [False, True], ids=["sqlite", "postgresql"])
def test_code_comes_from_the_files_and_never_from_the_store(start, request, shared):
    client = start(store=request.getfixturevalue("postgres_url") if shared else None)
    put(client, "double", DOUBLE | {"description": "Multiplies by two."}).raise_for_status()
    assert run(client, RUN).json()["data"] == 42

    put(client, "twin", DOUBLE | {"code": "skills/double", "file": "skills/double/skill.yaml"}).raise_for_status()
    assert run(client, RUN, "twin").json()["code"] == "NOT_RUNNABLE"

    refused = put(client, "double", DOUBLE | {"inputs": []})
    assert (refused.status_code, "major version" in refused.text) == (409, True)
    put(client, "double", DOUBLE | {"version": "2.0"}).raise_for_status()
    assert run(client, RUN).json()["code"] == "NOT_RUNNABLE"
