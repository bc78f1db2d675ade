"""`skillpick serve` with 32 and 500 clients on loopback, beside the same router in this process."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import harmonic_mean
from time import perf_counter
from typing import Annotated

import numpy as np
import uvloop
from typer import Option

from bench.shared.clients import Http, Reply
from bench.shared.data import WORKPLACE, read_rows
from bench.shared.processes import serving
from skillpick import Router

ROUNDS = 10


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


async def throughput(port: int, router: Router, requests: Iterator[str], per_round: int) -> None:
    """In turns, so that other work on the machine falls on both alike."""
    inside, served, health, errors = list[float](), list[float](), list[float](), 0
    for _ in range(ROUNDS):
        start = perf_counter()
        for request in islice(requests, per_round):
            router.route(request)
        inside.append(per_round / (perf_counter() - start))
        replies, rate, checks = await load(port, list(islice(requests, per_round)), 32)
        served.append(rate)
        health += checks
        errors += sum(reply.status != 200 for reply in replies)
    alone, rate = harmonic_mean(inside), harmonic_mean(served)
    print(f"in process   {alone:,.0f} a second")
    print(f"32 clients   {rate:,.0f} a second: {rate / alone:.0%}; {errors} errors; /healthz {ms(health)}")


async def overload(port: int, requests: Iterator[str], total: int) -> None:
    replies, _, health = await load(port, list(islice(requests, total)), 500)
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


def main(
    catalogue: Annotated[Path, Option(resolve_path=True, show_default="examples/workplace")] = WORKPLACE / "skills",
    cases: Annotated[Path, Option(show_default=False, help="JSON Lines with requests.")] = WORKPLACE / "cases.jsonl",
    requests: Annotated[int, Option(min=100, help="For memory. The other trials send fewer.")] = 100_000,
) -> None:
    english = cycle(case["request"] for case in read_rows(cases) if case["request"].isascii())
    distinct = (f"{text} {number}" for number, text in enumerate(english))
    router = Router.load(catalogue)
    print(f"{len(router.catalogue):,} skills")
    with serving("-c", catalogue) as server:
        uvloop.run(load(server.port, list(islice(distinct, 100)), 1))
        uvloop.run(throughput(server.port, router, distinct, requests // 100))
        uvloop.run(overload(server.port, distinct, requests // 20))
        uvloop.run(memory(server.port, distinct, requests))
