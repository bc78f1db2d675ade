import json
import os
import sys
from contextlib import ExitStack

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from skillpick.service.app import create_app
from skillpick.settings import Settings
from tests.service.gateway.helpers import RUN, Scripted, Session
from tests.serving import bearer


@pytest.fixture
def servers(team, write, tmp_path):
    """servers("name", *tools) adds a scripted server to mcp.json; with entry=..., any other server."""
    entries = {}
    write("mcp.json", {"mcpServers": entries})

    def add(name, *tools, pages=None, entry=None, offers=None, **fields):
        (tmp_path / "scripts").mkdir(exist_ok=True)
        scripted = Scripted(tmp_path / "scripts" / f"{name.replace('/', '-')}.json")
        scripted.serve(*tools, pages=pages, offers=offers)
        entries[name] = (entry or scripted.entry) | fields
        write("mcp.json", {"mcpServers": entries})
        return scripted

    return add


@pytest.fixture
def configure(servers, write):
    """configure(toml, **keys of [mcp]) writes skillpick.toml."""

    def configure(toml="", **mcp):
        keys = {"servers": "mcp.json", "start_wait": 60} | mcp
        table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        return write("skillpick.toml", f"{toml}\n[mcp]\n{table}")

    configure()
    return configure


@pytest.fixture
def connect(configure):
    """connect(transport) gives a session of the real client. connect.enter takes any async context."""
    with start_blocking_portal() as portal, ExitStack() as stack:

        def connect(transport, **options):
            return Session(portal, connect.enter(Client(transport, cache=None, **options)))

        connect.enter = lambda context: stack.enter_context(portal.wrap_async_context_manager(context))
        connect.close = stack.close
        yield connect


@pytest.fixture
def gateway(configure, connect, monkeypatch):
    """gateway(toml, **keys of [mcp]) runs the service in this process. Its session's `as_` signs in as another."""
    monkeypatch.setenv("SKILLPICK_RUN_TOKEN", RUN)

    def start(toml="", **mcp):
        app = create_app(Settings.load(configure(toml, **mcp)))
        connect.enter(app.router.lifespan_context(app))

        def session(secret, **options):
            headers = bearer(secret)
            http = httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://localhost", headers=headers)
            found = connect(streamable_http_client("http://localhost/mcp", http_client=connect.enter(http)), **options)
            found.as_, found.http, found.live = session, http, app.state.service.live
            return found

        return session(RUN)

    return start


@pytest.fixture
def stdio(connect, tmp_path):
    """stdio(*arguments) runs `skillpick mcp` under the real client."""
    with (tmp_path / "stderr").open("w") as log:

        def start(*arguments, env=None, **options):
            command = ["-m", "skillpick", "mcp", *map(str, arguments)]
            child = StdioServerParameters(command=sys.executable, args=command, env=os.environ | (env or {}))
            return connect(stdio_client(child, log), **options)

        yield start
