"""An MCP server of the 2025 revisions, without the SDK, so that it starts at once and can misbehave.

It serves the pages in the JSON file that it is given, by cursor, and notes its starts and calls beside that file.
The file may also hold "instructions", "prompts", "resources" and "resourceTemplates".
"""

import json
import os
import sys
import time
from pathlib import Path

LISTS = {"prompts/list": "prompts", "resources/list": "resources", "resources/templates/list": "resourceTemplates"}
script, client, put_off = Path(sys.argv[1]), {}, []


def note(**event):
    with script.with_suffix(".log").open("a") as log:
        log.write(json.dumps(event) + "\n")


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(name, arguments, meta):
    note(tool=name, arguments=arguments)
    if name == "crash":
        os._exit(1)
    if name == "hang":
        time.sleep(600)
    if name == "announce":
        send(method="notifications/tools/list_changed")
    for notice in arguments.get("notices", ()):
        send(**notice)
    for step in range(arguments.get("steps", 0)):
        time.sleep(arguments.get("pause", 0))
        send(method="notifications/progress", params={"progressToken": meta["progressToken"], "progress": step})
    if question := arguments.get("ask"):
        send(id="question", **question)
        while "method" in (reply := json.loads(sys.stdin.readline())):
            put_off.append(reply)
        return {"result": {"content": [{"type": "text", "text": json.dumps(reply)}]}}
    told = {"server": script.stem, "tool": name, "arguments": arguments}
    told |= {"meta": meta, "client": client} if name == "introspect" else {}
    said = json.dumps(dict(os.environ) if name == "environment" else told)
    return arguments.get("answer") or {"result": {"content": [{"type": "text", "text": said}]}}


def answer(method, params):
    scripted = json.loads(script.read_text())
    if method == "initialize":
        client.update(params["capabilities"])
        can = {"tools": {"listChanged": True}, "prompts": {}, "resources": {"subscribe": True}, "completions": {}}
        can = {key: can[key] for key in can if key in ("tools", *scripted)}
        about = {"serverInfo": {"name": "scripted", "version": "1"}, "instructions": scripted.get("instructions", "")}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": can, **about}}
    if method == "tools/call":
        return call(params["name"], params.get("arguments", {}), params.get("_meta", {}))
    if method == "tools/list" and (page := scripted.get(params.get("cursor", "first"))):
        return {"result": page}
    if (field := LISTS.get(method)) in scripted:
        return {"result": {field: scripted[field]}}
    about = params.get("uri") or params.get("name") or params.get("ref")
    said = json.dumps([script.stem, about, params.get("arguments")])
    results = {
        "resources/read": {"contents": [{"uri": about, "text": said}]},
        "prompts/get": {"messages": [{"role": "user", "content": {"type": "text", "text": said}}]},
        "completion/complete": {"completion": {"values": [said]}},
        "resources/subscribe": {},
        "resources/unsubscribe": {},
    }
    if method in results:
        note(method=method, about=about)
        return {"result": results[method]}
    return {"error": {"code": -32601, "message": "not scripted"}}


note(pid=os.getpid())
while script.with_suffix(".wait").exists():
    time.sleep(0.01)
while request := put_off.pop(0) if put_off else json.loads(sys.stdin.readline() or "null"):
    if request.get("method") == "notifications/cancelled":
        note(method="cancelled", about=None)
    if "id" in request:
        send(id=request["id"], **answer(request["method"], request.get("params") or {}))
if "--stubborn" in sys.argv:
    time.sleep(600)
