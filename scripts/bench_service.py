"""`skillpick serve` under load, on loopback, beside the same router in this process.

python scripts/bench_service.py [SOURCE REQUESTS] [--requests 100000]
"""

import argparse
import asyncio
from collections import Counter
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path
from statistics import harmonic_mean
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import uvloop
from doors.clients import ROOT, Http, Reply, serving

from skillpick import Router
from skillpick.router.query.language import is_english
from skillpick.skills.case import read_traffic

WORKPLACE = ROOT / "examples" / "workplace"
ROUNDS, PER_ROUND = 10, 1000


async def load(port: int, requests: list[str], clients: int) -> tuple[list[Reply], float, list[float]]:
    """The replies, the requests a second, and the times of health checks made meanwhile."""
    waiting, replies, health = iter(requests), list[Reply](), list[float]()
    probe, *connections = [await Http.to(port) for _ in range(clients + 1)]

    async def client(connection: Http) -> None:
        for request in waiting:
            replies.append(reply := await connection.send("POST /v1/route", {"request": request}))
            if reply.status == 503:
                await asyncio.sleep(1)

    async def watch() -> None:
        while True:
            health.append((await probe.send("GET /healthz")).seconds)
            await asyncio.sleep(0.05)

    watching, start = asyncio.create_task(watch()), perf_counter()
    await asyncio.gather(*map(client, connections))
    watching.cancel()
    return replies, len(replies) / (perf_counter() - start), health


def ms(seconds: list[float]) -> str:
    return "p50 {:.2f} ms, p99 {:.2f} ms".format(*np.percentile(seconds, [50, 99]) * 1000) if seconds else "none"


async def throughput(port: int, router: Router, requests: Iterator[str]) -> None:
    """In turns, so that other work on the machine falls on both alike."""
    inside, served, health, errors = list[float](), list[float](), list[float](), 0
    for _ in range(ROUNDS):
        start = perf_counter()
        for request in islice(requests, PER_ROUND):
            router.route(request)
        inside.append(PER_ROUND / (perf_counter() - start))
        replies, rate, checks = await load(port, list(islice(requests, PER_ROUND)), 32)
        served.append(rate)
        health += checks
        errors += sum(reply.status != 200 for reply in replies)
    alone, rate = harmonic_mean(inside), harmonic_mean(served)
    print(f"in process   {alone:,.0f} a second")
    print(f"32 clients   {rate:,.0f} a second: {rate / alone:.0%}; {errors} errors; /healthz {ms(health)}")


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
        metrics = (await (await Http.to(port)).send("GET /metrics")).body.decode()
        sizes.append(float(metrics.partition("\nprocess_resident_memory_bytes ")[2].split()[0]) / 1e6)
    print(f"memory       after each {total // 10:,} requests: {' '.join(f'{size:.1f}' for size in sizes)} MB")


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
    with TemporaryDirectory() as folder:
        async with serving(Path(folder), "-c", arguments.source.resolve()) as port:
            await load(port, list(islice(distinct, 100)), 1)
            await throughput(port, router, distinct)
            await overload(port, distinct)
            await memory(port, distinct, arguments.requests)


if __name__ == "__main__":
    uvloop.run(main())
