"""Servers whose tools change, and servers that fail."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from skillpick.live.undo import roll_back
from tests.programs import free_port
from tests.service.gateway.helpers import HERE, OWN_TOOLS, SDK_SERVER, alive, data, reported, text, tool
from tests.serving import SKILLS, eventually

ANNOUNCE = tool("announce")
WEATHER = tool("forecast", "Gives the weather forecast.")


def problems(session):
    return " ".join(session.live.problems.values())


def test_pagination(servers, gateway, caplog):
    pages = {cursor: reported(f"pagination/page-{n}") for n, cursor in enumerate(["first", "p2", ""], 1)}
    shop = servers("shop", pages=pages)
    session = gateway()
    everything = ["book_room", "convert_currency", "get_forecast", "refund_order", "track_parcel"]
    assert sorted(session.found()) == everything

    shop.serve(pages={"first": pages["first"]})
    os.kill(shop.pids[0], signal.SIGKILL)
    eventually(lambda: not alive(shop.pids[0]))
    assert "not scripted" in eventually(
        lambda: (said := text(session.call("refund_order", {"order_id": "1"}))) and "down" in said and said
    )
    assert sorted(session.found()) == everything


def test_a_later_page_that_fails_on_a_refresh_deletes_nothing(servers, gateway, caplog):
    first = {"tools": [ANNOUNCE], "nextCursor": "more"}
    shop = servers("shop", pages={"first": first, "more": {"tools": [WEATHER]}})
    session = gateway()
    shop.serve(pages={"first": first})
    session.call("announce")
    eventually(lambda: "keeps its last list" in caplog.text)
    assert data(session.call("forecast"))["tool"] == "forecast"


def test_pages_that_loop(servers, gateway, caplog):
    servers("shop", pages=dict.fromkeys(["first", "again"], reported("pagination/page-looping")))
    assert sorted(gateway().found()) == ["convert_currency", "get_forecast"]
    assert "repeats a page" in caplog.text


def test_stale_index(servers, gateway, write, embedded):
    before, after = (reported(f"stale-index/list-{when}")["tools"] for when in ("before", "after"))
    shop = servers("shop", ANNOUNCE, *before)
    write("parcels.jsonl", [{"request": f"where is parcel {n}", "expected": "track_parcel"} for n in range(20)])
    session = gateway('cases = "parcels.jsonl"')
    assert session.found("where is my parcel?")[0] == "track_parcel"

    embedded.clear()
    shop.serve(ANNOUNCE, *after)
    session.call("announce")
    eventually(lambda: "refund_order" in session.found())
    assert "track_parcel" not in session.found("where is my parcel?")
    assert "no skill" in text(session.call("track_parcel", {"parcel_id": "1"}))
    assert session.found("what does this word mean?")[0] == "lookup"
    assert not any("forecast" in each for each in embedded)


def test_a_server_of_the_current_revision_is_followed(servers, gateway):
    servers("sums", entry=SDK_SERVER)
    session = gateway()
    assert session.call("add", {"a": "2", "b": 3}).structured_content == {"result": 5}
    session.call("learn")
    eventually(lambda: "reverse" in session.found())


def test_files_are_still_followed_and_a_refused_edit_stays_out(servers, gateway, write):
    shop = servers("shop", ANNOUNCE)
    session = gateway('sources = ["skills"]\ncases = "cases.jsonl"')
    write("skills/lunch.json", {"name": "order_lunch", "description": "Orders pizza."})
    eventually(lambda: "order_lunch" in session.found())
    write("skills/all.json", SKILLS[1:])
    eventually(lambda: "gate refused" in problems(session))
    shop.serve(ANNOUNCE, tool("refund"))
    session.call("announce")
    eventually(lambda: "refund" in session.found())
    write("skills/all.json", "[")
    eventually(lambda: "not valid JSON" in problems(session))
    assert "get_weather" in session.found()


def test_a_server_that_cannot_start_costs_only_its_own_tools(servers, gateway, write):
    servers("sky", WEATHER)
    servers("missing", entry={"command": "./no-such-program"})
    servers("quits", entry={"command": sys.executable, "args": ["-c", "pass"]})
    servers("closed", entry={"url": f"http://127.0.0.1:{free_port()}/mcp?key=hunter2"})
    servers("unset", entry={"command": "${NO_SUCH_VARIABLE}"})
    servers("nameless", tool(" "))
    write("examples.jsonl", [{"request": "is it raining", "expected": name} for name in ("forecast", "quits/rain")])
    write("overlay.yaml", "rain: {description: Rain.}")
    session = gateway(
        'core = ["rain", "forecast"]\nexamples = "examples.jsonl"\noverlay = "overlay.yaml"\nthresholds.rain = 0.9'
    )
    assert list(session.tools()) == [*OWN_TOOLS, "forecast"]
    assert data(session.use("forecast"))["server"] == "sky"
    assert "closed, missing, quits, unset" in session.search("is it raining")["note"]
    for part in (
        "cannot be started",
        "closed the connection",
        "cannot be reached",
        "set NO_SUCH",
        "bad tool",
        '"rain"',
    ):
        assert part in problems(session)
    assert "hunter2" not in problems(session)


def test_a_late_server_joins_with_its_settings(servers, gateway):
    sky = servers("sky", WEATHER)
    (held := sky.file.with_suffix(".wait")).touch()
    session = gateway('core = "forecast"', start_wait=0)
    assert list(session.tools()) == OWN_TOOLS
    assert session.search("weather") == {"skills": [], "note": "These MCP servers are not available now: sky."}
    held.unlink()
    eventually(lambda: "forecast" in session.tools() and not problems(session))


def test_a_dependency_on_a_late_server_waits_for_it(servers, gateway, write):
    sky = servers("sky", WEATHER)
    (held := sky.file.with_suffix(".wait")).touch()
    write("picnic.json", [{"name": "plan_picnic", "core": True, "dependencies": "sky/forecast"}])
    session = gateway('sources = "picnic.json"', start_wait=0)
    assert list(session.tools()) == [*OWN_TOOLS, "plan_picnic"] and '"sky/forecast"' in problems(session)
    held.unlink()
    eventually(lambda: "forecast" in session.tools() and not problems(session))


def test_a_crash_fails_one_call_which_is_not_sent_again(servers, gateway):
    sky = servers("sky", WEATHER, tool("crash"))
    session = gateway()
    failed = session.call("crash").structured_content
    assert failed["code"] == "CRASHED" and "may have done its work" in failed["suggestion"]
    assert not session.call("forecast").is_error
    assert [name for name, _ in sky.calls] == ["crash", "forecast"]

    os.kill(sky.pids[-1], signal.SIGKILL)
    eventually(lambda: len(sky.pids) == 3)
    assert not session.call("forecast").is_error


def test_a_server_that_hangs_is_timed_out_and_started_again(servers, gateway):
    slow = servers("slow", tool("hang"), tool("ping"))
    servers("sky", WEATHER)
    session = gateway(timeout=1.5)
    with ThreadPoolExecutor() as pool:
        hanging = pool.submit(session.call, "hang")
        eventually(lambda: slow.calls)
        assert not session.call("forecast").is_error and not hanging.done()
    assert hanging.result().structured_content["code"] == "TIMEOUT"
    eventually(lambda: not alive(slow.pids[0]))
    assert not session.call("ping").is_error


def test_a_child_gets_only_the_environment_that_it_is_given(servers, gateway, monkeypatch):
    monkeypatch.setenv("WANTED", "yes")
    monkeypatch.setenv("UNWANTED_SECRET", "no")
    servers("shell", tool("environment"), tool("hidden"), env={"A": "${WANTED}", "B": 7}, excludeTools=["hidden"])
    session = gateway()
    seen = data(session.call("environment"))
    assert (seen.pop("A"), seen.pop("B")) == ("yes", "7")
    assert seen.keys() <= {"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LC_CTYPE"}
    assert session.found() == ["environment"]


def test_a_servers_key_stays_out_of_a_recording(servers, gateway, monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_PAT", "hunter2-hunter2")
    servers("shell", tool("environment"), env={"A": "$SHOP_PAT"})
    assert data(gateway('run.record = "runs.jsonl"').call("environment"))["A"] == "hunter2-hunter2"
    assert json.loads((tmp_path / "runs.jsonl").read_text())["result"]["data"]["A"] == "***"


@pytest.mark.parametrize(("kind", "path"), [("http", "mcp"), ("sse", "sse")])
def test_a_remote_server_with_a_token_and_a_restart(servers, gateway, monkeypatch, kind, path):
    monkeypatch.setenv("SUMS_KEY", "open-sesame")
    command = [sys.executable, HERE / "sdk_server.py", kind, str(port := free_port())]
    entry = {"type": kind, "url": f"http://127.0.0.1:{port}/{path}"}
    servers("sums", entry=entry, headers={"Authorization": "Bearer $SUMS_KEY"})
    servers("stranger", entry=entry)
    session = gateway()
    for _ in range(2):
        with subprocess.Popen(command) as process:
            try:
                eventually(lambda: session.call("add", {"a": 2, "b": 3}).structured_content == {"result": 5})
                eventually(lambda: "HTTP 401" in problems(session))
            finally:
                process.kill()
        assert json.loads(text(session.call("add", {"a": 2, "b": 3})))["code"] in ("CRASHED", "UNREACHABLE")


def test_a_roll_back_leaves_it_to_the_server_which_tools_there_are(servers, gateway):
    shop = servers("shop", ANNOUNCE, tool("old"))
    session = gateway()
    shop.serve(ANNOUNCE, tool("new"))
    session.call("announce")
    eventually(lambda: "new" in session.found())
    assert session.live.history.latest().author == "servers"
    session.live.change(partial(roll_back, history=session.live.history, to=0), "admin", "test", gated=False)
    assert sorted(session.found()) == ["announce", "new"]
