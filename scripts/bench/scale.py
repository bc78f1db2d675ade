"""Builds, restarts, edits and routes catalogues of 150 to 100,000 skills.

The catalogues are those of the subcommand `catalogue`, and the requests are the test file of seal_tools.
"""

import shutil
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

import numpy as np
from typer import Argument

from bench.catalogue import endless_skills
from bench.shared.data import Row, Sets, SetsFolder, write_rows
from bench.shared.processes import SKILLPICK, empty_cache, measured, seconds
from bench.shared.tables import print_table
from skillpick import Router
from skillpick.index.arrays import Floats
from skillpick.index.encoders import ENGLISH, load_encoder
from skillpick.index.vectors import VectorIndex
from skillpick.skills.case import Case

Column = dict[str, str]
SIZES = (150, 400, 4000, 40_000, 100_000)
TURN = 50


def commands(skills: list[Row], file: Path, cache: Path) -> Column:
    """Each is a whole run of `skillpick route`. The first finds the model in the cache, and nothing else."""
    for folder in cache.iterdir():
        if folder.name != "model":
            shutil.rmtree(folder)
    run = partial(measured, *SKILLPICK, "route", "will it rain?", "-c", write_rows(file, skills))
    first, cached = run(), run()
    skills[len(skills) // 2] |= {"description": "Tell how high the tide will be."}
    write_rows(file, skills)
    edited = run()
    return {
        "first build": f"{first.seconds:.1f} s",
        "start from the cache": f"{cached.seconds:.1f} s",
        "start after editing one skill": f"{edited.seconds:.1f} s",
        "peak memory of the three": f"{max(first.megabytes, cached.megabytes, edited.megabytes):,.0f} MB",
        "cache on disk": f"{sum(each.stat().st_size for each in cache.rglob('*.*')) / 2**20:,.0f} MB",
    }


def choices(router: Router, cases: list[Case]) -> Column:
    def best_five() -> list[list[str]]:
        return [[match.name for match in route.matches] for route in router.route_many(c.request for c in cases)]

    found = best_five()
    with patch.object(VectorIndex, "similarities", every_cosine):
        exact = best_five()
    shared = np.mean([len({*ours} & {*theirs}) / len(theirs) for ours, theirs in zip(found, exact, strict=True)])
    asked = [(c.expected[0], names) for c, names in zip(cases, found, strict=True) if c.expected[0] in router.catalogue]
    top1, recall = np.mean([(name == names[0], name in names) for name, names in asked], axis=0) * 100
    return {"agreement with exact search": f"{shared:.1%}", "top1 / recall at 5": f"{top1:.1f} / {recall:.1f}"}


def every_cosine(index: VectorIndex, query: Floats, *_: object) -> Floats:
    """Exact search, to stand in for the approximate one."""
    found = np.full(index.size, -1, np.float32)
    np.maximum.at(found, index.owners, index.vectors @ query)
    return found


def latencies(routers: list[Router], requests: list[str]) -> list[Column]:
    """The sizes take turns, so that a change in the machine's load hits them alike."""
    times: list[list[float]] = [[] for _ in routers]
    for start in range(0, len(requests), TURN):
        for router, taken in zip(routers, times, strict=True):
            router.route("warm up")
            taken += [seconds(partial(router.route, request)) for request in requests[start : start + TURN]]
    p50, p99 = np.percentile(times, [50, 99], axis=1) * 1000
    return [{"route, p50 (p99)": f"{usual:.2f} ({slow:.1f}) ms"} for usual, slow in zip(p50, p99, strict=True)]


def main(
    sets: SetsFolder,
    sizes: Annotated[list[int] | None, Argument(min=1, help=f"Default: {' '.join(map(str, SIZES))}.")] = None,
) -> None:
    cases, columns, routers = Sets(sets).cases("seal_tools"), list[Column](), list[Router]()
    with empty_cache() as folder:
        load_encoder(ENGLISH.name)
        for size in sizes or SIZES:
            skills, file = list(islice(endless_skills(Sets(sets)), size)), folder / "skills.jsonl"
            columns.append({"skills": f"{size:,}"} | commands(skills, file, folder / "cache"))
            routers.append(Router.load(file))
        timed = latencies(routers, [case.request for case in cases])
        for column, times, router in zip(columns, timed, routers, strict=True):
            column |= times | choices(router, cases)
    print_table([title, *(column[title] for column in columns)] for title in columns[0])
