"""Builds, restarts, edits and routes catalogues of 150 to 100,000 skills, and prints the table of docs/benchmarks.md.

    python scripts/bench_scale.py SETS [SIZE ...]

large_catalogue.py makes them, and the requests are the test file of seal_tools.
"""

import argparse
import json
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import large_catalogue
import numpy as np
from bench_speed import seconds, whole_process

from skillpick import Router
from skillpick.index.arrays import Floats
from skillpick.index.encoders import ENGLISH, load_encoder
from skillpick.index.vectors import VectorIndex
from skillpick.skills.case import Case, read_cases

Column = dict[str, str]
TURN = 50


def commands(file: Path, cache: Path) -> Column:
    """Each is a whole run of `skillpick route`. The first finds the model in the cache, and nothing else."""
    for folder in cache.iterdir():
        if folder.name != "model":
            shutil.rmtree(folder)
    run = partial(whole_process, "-m", "skillpick", "route", "will it rain?", "-c", file)
    first, cached = run(), run()
    lines = file.read_text("utf-8").splitlines()
    middle = len(lines) // 2
    lines[middle] = json.dumps(json.loads(lines[middle]) | {"description": "Tell how high the tide will be."})
    file.write_text("\n".join(lines), "utf-8")
    edited = run()
    return {
        "first build": f"{first[0]:.1f} s",
        "cached start": f"{cached[0]:.1f} s ({cached[0] / first[0]:.1%})",
        "start after editing one skill": f"{edited[0]:.1f} s ({edited[0] / first[0]:.1%})",
        "peak memory of the three": f"{max(first[1], cached[1], edited[1]):,.0f} MB",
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
    return {"of exact search's top 5": f"{shared:.1%}", "top1 / recall at 5": f"{top1:.1f} / {recall:.1f}"}


def every_cosine(index: VectorIndex, query: Floats, *_: object) -> Floats:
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
    return [
        {"route, p50 (p99)": f"{usual:.2f} ({slow:.1f}) ms", "p50 against the smallest": f"{usual / p50[0]:.1f}x"}
        for usual, slow in zip(p50, p99, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("sizes", type=int, nargs="*", default=[150, 400, 4000, 40_000, 100_000])
    arguments = parser.parse_args()
    cases = read_cases(arguments.sets / "seal_tools" / "test.jsonl")
    columns, routers = [], []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SKILLPICK_CACHE_DIR"] = str(cache := Path(folder, "cache"))
        load_encoder(ENGLISH.name)
        for size in arguments.sizes:
            file = large_catalogue.write(arguments.sets, size, Path(folder, "skills.jsonl"))
            columns.append(commands(file, cache))
            routers.append(Router.load(file))
    timed = latencies(routers, [case.request for case in cases])
    columns = [each | more | choices(router, cases) for each, more, router in zip(columns, timed, routers, strict=True)]
    print(f"| skills | {' | '.join(f'{size:,}' for size in arguments.sizes)} |\n{'|---' * (1 + len(columns))}|")
    for title in columns[0]:
        print(f"| {title} | {' | '.join(column[title] for column in columns)} |")


if __name__ == "__main__":
    main()
