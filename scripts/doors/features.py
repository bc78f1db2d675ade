"""What else users do, and the doors through which they can."""

import json
import os
import pty
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from subprocess import Popen
from time import time_ns

from doors.clients import EVENTS, SKILLPICK, Json, as_tools, asking
from doors.opened import RUN, Doors, call
from doors.workload import CASES, RUNNABLE
from skillpick import Router, Skill, SkillRegistry
from skillpick.skills.case import read_traffic
from skillpick.skills.sources import load_catalogue

Action = Callable[[], object]
"""It may return something to await."""

_ARGUMENTS = {"operation": "add", "date": "2027-01-31", "days": 3}
_TURNS = 20


def features(doors: Doors, requests: Iterator[str]) -> dict[str, dict[str, Action]]:
    """Publishing comes last, since the servers then build new routers."""
    folder, router = doors.folder, doors.router
    first, batch = load_catalogue([folder / "skills.jsonl"]).skills[0].name, read_traffic(folder / "requests.txt")
    registry, run = SkillRegistry(folder / "skills.jsonl", RUNNABLE), {"name": RUNNABLE.name, "arguments": _ARGUMENTS}
    sent = dict.fromkeys((router.catalogue[first].input_schema or {}).get("required", ()), "1")
    tools = as_tools(router.catalogue)
    talk = [message for _ in range(_TURNS - 1) for message in _exchange(next(requests))]

    def command(*arguments: object) -> Action:
        return partial(doors.command, *arguments)

    def http(line: str, document: object = None) -> Action:
        return partial(doors.http, line, document)

    def route(**fields: object) -> Action:
        return lambda: doors.http("POST /v1/route", {"request": next(requests), **fields})

    def rewritten(file: str, as_written: Callable[[Json], object]) -> Path:
        (folder / file).write_text(json.dumps(as_written(_new_skill())))
        return folder / file

    return {
        "load the catalogue and its index": {"Python": partial(Router.load, settings=folder / "skillpick.toml")},
        "list": {
            "command line": command("list"),
            "HTTP": http("GET /v1/skills"),
            "MCP": partial(doors.stdio.list_tools, cache_mode="bypass"),
            "MCP over HTTP": partial(doors.remote.list_tools, cache_mode="bypass"),
        },
        "export": {
            "Python": partial(router.tools, "anthropic"),
            "command line": command("export", "--format", "anthropic"),
        },
        "route, with tools": {
            "Python": lambda: router.route(next(requests)).tools("openai"),
            "HTTP": route(format="openai"),
        },
        "route and explain": {"Python": lambda: _explain(router, next(requests)), "HTTP": route(explain=True)},
        f"route turn {_TURNS} of a conversation": {
            "Python": lambda: router.route(next(requests), history=talk),
            "HTTP": route(history=talk),
            "proxy": lambda: doors.chat([*talk, *asking(next(requests))]),
        },
        f"route {CASES} at once": {
            "Python": partial(router.route_many, batch),
            "HTTP": http("POST /v1/route/batch", {"requests": batch}),
        },
        "chat, with one new tool in the list": {
            "proxy": lambda: doors.chat(
                asking(next(requests)), [*tools, *as_tools([Skill(name="new", **_new_skill())])]
            )
        },
        "chat, without the proxy": {"proxy": lambda: doors.chat_directly(asking(next(requests)))},
        f"stream {EVENTS:,} events": {"proxy": lambda: doors.chat(asking(next(requests)), stream=True)},
        "the same, without the proxy": {"proxy": lambda: doors.chat_directly(asking(next(requests)), stream=True)},
        "run a skill": {
            "Python": partial(registry.run, RUNNABLE.name, _ARGUMENTS),
            "command line": command("run", RUNNABLE.name, "--args", json.dumps(_ARGUMENTS)),
            "HTTP": partial(doors.http, "POST /v1/run", run, RUN),
            "MCP": partial(call, doors.stdio, "call_skill", **run),
            "MCP over HTTP": partial(call, doors.remote, "call_skill", **run),
        },
        "call a server's tool": {"MCP": partial(call, doors.stdio, "call_skill", name=first, arguments=sent)},
        "lint": {"command line": command("lint")},
        f"eval, {CASES} cases": {"command line": command("eval")},
        "gate": {"command line": command("gate"), "HTTP": http("POST /v1/evaluations")},
        "compare with a new description": {
            "command line": lambda: doors.command(
                "compare", "--against-overlay", rewritten("overlay.yaml", lambda skill: {first: skill})
            )
        },
        f"label {CASES}, to the first question": {"command line": partial(_first_question, folder)},
        "send feedback": {
            "HTTP": lambda: doors.http("POST /v1/feedback", {"request": next(requests), "expected": first})
        },
        "page: status": {"HTTP": http("GET /v1/status")},
        "page: search the skills": {"HTTP": http("GET /v1/skills?search=get+data&limit=20")},
        "page: a skill": {"HTTP": http(f"GET /v1/skills/{first}")},
        "page: feedback": {"HTTP": http("GET /v1/feedback")},
        "page: the latest evaluation": {"HTTP": http("GET /v1/evaluations/latest")},
        "publish a skill, through the gate": {
            "HTTP": lambda: doors.http(f"PUT /v1/skills/water_{time_ns()}", {"skill": _new_skill()}),
            "command line": lambda: doors.command(
                "publish", rewritten("new.json", lambda skill: {"name": "water", **skill}), "--store", "other.db"
            ),
        },
        "history": {"command line": command("history"), "HTTP": http("GET /v1/changes")},
    }


def _new_skill() -> Json:
    """Never the same, so no index for it is in the cache."""
    return {"description": f"Waters the plants in greenhouse {time_ns()}."}


def _exchange(request: str) -> list[Json]:
    return [*asking(request), {"role": "assistant", "content": "That is done. Is there anything else?"}]


def _explain(router: Router, request: str) -> None:
    router.explain(request, [match.name for match in router.route(request).matches])


def _first_question(folder: Path) -> None:
    """On a terminal, which `label` insists on. Nothing is answered."""
    ours, theirs = pty.openpty()
    line = [*SKILLPICK, "label", "requests.txt", "--out", "labels.jsonl"]
    with Popen(line, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs) as process, open(ours, "rb") as screen:  # noqa: PTH123
        os.close(theirs)
        next(shown for shown in screen if b"q quit" in shown)
        process.terminate()
