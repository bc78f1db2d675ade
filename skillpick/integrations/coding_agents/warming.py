"""Downloads and indexing happen apart from any prompt, in one process at a time."""

import os
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from filelock import BaseFileLock, FileLock, Timeout

from skillpick.index.cache import cache_dir
from skillpick.index.pieces import ends
from skillpick.integrations.coding_agents.entry import hook_command
from skillpick.integrations.coding_agents.prompts import Prompt

_LONGEST_SECONDS = 3600
"""A download that stalls must not keep the lock for ever."""
_SAMPLE = 1000
"""So many characters fit in any pipe, so that writing them waits for no one."""


def warm_in_background(options: Sequence[str], prompt: Prompt) -> None:
    """Unless that is under way. The process shares no pipe with the host, which would otherwise wait for it."""
    with suppress(Timeout):
        with _lock():
            pass
        command, nowhere = hook_command("--prepare", "--background", *options), subprocess.DEVNULL
        process = subprocess.Popen(
            command, cwd=prompt.cwd, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
        # The language decides which model is needed. On a command line, other users could read the words.
        assert process.stdin
        with process.stdin as pipe:
            pipe.write(ends(prompt.text, _SAMPLE).encode(errors="replace"))


@contextmanager
def alone() -> Iterator[None]:
    """For the process in the background. It ends at once if another was started at the same moment."""
    try:
        held = _lock().acquire(timeout=1)
    except Timeout:
        raise SystemExit(0) from None
    (timer := threading.Timer(_LONGEST_SECONDS, os._exit, [1])).daemon = True
    timer.start()
    with held:
        yield


def _lock() -> BaseFileLock:
    (folder := cache_dir() / "locks").mkdir(parents=True, exist_ok=True)
    return FileLock(folder / "hook", timeout=0)
