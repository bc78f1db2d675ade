"""Scripted servers, and the real MCP client made synchronous."""

import json
import os
import sys
from functools import partial
from pathlib import Path

HERE = Path(__file__).parent
RUN = "run-secret-0123456789"
OWN_TOOLS = ["search_skills", "call_skill", "call_read_only_skill"]
SDK_SERVER = {"command": sys.executable, "args": [str(HERE / "sdk_server.py")]}


def reported(name):
    return json.loads((HERE / "reported" / f"{name}.json").read_text())


def tool(name, description="", **fields):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}} | fields


def alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


class Scripted:
    def __init__(self, file):
        self.file = file
        self.entry = {"command": sys.executable, "args": ["-S", str(HERE / "scripted_server.py"), str(file)]}

    def serve(self, *tools, pages=None, offers=None):
        script = (pages or {"first": {"tools": tools}}) | (offers or {})
        (draft := self.file.with_suffix(".new")).write_text(json.dumps(script))
        draft.replace(self.file)

    @property
    def pids(self):
        return [event["pid"] for event in self._events() if "pid" in event]

    @property
    def calls(self):
        return [(event["tool"], event["arguments"]) for event in self._events() if "tool" in event]

    @property
    def requests(self):
        """All but the handshake, lists and calls."""
        return [(event["method"], event["about"]) for event in self._events() if "method" in event]

    def _events(self):
        log = self.file.with_suffix(".log")
        return list(map(json.loads, log.read_text().splitlines())) if log.exists() else []


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {each.name: each for each in self.portal.call(self.client.list_tools).tools}

    def do(self, method, *arguments, **options):
        return self.portal.call(partial(getattr(self.client, method), *arguments, **options))

    def use(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def call(self, name, arguments=None, tool="call_skill"):
        return self.use(tool, name=name, arguments=arguments)

    def search(self, request, **options):
        return self.use("search_skills", request=request, **options).structured_content

    def found(self, request="anything at all"):
        return [skill["name"] for skill in self.search(request, top_k=50)["skills"]]


def text(result):
    return result.content[0].text


def data(result):
    assert not result.is_error, text(result)
    return json.loads(text(result))
