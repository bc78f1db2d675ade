"""The program that holds one folder skill, and answers calls a line at a time on the socket that is its input.

It runs in the skill's own environment, so it imports nothing but the standard library.
"""

import importlib
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Coroutine
from pathlib import Path
from typing import Any


def main(folder: str, function: str, parent: str) -> None:
    # The skill gets an empty input, and its children get no hold on the socket.
    channel = os.dup(0)
    os.dup2(empty := os.open(os.devnull, os.O_RDWR), 0)
    os.register_at_fork(after_in_child=lambda: os.dup2(empty, channel))
    threading.Thread(target=_end_with, args=(int(parent),), daemon=True).start()
    sys.path.insert(0, folder)

    with os.fdopen(channel, "rb") as calls, os.fdopen(channel, "wb", closefd=False) as answers:
        for line in calls:
            imported = len(sys.modules)
            answer = _answer(folder, function, **json.loads(line))
            modules = _own_modules(folder) if len(sys.modules) != imported else []
            answers.write(f"[{answer}, {json.dumps(modules)}]\n".encode())
            answers.flush()
    _end()


def _answer(folder: str, function: str, directory: str, arguments: dict[str, Any]) -> str:
    try:
        os.chdir(directory)
        code = getattr(importlib.import_module("core"), function)
    except Exception as error:
        return json.dumps({"unloadable": _described(error, folder)})
    try:
        value = code(**arguments)
        if isinstance(value, Coroutine):
            import asyncio

            value = asyncio.run(value)
    except Exception as error:
        return json.dumps({"raised": _described(error, folder)})
    try:
        return json.dumps({"returned": value}, allow_nan=False, default=_plain)
    except Exception as error:
        return json.dumps({"not_json": str(error)})


def _own_modules(folder: str) -> list[str]:
    """The files that it has imported from the skill's folder."""
    modules = [each for each in list(sys.modules.values()) if issubclass(type(each), type(sys))]
    # Not by getattr, which would make a lazy module load.
    files = (object.__getattribute__(each, "__dict__").get("__file__") for each in modules)
    return [file for file in files if isinstance(file, str) and file.startswith(folder + os.sep)]


def _plain(value: Any) -> Any:
    """Dates, and NumPy's numbers and arrays."""
    for method in ("isoformat", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise TypeError(f"it holds a {type(value).__name__}")


def _described(error: Exception, folder: str) -> str:
    import traceback

    own = [each for each in traceback.extract_tb(error.__traceback__) if each.filename.startswith(folder)]
    place = f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
    return f"{type(error).__name__}{place}: {error}"


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    _end()


def _end() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
