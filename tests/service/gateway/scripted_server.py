"""An MCP server of the 2025 revisions, without the SDK, so that it starts at once and can misbehave.

It serves the pages in the JSON file that it is given, by cursor, and notes its starts and calls beside that file.
"""

import json
import os
import sys
import time
from pathlib import Path

script = Path(sys.argv[1])


def note(**event):
    with script.with_suffix(".log").open("a") as log:
        log.write(json.dumps(event) + "\n")


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(name, arguments):
    note(tool=name, arguments=arguments)
    if name == "crash":
        os._exit(1)
    if name == "hang":
        time.sleep(600)
    if name == "announce":
        send(method="notifications/tools/list_changed")
    told = {"server": script.stem, "tool": name, "arguments": arguments}
    said = json.dumps(dict(os.environ) if name == "environment" else told)
    return arguments.get("answer") or {"result": {"content": [{"type": "text", "text": said}]}}


def answer(method, params):
    if method == "initialize":
        about = {"serverInfo": {"name": "scripted", "version": "1"}, "capabilities": {"tools": {"listChanged": True}}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/call":
        return call(params["name"], params.get("arguments", {}))
    if method == "tools/list" and (page := json.loads(script.read_text()).get(params.get("cursor", "first"))):
        return {"result": page}
    return {"error": {"code": -32601, "message": "not scripted"}}


note(pid=os.getpid())
while script.with_suffix(".wait").exists():
    time.sleep(0.01)
for request in map(json.loads, sys.stdin):
    if "id" in request:
        send(id=request["id"], **answer(request["method"], request.get("params") or {}))
if "--stubborn" in sys.argv:
    time.sleep(600)
