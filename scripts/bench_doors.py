"""Times every feature through every door, and a route beside the bare encoder's work for the same text.

python scripts/bench_doors.py SETS [--skills 10 4000]

The model behind the proxy and the server behind the gateway are scripted, and answer at once.
Where Python keeps no bytecode, as with PYTHONDONTWRITEBYTECODE, a start takes up to twice as long.
"""

import asyncio
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from functools import partial
from inspect import isawaitable
from itertools import islice
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory
from time import perf_counter

import uvloop
from doors.features import Action, features
from doors.opened import Doors, opened
from doors.workload import Requests, requests, write_project

from skillpick.index.pieces import passages

DOORS = ("Python", "command line", "HTTP", "proxy", "MCP", "MCP over HTTP")
ROUNDS, PER_ROUND = 2, 30
PASSAGE_BYTES = 400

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


def shown(time: float) -> str:
    milliseconds = 1000 * time
    return f"{milliseconds:,.{2 if milliseconds < 1 else 1 if milliseconds < 10 else 0}f}"


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(*(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows)), sep="\n", end="\n\n")


async def main(sets: Path, skills: Sequence[int]) -> None:
    start, kinds = perf_counter(), list(requests(sets))
    routed, others = dict[int, dict[str, Times]](), dict[int, dict[str, Times]]()
    for size in skills:
        with TemporaryDirectory() as folder:
            write_project(sets, Path(folder), size)
            async with opened(Path(folder)) as doors:
                routed[size], others[size] = await measure(doors, kinds)
        print(f"{size:,} skills are done after {perf_counter() - start:.0f} s.", file=sys.stderr)

    print("A route, in milliseconds:\n")
    print_table(
        ("skills", "request", "bare encoder", *DOORS),
        ((f"{size:,}", title, *map(shown, times.values())) for size in skills for title, times in routed[size].items()),
    )

    def cell(feature: str, door: str) -> str:
        return " / ".join(shown(each[feature][door]) for each in others.values() if door in each[feature])

    print(f"The rest, in milliseconds, with {' / '.join(f'{size:,}' for size in skills)} skills:\n")
    print_table(("", *DOORS), ((feature, *(cell(feature, door) for door in DOORS)) for feature in others[skills[0]]))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder of public sets")
    parser.add_argument("--skills", type=int, nargs="+", default=[10, 4000], help="the sizes of catalogue")
    uvloop.run(main(**vars(parser.parse_args())))
