"""Times a route through every door, beside the bare encoder's work for the same text, and then other features.

The model behind the proxy and the server behind the gateway are scripted, and answer at once.
Where Python keeps no bytecode, as with PYTHONDONTWRITEBYTECODE, a start takes up to twice as long.
"""

import asyncio
import sys
from collections.abc import Sequence
from functools import partial
from inspect import isawaitable
from itertools import islice
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated

import uvloop
from typer import Option

from bench.doors.features import Action, features
from bench.doors.opened import Doors, opened
from bench.doors.workload import Requests, requests, write_project
from bench.shared.data import Sets, SetsFolder
from bench.shared.tables import print_table, rounded
from skillpick.index.pieces import passages

DOORS = ("Python", "command line", "HTTP", "proxy", "MCP", "MCP over HTTP")
ROUNDS, PER_ROUND = 2, 30
PASSAGE_BYTES = 400
FEWEST = 10
"""Skills. The proxy does not trim a list that is already short."""

Times = dict[str, float]
"""Seconds, by door."""


async def seconds(action: Action) -> float:
    start = perf_counter()
    if isawaitable(result := action()):
        await result
    return perf_counter() - start


async def typical(action: Action) -> float:
    """The median of up to 30 runs. What takes over a second runs once."""
    times = [await seconds(action)]
    while sum(times) < 1 and len(times) < 30:
        times.append(await seconds(action))
    return median_low(times)


async def routes(doors: Doors, asked: Requests) -> Times:
    """The doors take turns on the same texts, so that other work on the machine falls on all alike."""
    times: dict[str, list[float]] = {door: [] for door in ("encoder", *DOORS)}
    for _ in range(ROUNDS):
        texts = list(islice(asked.texts, 1 if asked.long else PER_ROUND))
        await doors.reconnect()
        for door, taken in times.items():
            await asyncio.sleep(0.05)  # onnxruntime's threads spin for a moment after another door's turn.
            for text in texts[: 1 if door == "command line" else None]:
                encode = partial(asked.encoder.encode, passages(text, PASSAGE_BYTES))
                taken.append(await seconds(encode if door == "encoder" else partial(doors.route, door, text)))
    return {door: median_low(taken) for door, taken in times.items()}


async def measure(doors: Doors, kinds: Sequence[Requests]) -> tuple[dict[str, Times], dict[str, Times]]:
    """The routes by kind of request, and the rest by feature."""
    routed, others = dict[str, Times](), {"start, until it answers": doors.starts}
    for asked in kinds:
        for door in () if asked.long else reversed(DOORS):  # The gateway on stdio has only just started.
            await doors.reconnect()
            first = await seconds(partial(doors.await_index, door, next(asked.texts)))
            others.setdefault(f"the first route: {asked.title}", {})[door] = first
        routed[asked.title] = await routes(doors, asked)
    for feature, actions in features(doors, kinds[0].texts).items():
        await doors.reconnect()
        others[feature] = {door: await typical(action) for door, action in actions.items()}
    return routed, others


async def measure_size(sets: Sets, size: int, kinds: Sequence[Requests]) -> tuple[dict[str, Times], dict[str, Times]]:
    print(f"Measuring {size:,} skills", file=sys.stderr)
    with TemporaryDirectory() as folder:
        write_project(sets, Path(folder), size)
        async with opened(Path(folder)) as doors:
            return await measure(doors, kinds)


def main(
    sets: SetsFolder,
    skills: Annotated[list[int] | None, Option(min=FEWEST, help="Repeatable. Default: 10 and 4000.")] = None,
    long: Annotated[bool, Option(help="Whether to time requests of 10,000 tokens too.")] = True,
) -> None:
    sizes, kinds = skills or [10, 4000], [kind for kind in requests(Sets(sets)) if long or not kind.long]
    routed, others = zip(*(uvloop.run(measure_size(Sets(sets), size, kinds)) for size in sizes), strict=True)

    print("A route, in milliseconds:\n")
    rows = (
        [f"{size:,}", title, *(rounded(1000 * time) for time in times.values())]
        for size, by_request in zip(sizes, routed, strict=True)
        for title, times in by_request.items()
    )
    print_table([["skills", "request", "bare encoder", *DOORS], *rows])

    def cell(feature: str, door: str) -> str:
        return " / ".join(rounded(1000 * each[feature][door]) for each in others if door in each[feature])

    print(f"The rest, in milliseconds, with {' / '.join(f'{size:,}' for size in sizes)} skills:\n")
    print_table([["", *DOORS], *([feature, *(cell(feature, door) for door in DOORS)] for feature in others[0])])
