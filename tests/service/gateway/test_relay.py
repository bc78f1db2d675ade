"""What passes between a client and a server during a call, for each generation of the protocol on either side."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from mcp import types
from mcp.client.oauth import BearerAuth

from tests.programs import program
from tests.service.gateway.helpers import HERE, RUN, SDK_SERVER, data, text, tool
from tests.serving import bearer, eventually

pytestmark = pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")

FORM = {
    "method": "elicitation/create",
    "params": {"message": "Who?", "requestedSchema": {"type": "object", "properties": {}}},
}
SAMPLE = {"method": "sampling/createMessage", "params": {"messages": [], "maxTokens": 5}}
OFFERS = {"prompts": [], "resources": [{"uri": "old://notes", "name": "notes"}]}
NOTICES = [
    {"method": "notifications/prompts/list_changed"},
    {"method": "notifications/resources/list_changed"},
    {"method": "notifications/resources/updated", "params": {"uri": "old://notes"}},
]


async def ada(context, params):
    return types.ElicitResult(action="accept", content={"name": "Ada"})


async def ignore(*progress):
    pass


def check_all_passes(open_session, connect, old, mode):
    heard, steps = [], []

    async def hear(message):
        heard.append((message.method, getattr(message.params, "uri", None)))

    async def progress(*step):
        steps.append(step)

    session = open_session(mode=mode, elicitation_callback=ada, message_handler=hear)
    uris = ["old://notes", "sums://last"]
    if mode == "auto":
        lists = dict.fromkeys(["tools_list_changed", "prompts_list_changed", "resources_list_changed"], True)
        connect.enter(session.client.listen(resource_subscriptions=uris, **lists))
    for uri in uris if mode == "legacy" else ():
        session.do("subscribe_resource", uri)

    call = {"name": "introspect", "arguments": {"steps": 30, "notices": NOTICES}}
    told = data(
        session.do("call_tool", "call_skill", call, meta={"example.org/tenant": "north"}, progress_callback=progress)
    )
    assert told["meta"].keys() == {"example.org/tenant", "progressToken"} and "elicitation" in told["client"]
    assert data(session.call("introspect", {"ask": FORM}))["result"] == {"action": "accept", "content": {"name": "Ada"}}
    assert text(session.do("call_tool", "call_skill", {"name": "greet"}, progress_callback=progress)) == "Hello, Ada"
    eventually(lambda: steps == [*((step, None, None) for step in range(30)), (1, 2, "Greeting")])

    old.serve(tool("introspect"), tool("late"), offers=OFFERS)
    session.call("introspect", {"notices": [{"method": "notifications/tools/list_changed"}]})
    lists = {(f"notifications/{each}/list_changed", None) for each in ("tools", "prompts", "resources")}
    eventually(lambda: lists | {("notifications/resources/updated", uri) for uri in uris} <= set(heard))
    old.serve(tool("introspect"), offers=OFFERS)
    session.call("introspect", {"notices": [{"method": "notifications/tools/list_changed"}]})
    eventually(lambda: "late" not in session.tools())
    return session


@pytest.fixture
def old(servers):
    servers("sums", entry=SDK_SERVER)
    return servers("old", tool("introspect"), offers=OFFERS)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_stdio(old, stdio, connect, mode):
    async def sample(context, params):
        return types.CreateMessageResult(role="assistant", content=types.TextContent(text="Hi"), model="tiny")

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri="file:///project")])

    def start(**options):
        return stdio("--core", "late", sampling_callback=sample, list_roots_callback=roots, **options)

    session = check_all_passes(start, connect, old, mode)
    assert data(session.call("introspect", {"ask": SAMPLE}))["result"]["content"]["text"] == "Hi"
    if mode == "legacy":
        assert (
            data(session.call("introspect", {"ask": {"method": "roots/list"}}))["result"]["roots"][0]["uri"]
            == "file:///project"
        )


def test_over_http(old, configure, serve, connect):
    configure('core = "late"')
    service = serve(SKILLPICK_RUN_TOKEN=RUN)

    def start(**options):
        return connect(str(service.base_url.join("/mcp")), auth=BearerAuth(RUN), **options)

    for mode in ("auto", "legacy"):
        check_all_passes(start, connect, old, mode)
        mute = start(mode=mode)
        assert text(mute.call("greet")) == "Hello, stranger"
        assert "cannot answer" in data(mute.call("introspect", {"ask": FORM}))["error"]["message"]
        connect.close()
        eventually(lambda: old.requests[-1] == ("resources/unsubscribe", "old://notes"))

    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    forgotten = bearer(RUN) | {
        "Mcp-Session-Id": "from-before-a-restart",
        "Accept": "application/json, text/event-stream",
    }
    assert service.post("/mcp", json=listing, headers=forgotten).json()["result"]["tools"]

    session = start(mode="legacy", validate_tool_results=False, keep_open_on_network_error=True)
    connect.enter(start(keep_open_on_network_error=True).client.listen(tools_list_changed=True))
    with ThreadPoolExecutor() as pool:
        slow = {"name": "introspect", "arguments": {"steps": 1, "pause": 1}}
        under_way = pool.submit(session.do, "call_tool", "call_skill", slow, progress_callback=ignore)
        eventually(lambda: old.calls[-1][1].get("pause"))
        service.process.terminate()
        assert data(under_way.result())["server"] == "old"
    service.process.wait(10)


def test_progress_and_a_slow_user_hold_off_the_time_limit(servers, gateway):
    async def slowly(context, params):
        await anyio.sleep(1.3)
        return await ada(context, params)

    servers("old", tool("work"), tool_timeout_sec=1)
    session = gateway().as_(RUN, elicitation_callback=slowly)
    assert data(session.call("work", {"ask": FORM}))["result"]["action"] == "accept"
    call = {"name": "work", "arguments": {"steps": 7, "pause": 0.2}}
    assert not session.do("call_tool", "call_skill", call, progress_callback=ignore).is_error


def test_a_cancelled_call_is_cancelled_on_the_server(servers, gateway):
    old = servers("old", tool("work"))
    session = gateway().as_(RUN, mode="legacy")
    call = {"name": "work", "arguments": {"steps": 1, "pause": 0.5}}
    under_way = session.portal.start_task_soon(session.client.call_tool, "call_skill", call, None, ignore)
    eventually(lambda: old.calls)
    under_way.cancel()
    eventually(lambda: old.requests == [("cancelled", None)])


def test_a_question_never_goes_to_another_client(servers, gateway):
    old, asked = servers("old", tool("work")), []

    async def note(context, params):
        asked.append(params)
        return await ada(context, params)

    first = gateway().as_(RUN, elicitation_callback=note)
    second = first.as_(RUN, elicitation_callback=note)
    with ThreadPoolExecutor() as pool:
        call = {"name": "work", "arguments": {"steps": 1, "pause": 1.5, "ask": FORM}}
        asking = pool.submit(first.do, "call_tool", "call_skill", call, progress_callback=ignore)
        eventually(lambda: old.calls)
        assert not second.call("work").is_error
        assert "several clients" in data(asking.result())["error"]["message"] and not asked


@pytest.fixture(scope="session")
def typescript(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typescript")
    options = ["--silent", "--no-package-lock", "--no-audit", "--ignore-scripts", "--prefix", folder]
    subprocess.run([program("npm"), "install", *options, "@modelcontextprotocol/sdk@1"], check=True)
    (folder / "client.mjs").write_text((HERE / "client.mjs").read_text())
    return [program("node"), folder / "client.mjs"]


def test_the_typescript_client(servers, configure, typescript):
    count = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
    dangling = {"type": "object", "properties": {"a": {"$ref": "#/$defs/gone"}}}
    tools = [tool("count", inputSchema=count, outputSchema=count), tool("odd", outputSchema=dangling), {"name": "bare"}]
    servers("old", *tools, offers=OFFERS)
    configure('core = ["count", "odd", "bare"]')
    calls = [{"name": "count"}, {"name": "bare", "arguments": {"steps": 1, "pause": 0.1, "ask": FORM}}]
    ran = subprocess.run([*typescript, sys.executable, json.dumps(calls)], capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    told = json.loads(ran.stdout)
    refused, asked = told["results"]
    assert refused["isError"] and json.loads(refused["content"][0]["text"])["code"] == "INVALID_ARGUMENTS"
    assert json.loads(asked["content"][0]["text"])["result"]["content"] == {"name": "Ada"}
    assert (told["progress"], told["read"]["contents"][0]["uri"]) == ([0], "old://notes")
