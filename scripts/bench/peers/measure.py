"""Everything that is measured on one task."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
class Timing:
    task: Task
    costs: dict[Entry, Cost]

    @property
    def our_cost(self) -> Cost:
        return self.costs[Entry(OURS)]


@dataclass
class Standing(Timing):
    ours: Score
    peers: dict[Contender, Best]


def measure(task: Task) -> Standing:
    peers, test = {peer: best(peer, task) for peer in PEERS}, task.cases("test")
    with _timed(task, _entries(task, peers), RESTARTS if task.folder.name == IN_FULL else 0) as (costs, ours):
        return Standing(task, costs, score(test, [names for names, _ in ours.ask(test)]), peers)


def measure_speed(task: Task) -> Timing:
    """Without the search for each peer's best settings, and without ratel-ai, whose embeddings are the slowest."""
    manner = PLAIN if task.english else INT8
    peers = [Entry(peer, manner, peer.plain | {"history": "all"}) for peer in PEERS if peer is not RATEL]
    with _timed(task, [Entry(BARE), Entry(OURS), *peers], restarts=0) as (costs, _):
        return Timing(task, costs)


@contextmanager
def _timed(task: Task, entries: list[Entry], restarts: int) -> Iterator[tuple[dict[Entry, Cost], Worker]]:
    """The costs of each entry, and our own worker for further questions."""
    cases = sample(task.cases("test"), REQUESTS)
    with TemporaryDirectory() as stores, ExitStack() as running:
        workers, starts = {}, {}
        for entry in entries:
            job = Job(task, entry.settings, unpadded_copy(task.english), Path(stores, str(entry)))
            launches = []
            for _ in range(0 if entry.on_int8 else restarts):
                with launched(entry, job, cases[0]) as worker:
                    launches.append(worker)
            workers[entry] = running.enter_context(launched(entry, job, cases[0]))
            first, *later = *launches, workers[entry]
            starts[entry] = first.build, min((worker.start_up for worker in later), default=None)

        costs = {
            entry: Cost(*np.percentile(seconds, [50, 99]) * 1000, *starts[entry], workers[entry].peak_megabytes())
            for entry, seconds in _in_turns(workers, cases).items()
        }
        yield costs, workers[Entry(OURS)]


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
