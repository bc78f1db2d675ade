import re

import pytest
from fastapi import Request

from skillpick import SkillpickError
from tests.serving import ADMIN, LUNCH, ROUTE, bearer

OFFICE = "office-secret-0123456789"
TOKENS = """
[service.tokens]
release = {env = "RELEASE", role = "admin"}
agent = {env = "AGENT"}
office = {env = "OFFICE", only = ["office", "not_published_yet"]}
"""


@pytest.fixture
def client(app, monkeypatch):
    for name, secret in {"RELEASE": ADMIN, "AGENT": ROUTE, "OFFICE": OFFICE}.items():
        monkeypatch.setenv(name, secret)
    return app(TOKENS)


def test_every_endpoint_needs_a_token_and_every_change_an_admin(client):
    open_to_agents = {"post /v1/route", "post /v1/route/batch", "post /v1/feedback", "get /v1/status", "get /metrics"}
    open_to_agents |= {"get /v1/skills", "get /v1/skills/{name}"}
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method in methods if path not in ("/healthz", "/readyz") else ():
            url = re.sub(r"\{.*\}", "1", path)
            assert client.request(method, url).status_code == 401
            assert client.request(method, url, headers=bearer("wrong")).status_code == 401
            forbidden = client.request(method, url, headers=bearer(ROUTE)).status_code == 403
            assert forbidden == (f"{method} {path}" not in open_to_agents), path
    assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/")] == [200] * 3


def test_a_change_names_its_token(client):
    answer = client.put("/v1/skills/order_lunch", json={"skill": LUNCH}, headers={"X-Skillpick-Token": ADMIN})
    assert answer.json()["change"]["author"] == "release"


def test_a_limited_token_never_sees_another_skill(client):
    client.headers.update(bearer(OFFICE))
    rain = {"request": "weather in Oslo", "explain": True}
    assert set(client.post("/v1/route", json=rain).json()["offered"]) == {"send_email", "book_room"}
    assert client.post("/v1/route", json=rain | {"only": ["get_weather", "book_room"]}).json()["offered"] == [
        "book_room"
    ]
    for answer in (
        client.post("/v1/route", json=rain),
        client.post("/v1/route", json=rain | {"only": ["get_wether"]}),
        client.post("/v1/route/batch", json={"requests": ["weather in Oslo"], "format": "openai"}),
        client.get("/v1/skills"),
    ):
        assert answer.is_success and "get_weather" not in answer.text
    assert client.get("/v1/skills/get_weather").status_code == 404
    assert client.post("/v1/feedback", json={"request": "rain?", "expected": "get_weather"}).status_code == 404


def test_nor_among_the_dependencies_of_its_own(client):
    skill = LUNCH | {"tags": ["office"], "dependencies": ["get_weather", "book_room"]}
    client.put("/v1/skills/order_lunch", json={"skill": skill}, headers=bearer(ADMIN)).raise_for_status()
    for token, seen in ((OFFICE, ["book_room"]), (ADMIN, skill["dependencies"])):
        assert client.get("/v1/skills/order_lunch", headers=bearer(token)).json()["skill"]["dependencies"] == seen


def test_our_token_does_not_reach_an_endpoint_but_a_callers_own_key_does(client):
    @client.app.get("/echo")
    def echo(request: Request):
        return [request.headers.get(name) for name in ("authorization", "x-skillpick-token")]

    ours = {"X-Skillpick-Token": ROUTE}
    assert client.get("/echo").status_code == 401
    assert client.get("/echo", headers=ours | bearer("sk-theirs")).json() == ["Bearer sk-theirs", None]
    assert client.get("/echo", headers=ours | bearer(ADMIN)).json() == [None, None]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "skills.example", "Origin": "https://skills.example"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(app, headers, status, monkeypatch):
    monkeypatch.setenv("SKILLPICK_TOKEN", ROUTE)
    headers = headers | bearer(ROUTE)
    assert app(service={"allowed_hosts": ["skills.example"]}).get("/v1/skills", headers=headers).status_code == status


def test_it_will_not_listen_elsewhere_without_a_token(app, monkeypatch):
    with pytest.raises(SkillpickError, match="SKILLPICK_TOKEN"):
        app(service={"host": "0.0.0.0"})
    with pytest.raises(SkillpickError, match=r"reach skills\.example could"):
        app(service={"allowed_hosts": ["skills.example"]})
    monkeypatch.setenv("SKILLPICK_TOKEN", ROUTE)
    assert app(service={"host": "0.0.0.0"}).get("/v1/skills", headers=bearer(ROUTE) | {"Host": "pod"}).is_success


@pytest.mark.parametrize("secrets", [{}, {"RELEASE": "short"}, dict.fromkeys(["RELEASE", "AGENT", "OFFICE"], ADMIN)])
def test_missing_weak_or_shared_secrets_stop_it(app, monkeypatch, secrets):
    for name, secret in secrets.items():
        monkeypatch.setenv(name, secret)
    with pytest.raises(SkillpickError, match='"release"') as raised:
        app(TOKENS)
    assert ADMIN not in str(raised.value)


def test_a_bug_is_a_500_that_quotes_nothing(app):
    client = app()
    client.app.get("/bug")(lambda: int("private words"))
    answer = client.get("/bug")
    assert answer.status_code == 500 and "private" not in answer.text
    assert answer.headers["x-skillpick-request-id"] in answer.text
