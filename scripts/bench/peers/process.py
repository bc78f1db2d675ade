"""Starts a contender's worker, and talks to it."""

import json
import os
import pickle
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, Popen
from time import perf_counter
from typing import Any

from bench.peers.contenders import Entry
from bench.peers.task import Job, Row
from skillpick.index.cache import cache_dir

# What skillpick derives once from a model, as a peer downloads its ONNX file once. It is no part of a build.
_OF_THE_MODEL = ("model", "lexicon", "ngrams", "vocabulary")


@dataclass
class Worker:
    """Stopped between its turns, since onnxruntime's idle threads spin and would slow the next contender."""

    process: Popen[str]
    build: float
    """Seconds from the end of its imports to its first answer."""
    start_up: float
    """And from its launch."""

    def ask(self, cases: list[Row]) -> list[tuple[list[str], float]]:
        self.process.send_signal(signal.SIGCONT)
        print(json.dumps(cases), file=self.process.stdin, flush=True)
        return _reply(self.process)

    def peak_megabytes(self) -> float:
        """getrusage would count the size of the parent."""
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) / 1024


@contextmanager
def launched(entry: Entry, job: Job, first_case: Row) -> Iterator[Worker]:
    if not job.store.exists():
        job.store.mkdir()
        for name in _OF_THE_MODEL:
            (cache_dir() / name).mkdir(parents=True, exist_ok=True)
            (job.store / name).symlink_to(cache_dir() / name)
    order = job.store / "order"
    order.write_bytes(pickle.dumps((entry.contender.adapter, job, entry.on_int8, first_case)))
    command = [entry.environment.python, "-m", "bench.peers.worker", order]
    variables = os.environ | {"SKILLPICK_CACHE_DIR": str(job.store), "HF_HUB_OFFLINE": "1"}

    began = perf_counter()
    # In our process group, it would be hung up if the shell that started us left while it was stopped.
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=variables, process_group=0) as process:
        try:
            yield Worker(process, _reply(process), perf_counter() - began)
        finally:
            process.kill()


def _reply(process: Popen[str]) -> Any:
    if not (line := process.stdout.readline()):
        raise SystemExit(f"{process.args} ended with status {process.wait()}.")
    process.send_signal(signal.SIGSTOP)
    return json.loads(line)
