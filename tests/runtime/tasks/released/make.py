"""Made 0.1.0.sql, with that release installed: python make.py > 0.1.0.sql"""

import sqlite3
from multiprocessing import Process
from os import _exit
from tempfile import TemporaryDirectory

from skillpick import SkillRegistry
from skillpick.clients.chat import ChatClient
from skillpick.runtime.tasks import Tasks

STEPS = [
    {"id": "a", "skill": "put", "arguments": {"at": "a"}},
    {"id": "b", "skill": "get", "arguments": {"at": "b"}, "after": "a"},
    {"id": "c", "skill": "put", "arguments": {"at": "c"}, "inputs": {"x": {"path": "b.at", "transform": "same"}}},
    {"id": "d", "skill": "put", "arguments": {"at": "d"}, "after": "c"},
]
STATES = ["finished", "answer", "approval", "queued", "in a read", "between steps", "in a write"]


def leave(state, store):
    def skill(arguments):
        if (state, arguments["at"]) in (("in a read", "b"), ("in a write", "c")):
            _exit(1)
        if (state, arguments["at"]) == ("answer", "c"):
            return {"status": "need_user_input", "message": "Which?"}
        return arguments

    registry = SkillRegistry()
    registry.register({"name": "get", "read_only": True}, skill)
    registry.register({"name": "put"}, skill)
    ChatClient.ask_for_json = lambda *_: {"steps": STEPS[:1]}
    transforms = {"same": lambda value: _exit(1) if state == "between steps" else value}
    with Tasks(registry, transforms=transforms, store=store, chat={"model": "scripted"}) as tasks:
        what = {"request": "put a"} if state == "approval" else {"plan": {"steps": STEPS}}
        tasks.run(**what, key=state, queue=state == "queued")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for state in STATES:
            (process := Process(target=leave, args=(state, f"{folder}/tasks.db"))).start()
            process.join()
        print(*sqlite3.connect(f"{folder}/tasks.db").iterdump(), sep="\n")
