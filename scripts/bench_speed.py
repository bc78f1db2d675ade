"""Times start-up and fitting. bench_peers.py and bench_doors.py time routes.

python scripts/bench_speed.py SETS
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np

from skillpick import Router
from skillpick.skills.case import read_cases


def seconds(call: Callable[[], object]) -> float:
    start = perf_counter()
    call()
    return perf_counter() - start


def whole_process(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes. A small parent measures, since a child's peak starts at its parent's size."""
    parent = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"
    start = perf_counter()
    out = subprocess.check_output([sys.executable, "-S", "-c", parent, sys.executable, *map(str, arguments)])
    return perf_counter() - start, int(out.split()[-1]) / 1024


def start_up(sets: Path) -> None:
    route = "-m", "skillpick", "route", "will it rain?", "-c", sets / "clinc150" / "skills.jsonl"
    commands = {"import onnxruntime, faiss": ("-c", "import onnxruntime, faiss"), "skillpick route": route}
    runs = [[whole_process(*command) for command in commands.values()] for _ in range(8)][1:]
    for title, (taken, memory) in zip(commands, np.median(runs, axis=0), strict=True):
        print(f"{title:30} {taken:.2f} s  {memory:.0f} MB")


def fitting(sets: Path) -> None:
    """The largest file has each example of clinc150 ten times, with different openings."""
    skills, cases = sets / "clinc150" / "skills.jsonl", read_cases(sets / "clinc150" / "train.jsonl")
    openings = ["", "hey ", "hi, ", "ok ", "so ", "um ", "please ", "quick one: ", "sorry, ", "well "]
    files = {"train10": sets / "clinc150" / "train10.jsonl", "train": sets / "clinc150" / "train.jsonl"}
    with tempfile.TemporaryDirectory() as folder:
        files["train x 10"] = Path(folder, "large.jsonl")
        rows = ({"request": start + case.request, "expected": case.expected} for start in openings for case in cases)
        files["train x 10"].write_text("\n".join(map(json.dumps, rows)))
        for title, examples in files.items():
            os.environ["SKILLPICK_CACHE_DIR"] = str(cache := Path(folder, title))
            Router.load(skills)
            first = seconds(partial(Router.load, skills, examples=examples))
            forget_fits(cache)
            again = seconds(partial(Router.load, skills, examples=examples))
            forget_fits(cache)
            _, memory = whole_process("-m", "skillpick", "index", "-c", skills, "--examples", examples)
            print(
                f"{title:11} embedding {first - again:6.2f} s  all the rest {again:6.2f} s  {memory:.0f} MB", flush=True
            )


def forget_fits(cache: Path) -> None:
    for file in cache.glob("fit/*"):
        file.unlink()


def main() -> None:
    parts = {part.__name__: part for part in (start_up, fitting)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](arguments.sets)


if __name__ == "__main__":
    main()
