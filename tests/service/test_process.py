"""The real command: its log, its swaps under load, its death, and its replicas."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx2

from skillpick import Router
from tests.postgres import PASSWORD
from tests.serving import ADMIN, LUNCH, SKILLS, bearer, eventually

RAIN = {"request": "will it rain on Zanzibar?"}


def test_the_log_is_json_and_holds_neither_requests_nor_tokens(serve, tmp_path):
    server = serve(SKILLPICK_ADMIN_TOKEN=ADMIN)
    server.headers.update(bearer(ADMIN))
    server.post("/v1/route", json=RAIN, headers={"X-Request-Id": "trace-7"})
    server.post("/v1/route", json={"request": [RAIN]})
    server.get("/v1/skills/Zanzibar", params={"search": "Zanzibar"})
    server.process.terminate()
    server.process.wait(30)
    (line,) = (line for line in server.lines() if line.get("request_id") == "trace-7")
    assert (line["path"], line["status"], line["caller"]) == ("/v1/route", 200, "admin")
    for file in (server.log, *tmp_path.glob("skillpick.db*")):
        assert b"Zanzibar" not in file.read_bytes() and ADMIN.encode() not in file.read_bytes()


def test_a_port_in_use_is_bad_input(team, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = cli("serve", "--port", taken.getsockname()[1])
    assert finished.code == 2 and "--port" in finished.err


def test_no_answer_waits_for_a_delayed_acknowledgement(serve):
    server = serve()
    times = sorted(server.get("/v1/skills/play_music").elapsed.total_seconds() for _ in range(40))
    assert times[10] < 0.035  # With Nagle's algorithm, all but the first few take 40 ms.


def test_a_hundred_swaps_under_load_fail_no_request_and_mix_no_revisions(serve, write):
    wordings = ["Plays a song or an album.", "Tells whether it will rain on an island."]
    expected = {}
    for number, wording in enumerate(wordings):
        write(f"{number}/skills/all.json", [*SKILLS[:-1], SKILLS[-1] | {"description": wording}])
        router = Router.load(f"{number}/skills")
        route = router.route(RAIN["request"])
        expected[router.revision] = route.to_dict() | {"tools": route.tools("openai")}
    server, stop = serve(), threading.Event()

    def ask(batch):
        seen = set()
        while not stop.is_set():
            path, body = ("/v1/route/batch", {"requests": [RAIN["request"]] * 3}) if batch else ("/v1/route", RAIN)
            response = server.post(path, json=body | {"format": "openai"}).raise_for_status()
            answer = response.json()
            seen.add(revision := answer.pop("revision"))
            assert response.headers["x-skillpick-revision"] == revision
            assert all(route == expected[revision] for route in answer.get("routes", [answer]))
        return seen

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(ask, batch) for batch in (False, False, True)]
        try:
            for swap in range(1, 101):
                etag = server.get("/v1/skills/play_music").json()["etag"]
                body = {"skill": {"description": wordings[swap % 2]}, "based_on": etag}
                assert server.put("/v1/skills/play_music", json=body).json()["change"]["id"] == swap
        finally:
            stop.set()
    assert all(client.result() == expected.keys() for client in clients)


def test_killed_during_writes_it_restarts_with_every_acknowledged_one(serve):
    server, skills, feedback = serve(), [], []

    def publish(number):
        server.put(f"/v1/skills/lunch_{number}", json={"skill": LUNCH}).raise_for_status()
        skills.append(f"lunch_{number}")

    def comment(number):
        server.post("/v1/feedback", json={"request": f"note {number}", "expected": None}).raise_for_status()
        feedback.append(f"note {number}")

    def until_killed(write):
        with suppress(httpx2.TransportError):
            for number in count():
                write(number)

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(until_killed, write) for write in (publish, comment)]
        try:
            eventually(lambda: len(skills) >= 4 and len(feedback) >= 20, 60)
        finally:
            server.process.kill()
    assert [writer.result() for writer in writers] == [None, None]

    again, kept = serve(), []
    while page := again.get("/v1/feedback", params={"before": kept[-1]["id"]} if kept else {}).json()["feedback"]:
        kept += page
    assert {each["request"] for each in kept} >= set(feedback)
    assert {each["name"] for each in again.get("/v1/skills").json()["skills"]} >= set(skills)


def test_two_replicas_share_a_catalogue_and_outlive_their_database(serve, postgres, postgres_url, write, cli):
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda _: serve("--record", SKILLPICK_STORE=postgres_url), range(2))

    def revision(server):
        return server.post("/v1/route", json=RAIN).raise_for_status().json()["revision"]

    assert revision(one) == revision(other) == Router.load().revision
    write("skills/more.json", [{"name": "only_in_a_file", "description": "Is never served."}])

    published = one.put("/v1/skills/order_lunch", json={"skill": LUNCH}).json()["revision"]
    eventually(lambda: revision(other) == published)

    postgres.stop()
    try:
        for server in (one, other):
            eventually(lambda server=server: server.get("/v1/status").json()["problems"])
            assert revision(server) == published and server.get("/readyz").is_success
            assert server.post("/v1/route", json={"request": "asked in the dark"}).is_success
        refused = other.delete("/v1/skills/order_lunch")
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    finally:
        postgres.start()

    retired = other.delete("/v1/skills/play_music").json()["revision"]
    eventually(lambda: revision(one) == retired and not one.get("/v1/status").json()["problems"])
    eventually(lambda: "asked in the dark" in cli("recorded", "--store", postgres_url).out)
    assert one.get("/v1/skills/only_in_a_file").status_code == 404
    assert PASSWORD not in one.log.read_text() + other.log.read_text() + refused.text


def test_replicas_that_edit_at_once_conflict_on_one_skill_and_agree_on_others(app, postgres_url):
    replicas = [app(store=postgres_url) for _ in range(3)]
    etag = replicas[0].get("/v1/skills/book_room").json()["etag"]

    def put(number, name, based_on=None):
        body = {"skill": {"description": f"Reserves room {number}."}, "based_on": based_on}
        return replicas[number].put(f"/v1/skills/{name}", json=body).status_code

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(put, range(3), ["book_room"] * 3, [etag] * 3)) == [200, 409, 409]
        assert list(pool.map(put, range(3), "abc")) == [200] * 3
    eventually(lambda: all(each.get("/v1/status").json()["skills"] == 8 for each in replicas))
    assert len({each.get("/readyz").json()["revision"] for each in replicas}) == 1


def test_headers_without_an_end_are_cut_off_and_a_large_body_is_not(serve):
    server = serve()
    with socket.create_connection((server.base_url.host, server.base_url.port), timeout=30) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nX-Padding: ".ljust(1_000_001, b"x"))
        assert b"limit of 1,000,000 bytes" in connection.recv(1000)
    assert server.post("/v1/route", content='{"request": "play a song"}'.ljust(3_000_000)).is_success
