"""Runs skillpick's commands, and measures what they cost."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from time import perf_counter, sleep
from typing import NamedTuple
from unittest.mock import patch

SKILLPICK = (sys.executable, "-m", "skillpick")
# A child's peak memory starts at that of its parent, so a small process stands between.
_MEASURE = """import os, resource, sys
status = os.spawnvp(os.P_WAIT, sys.argv[1], sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{status} {used.ru_utime + used.ru_stime} {used.ru_maxrss}", end="", file=sys.stderr)
"""


class Usage(NamedTuple):
    status: int
    stderr: str
    seconds: float
    cpu_seconds: float
    megabytes: float
    """At its peak."""


class Server(NamedTuple):
    port: int
    process: subprocess.Popen[bytes]


def seconds(call: Callable[[], object]) -> float:
    start = perf_counter()
    call()
    return perf_counter() - start


def skillpick(*arguments: object, cwd: Path | None = None, stdin: str = "") -> str:
    """The output of a command, which must succeed."""
    done = subprocess.run([*SKILLPICK, *map(str, arguments)], cwd=cwd, input=stdin, text=True, capture_output=True)
    if done.returncode:
        sys.exit(f"skillpick {arguments[0]} exited with {done.returncode}: {done.stderr}")
    return done.stdout


def measured(*command: object, stdin: str = "", check: bool = True) -> Usage:
    line, start = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)], perf_counter()
    done = subprocess.run(line, input=stdin, text=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    stderr, _, figures = done.stderr.rpartition("\n")
    status, cpu_seconds, kilobytes = figures.split()
    if check and int(status):
        sys.exit(f"{command} exited with {status}: {stderr}")
    return Usage(int(status), stderr, perf_counter() - start, float(cpu_seconds), int(kilobytes) / 1024)


@contextmanager
def serving(
    *options: object, cwd: Path | None = None, program: Sequence[str] = SKILLPICK, **environment: str
) -> Iterator[Server]:
    """A `skillpick serve` on a free port of loopback. Without `cwd`, it runs in an empty folder."""
    line = [*program, "serve", "--port", "0", *map(str, options)]
    with (
        TemporaryDirectory() as empty,
        NamedTemporaryFile() as log,
        subprocess.Popen(line, cwd=cwd or empty, stderr=log, env=os.environ | environment) as process,
    ):
        try:
            while not (found := re.search(r"Listening on \S+:(\d+)", said := Path(log.name).read_text("utf-8"))):
                if process.poll() is not None:
                    sys.exit(said)
                sleep(0.05)
            yield Server(int(found[1]), process)
        finally:
            process.terminate()


@contextmanager
def empty_cache() -> Iterator[Path]:
    """A folder for scratch files. Meanwhile this process and its children have their cache in its `cache`."""
    with TemporaryDirectory() as folder, patch.dict(os.environ, SKILLPICK_CACHE_DIR=str(Path(folder, "cache"))):
        yield Path(folder)
