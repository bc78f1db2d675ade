"""Times a route beside the bare encoder, then start-up and fitting.

    python scripts/bench_speed.py SETS

The contenders take turns of 50 requests, so that a change in the machine's load hits them alike.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter, sleep

import numpy as np

from skillpick import Router
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, load_encoder
from skillpick.skills.case import read_cases

TURN, REQUESTS = 50, 1000


def seconds(call: Callable[[], object]) -> float:
    start = perf_counter()
    call()
    return perf_counter() - start


def latency(sets: Path) -> None:
    for name in ("clinc150", "banking77", "metatool", "massive_zh", "bfcl_live", "seal_tools"):
        skills, examples = sets / name / "skills.jsonl", sets / name / "train10.jsonl"
        encoder = load_encoder((MULTILINGUAL if name.endswith("zh") else ENGLISH).name)
        contenders = {"bare encoder": lambda text, encode=encoder.encode: encode([text])}
        contenders["route"] = Router.load(skills).route
        if examples.exists():
            contenders["with examples"] = Router.load(skills, examples=examples).route

        requests = [case.request for case in read_cases(sets / name / "test.jsonl")]
        requests = random.Random(0).sample(requests, min(REQUESTS, len(requests)))
        times: dict[str, list[float]] = {title: [] for title in contenders}
        for start in range(0, len(requests), TURN):
            for title, call in contenders.items():
                sleep(0.1)  # onnxruntime's threads keep spinning for a moment after another contender's turn.
                call("warm up")
                call("热身" if name.endswith("zh") else "and again")
                times[title] += [seconds(partial(call, request)) for request in requests[start : start + TURN]]
        for title, taken in times.items():
            p50, p99 = np.percentile(taken, [50, 99]) * 1000
            print(f"{name:11} {title:30} p50 {p50:5.2f} ms  p99 {p99:5.2f} ms", flush=True)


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
    parts = {part.__name__: part for part in (latency, start_up, fitting)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](arguments.sets)


if __name__ == "__main__":
    main()
