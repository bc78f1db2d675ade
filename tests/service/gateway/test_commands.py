"""The real commands, as processes."""

import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from mcp.client.oauth import BearerAuth
from mcp.types import ToolListChangedNotification

from tests.programs import program
from tests.service.gateway.helpers import OWN_TOOLS, RUN, alive, data, text, tool
from tests.serving import bearer, eventually

MCP = [sys.executable, "-m", "skillpick", "mcp"]
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


@pytest.fixture(scope="session")
def time_server(tmp_path_factory):
    """Someone else's server, on the first major version of the SDK."""
    uv, folder = program("uv", Path(sys.executable).parent), tmp_path_factory.mktemp("time")
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", folder, "mcp-server-time==2025.9.25", "mcp<2"], check=True)
    return {"command": str(folder / "bin/mcp-server-time"), "args": ["--local-timezone", "UTC"]}


def test_a_server_that_we_did_not_write(servers, stdio, time_server):
    servers("time", entry=time_server)
    session = stdio("-c", "skills", "--settings", "skillpick.toml", "--core", "get_current_time")
    assert list(session.tools()) == [*OWN_TOOLS, "get_current_time"]
    assert data(session.use("get_current_time", timezone="UTC"))["timezone"] == "UTC"
    assert session.found("convert 9:00 in Tokyo to Shanghai time")[0] == "convert_time"
    zones = {"source_timezone": "Asia/Tokyo", "time": "09:00", "target_timezone": "Asia/Shanghai"}
    assert data(session.call("convert_time", zones))["target"]["datetime"].endswith("T08:00:00+08:00")
    failed = session.use("get_current_time", timezone="Mars/Olympus")
    assert failed.is_error and text(failed).startswith("Error processing mcp-server-time query")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_hears_that_the_core_tools_changed(servers, stdio, connect, mode):
    shop, heard = servers("shop", tool("announce")), []

    async def hear(message):
        heard.append(message)

    session = stdio("--core", "refund", mode=mode, message_handler=hear)
    if mode == "auto":
        connect.enter(session.client.listen(tools_list_changed=True))
    assert list(session.tools()) == OWN_TOOLS
    shop.serve(tool("announce"), tool("refund"))
    session.call("announce")
    eventually(lambda: any(isinstance(each, ToolListChangedNotification) for each in heard))
    assert "refund" in session.tools()


def test_only_a_search_waits_for_the_model(servers, stdio, connect, tmp_path):
    shop = servers("shop", tool("refund"))
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        silent_hub.settimeout(30)
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{silent_hub.getsockname()[1]}", "HF_HUB_OFFLINE": "0"}
        empty = {name: str(tmp_path / name) for name in ("SKILLPICK_CACHE_DIR", "HF_HOME", "HF_HUB_CACHE")}
        session = stdio("--core", "refund", env=hub | empty)
        with silent_hub.accept()[0]:
            assert "refund" in session.tools() and not session.use("refund").is_error
            connect.close()
    assert not alive(shop.pids[0])


@pytest.mark.parametrize("ending", ["input closed", "SIGTERM"])
def test_output_is_protocol_only_and_children_end_with_the_gateway(servers, configure, tmp_path, ending):
    shop = servers("shop", tool("refund"))
    servers("shop", tool("refund"), args=[*shop.entry["args"], "--stubborn"])
    servers("broken", entry={"url": ""})
    servers("itself", entry={"command": MCP[0], "args": MCP[1:]})
    search = {"name": "search_skills", "arguments": {"request": "refund"}}
    requests = [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": search},
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(MCP, text=True, **pipes) as process:
        print(*(json.dumps({"jsonrpc": "2.0"} | each) for each in requests), sep="\n", file=process.stdin, flush=True)
        assert [json.loads(process.stdout.readline())["id"] for _ in range(2)] == [1, 2]
        process.send_signal(signal.SIGTERM) if ending == "SIGTERM" else process.stdin.close()
        assert (process.wait(20), process.stdout.read()) == (0, "")
        assert '"broken" is disabled' in (log := process.stderr.read()) and "Traceback" not in log
    assert [alive(pid) for pid in shop.pids] == [False]
    assert not (tmp_path / "skillpick.db").exists()


def test_a_bad_catalogue_ends_the_gateway_with_a_message(servers, configure):
    shop = servers("shop", tool("refund"))
    with subprocess.Popen([*MCP, "--overlay", "none.yaml"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert (process.wait(30), process.stderr.read()) == (2, b"error: none.yaml: no such file or folder.\n")
    assert not alive(shop.pids[0])


def test_serve(servers, team, serve, connect):
    shop = servers("shop", tool("refund", "Refunds an order."))
    team()
    service = serve("--servers", "mcp.json", SKILLPICK_RUN_TOKEN=RUN)
    service.headers.update(bearer(RUN))
    assert service.post("/v1/route", json={"request": "refund my order"}).json()["matches"][0]["name"] == "refund"
    assert service.post("/v1/run", json={"name": "refund"}).json()["data"]["server"] == "shop"
    session = connect(str(service.base_url.join("/mcp")), auth=BearerAuth(RUN))
    assert data(session.call("refund"))["server"] == "shop"
    assert session.found("今天天气怎么样")[0] == "get_weather"
    connect.close()
    service.process.terminate()
    service.process.wait(20)
    assert not alive(shop.pids[0])
