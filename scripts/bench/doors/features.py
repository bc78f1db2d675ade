"""What else users do, and the doors through which they can."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import time_ns

from bench.doors.opened import RUN, Doors, call
from bench.doors.workload import CASES, RUNNABLE
from bench.shared.clients import EVENTS, as_tools, asking
from bench.shared.data import Row
from skillpick import Router, SkillRegistry

Action = Callable[[], object]
"""It may return something to await."""

_ARGUMENTS = {"operation": "add", "date": "2027-01-31", "days": 3}
_TURNS = 20


def features(doors: Doors, requests: Iterator[str]) -> dict[str, dict[str, Action]]:
    """Publishing comes last, since the servers then build new routers."""
    folder, router, first = doors.folder, doors.router, doors.skills[0]
    registry, run = SkillRegistry(folder / "skills.jsonl", RUNNABLE), {"name": RUNNABLE.name, "arguments": _ARGUMENTS}
    forwarded = {"name": first["name"], "arguments": dict.fromkeys(first["input_schema"]["required"], "1")}
    tools, talk = as_tools(doors.skills), [message for _ in range(_TURNS - 1) for message in _exchange(next(requests))]

    def command(*arguments: object) -> Action:
        return partial(doors.command, *arguments)

    def written(file: str, document: object) -> Path:
        (folder / file).write_text(json.dumps(document))
        return folder / file

    return {
        "load the catalogue and its index": {"Python": partial(Router.load, settings=folder / "skillpick.toml")},
        f"route turn {_TURNS} of a conversation": {
            "Python": lambda: router.route(next(requests), history=talk),
            "HTTP": lambda: doors.http("POST /v1/route", {"request": next(requests), "history": talk}),
            "proxy": lambda: doors.chat([*talk, *asking(next(requests))]),
        },
        "chat, with one new tool in the list": {
            "proxy": lambda: doors.chat(asking(next(requests)), [*tools, *as_tools([{"name": "new", **_new_skill()}])])
        },
        f"stream {EVENTS:,} events": {"proxy": lambda: doors.chat(asking(next(requests)), stream=True)},
        "the same, without the proxy": {"proxy": lambda: doors.chat_directly(asking(next(requests)), stream=True)},
        "run a skill": {
            "Python": partial(registry.run, RUNNABLE.name, _ARGUMENTS),
            "command line": command("run", RUNNABLE.name, "--args", json.dumps(_ARGUMENTS)),
            "HTTP": partial(doors.http, "POST /v1/run", run, RUN),
            "MCP": partial(call, doors.stdio, "call_skill", **run),
            "MCP over HTTP": partial(call, doors.remote, "call_skill", **run),
        },
        "call a server's tool": {"MCP": partial(call, doors.stdio, "call_skill", **forwarded)},
        "lint": {"command line": command("lint")},
        f"eval, {CASES} cases": {"command line": command("eval")},
        "gate": {"command line": command("gate"), "HTTP": partial(doors.http, "POST /v1/evaluations")},
        "compare with a new description": {
            "command line": lambda: doors.command(
                "compare", "--against-overlay", written("overlay.yaml", {first["name"]: _new_skill()})
            )
        },
        "publish a skill, through the gate": {
            "HTTP": lambda: doors.http(f"PUT /v1/skills/water_{time_ns()}", {"skill": _new_skill()}),
            "command line": lambda: doors.command(
                "publish", written("new.json", {"name": "water", **_new_skill()}), "--store", "other.db"
            ),
        },
    }


def _new_skill() -> Row:
    """Never the same, so no index for it is in the cache."""
    return {"description": f"Waters the plants in greenhouse {time_ns()}."}


def _exchange(request: str) -> list[Row]:
    return [*asking(request), {"role": "assistant", "content": "That is done. Is there anything else?"}]
