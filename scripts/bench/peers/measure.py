"""Everything that is measured on one task."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench.peers.accuracy import Best, Score, best, sample, score
from bench.peers.contenders import BARE, INT8, KEYWORDS, OURS, PEERS, PLAIN, RATEL, TUNED, Contender, Entry
from bench.peers.models import unpadded_copy
from bench.peers.process import Worker, launched
from bench.peers.task import Job, Row, Task

IN_FULL = "clinc150"
"""The set on which every entry is timed and restarted. ratel-ai's own encoder takes minutes over large catalogues."""
ON_OUR_ENCODER = (IN_FULL, "massive_zh", "seal_tools")
REQUESTS, TURN, RESTARTS = 500, 50, 2


@dataclass
class Cost:
    """Milliseconds a request, seconds to start, and megabytes."""

    p50: float
    p99: float
    build: float
    start_up: float | None
    memory: float


@dataclass
class Standing:
    task: Task
    ours: Score
    peers: dict[Contender, Best]
    costs: dict[Entry, Cost]

    @property
    def our_cost(self) -> Cost:
        return self.costs[Entry(OURS)]


def measure(task: Task) -> Standing:
    peers, test = {peer: best(peer, task) for peer in PEERS}, task.cases("test")
    cases = sample(test, REQUESTS)
    with TemporaryDirectory() as stores, ExitStack() as running:
        workers, starts = {}, {}
        for entry in _entries(task, peers):
            job = Job(task, entry.settings, unpadded_copy(task.english), Path(stores, str(entry)))
            restarts = RESTARTS if task.folder.name == IN_FULL and not entry.on_int8 else 0
            launches = []
            for _ in range(restarts):
                with launched(entry, job, cases[0]) as worker:
                    launches.append(worker)
            workers[entry] = running.enter_context(launched(entry, job, cases[0]))
            first, *later = *launches, workers[entry]
            starts[entry] = first.build, min((worker.start_up for worker in later), default=None)

        costs = {
            entry: Cost(*np.percentile(seconds, [50, 99]) * 1000, *starts[entry], workers[entry].peak_megabytes())
            for entry, seconds in _in_turns(workers, cases).items()
        }
        ours = score(test, [names for names, _ in workers[Entry(OURS)].ask(test)])
    return Standing(task, ours, peers, costs)


def _entries(task: Task, peers: dict[Contender, Best]) -> list[Entry]:
    entries, in_full = [Entry(BARE), Entry(OURS)], task.folder.name == IN_FULL
    for peer, chosen in peers.items():
        plain = peer.plain | {"history": chosen.settings["history"]}
        if in_full or peer is not RATEL:
            entries += [Entry(peer, PLAIN, plain)] if task.english else []
            entries += [Entry(peer, TUNED, chosen.settings)] if in_full and chosen.settings != plain else []
            entries += [Entry(peer, INT8, plain)] if task.folder.name in ON_OUR_ENCODER else []
        if peer is RATEL:
            entries += [Entry(peer, KEYWORDS, plain | {"search": "bm25"})]
    return entries


def _in_turns(workers: dict[Entry, Worker], cases: list[Row]) -> dict[Entry, list[float]]:
    """Short turns, so that a change in the machine's load hits all alike. Each begins by warming up."""
    times = {entry: list[float]() for entry in workers}
    for start in range(0, len(cases), TURN):
        turn = cases[start : start + TURN]
        warm_up = [case | {"request": f"{case['request']} {start}"} for case in cases[:2]]
        for entry, worker in workers.items():
            times[entry] += [seconds for _, seconds in worker.ask(warm_up + turn)[len(warm_up) :]]
    return times
