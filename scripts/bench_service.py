"""Times `skillpick serve` on loopback against the same router in this process.

python scripts/bench_service.py [SOURCE REQUESTS] [--requests 100000]
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import uvloop

from skillpick import Router
from skillpick.index.language import is_english
from skillpick.skills.case import read_traffic

WORKPLACE = Path(__file__).parent.parent / "examples" / "workplace"
ROUNDS, PER_ROUND = 10, 500


class Reply(NamedTuple):
    status: int
    head: bytes
    body: bytes
    seconds: float


Call = Callable[..., Awaitable[Reply]]


async def connect(port: int) -> Call:
    """A client that does next to nothing, since it shares the processors with the service."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def call(line: str, document: object = None) -> Reply:
        body, start = json.dumps(document).encode() if document else b"", time.perf_counter()
        writer.write(f"{line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0]))
        return Reply(int(head[9:12]), head, answer, time.perf_counter() - start)

    return call


@contextmanager
def serving(source: Path) -> Iterator[int]:
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as stream:
        command = [sys.executable, "-m", "skillpick", "serve", "-c", source.resolve(), "--port", "0"]
        with subprocess.Popen(command, cwd=folder, stderr=stream) as process:
            try:
                while not (found := [line for line in log.read_text().splitlines() if '"url"' in line]):
                    if process.poll() is not None:
                        sys.exit(log.read_text())
                    time.sleep(0.1)
                yield int(json.loads(found[0])["url"].rpartition(":")[2])
            finally:
                process.terminate()


async def load(port: int, requests: list[str], clients: int) -> tuple[list[Reply], float, list[float]]:
    """The replies, the requests a second, and the times of health checks made meanwhile."""
    waiting, replies, health = iter(requests), list[Reply](), list[float]()
    probe, *calls = [await connect(port) for _ in range(clients + 1)]

    async def client(call: Call) -> None:
        for request in waiting:
            replies.append(reply := await call("POST /v1/route", {"request": request}))
            if reply.status == 503:
                await asyncio.sleep(1)

    async def watch() -> None:
        while True:
            health.append((await probe("GET /healthz")).seconds)
            await asyncio.sleep(0.05)

    watching, start = asyncio.create_task(watch()), time.perf_counter()
    await asyncio.gather(*map(client, calls))
    watching.cancel()
    return replies, len(replies) / (time.perf_counter() - start), health


def ms(seconds: list[float]) -> str:
    return "p50 {:.2f} ms, p99 {:.2f} ms".format(*np.percentile(seconds, [50, 99]) * 1000) if seconds else "none"


def timed(router: Router, request: str) -> float:
    start = time.perf_counter()
    router.route(request)
    return time.perf_counter() - start


async def speed(port: int, router: Router, requests: Iterator[str]) -> None:
    """In turns, so that other work on the machine falls on all three alike."""
    inside, alone, crowd, rates, health = list[float](), list[Reply](), list[Reply](), list[float](), list[float]()
    for _ in range(ROUNDS):
        inside += [timed(router, request) for request in islice(requests, PER_ROUND)]
        alone += (await load(port, list(islice(requests, PER_ROUND)), 1))[0]
        replies, rate, checks = await load(port, list(islice(requests, 2 * PER_ROUND)), 32)
        crowd += replies
        rates.append(rate)
        health += checks
    rate, times = len(inside) / sum(inside), [reply.seconds for reply in alone]
    served = len(rates) / sum(1 / each for each in rates)
    print(f"in process   {ms(inside)}, {rate:,.0f} a second")
    print(f"1 client     {ms(times)}: {np.median(times) / np.median(inside):.2f}x")
    errors = sum(reply.status != 200 for reply in alone + crowd)
    print(f"32 clients   {served:,.0f} a second: {served / rate:.0%}; {errors} errors; /healthz {ms(health)}")


async def overload(port: int, requests: Iterator[str]) -> None:
    replies, _, health = await load(port, list(islice(requests, 5000)), 500)
    refused = [reply for reply in replies if reply.status == 503 and b"retry-after" in reply.head]
    print(f"500 clients  {dict(Counter(reply.status for reply in replies))}; /healthz {ms(health)}")
    print(f"  served     {ms([reply.seconds for reply in replies if reply.status == 200])}")
    print(f"  refused    {ms([reply.seconds for reply in refused])}; {len(refused):,} with Retry-After")


async def memory(port: int, requests: Iterator[str], total: int) -> None:
    sizes = []
    for _ in range(10):
        await load(port, list(islice(requests, total // 10)), 32)
        metrics = (await (await connect(port))("GET /metrics")).body.decode()
        sizes.append(float(metrics.partition("\nprocess_resident_memory_bytes ")[2].split()[0]) / 1e6)
    print(f"memory       after each {total // 10:,} requests: {' '.join(f'{size:.1f}' for size in sizes)} MB")


async def publishing(port: int) -> None:
    call, times = await connect(port), list[float]()
    for _ in range(5):
        skill = {"description": f"Waters the plants in greenhouse {time.time_ns()}."}
        reply = await call(f"PUT /v1/skills/water_{time.time_ns()}", {"skill": skill})
        assert reply.status == 200, reply.body
        times.append(reply.seconds)
    print(f"publish      p50 {np.median(times):.2f} s")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", type=Path, default=WORKPLACE / "skills")
    parser.add_argument("texts", nargs="?", type=Path, default=WORKPLACE / "cases.jsonl")
    parser.add_argument("--requests", type=int, default=100_000, help="for the test of memory")
    arguments = parser.parse_args()

    texts = cycle(filter(is_english, read_traffic(arguments.texts)))
    distinct = (f"{text} {number}" for text, number in zip(texts, count(), strict=False))
    router = Router.load(arguments.source)
    print(f"{len(router.catalogue):,} skills")
    with serving(arguments.source) as port:
        timed(router, "warm up")
        await load(port, list(islice(distinct, 100)), 1)
        await speed(port, router, distinct)
        await overload(port, distinct)
        await memory(port, distinct, arguments.requests)
        await publishing(port)


if __name__ == "__main__":
    uvloop.run(main())
