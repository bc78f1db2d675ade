"""Times `skillpick eval` against embedding its cases, and compares sgd_merged with its five rewrites.

python scripts/bench_eval.py SETS [--cases 55000]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import islice, product
from pathlib import Path
from typing import Any

from skillpick.skills.case import read_cases

EMBED = """
import sys
from skillpick.index.encoders import ENGLISH, fast_encoder
from skillpick.skills.case import read_cases
fast_encoder(ENGLISH).encode([case.request for case in read_cases(sys.argv[1])])
"""
OPENINGS = ("", "hi, ", "hello, ", "so ", "ok ", "hey, ", "well, ", "um ", "right, ", "look, ")


def timed(*arguments: object) -> tuple[float, str]:
    """Processor seconds, which other work on the machine does not inflate, and the output."""
    start = os.times()
    done = subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True)
    end = os.times()
    return end.children_user + end.children_system - start.children_user - start.children_system, done.stdout


def skillpick(*arguments: object) -> tuple[float, Any]:
    seconds, out = timed("-m", "skillpick", *arguments, "--json")
    return seconds, json.loads(out)


def write(file: Path, rows: list[dict[str, Any]]) -> Path:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return file


def speed(banking: Path, count: int) -> None:
    """Each figure is a whole process. Past the set's own requests, they return with another opening."""
    cases = read_cases(banking / "test.jsonl") + read_cases(banking / "train.jsonl")
    varied = islice(product(OPENINGS, cases), count)
    rows = [{"request": opening + case.request, "expected": case.expected} for opening, case in varied]
    skills = [json.loads(line) for line in (banking / "skills.jsonl").read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SKILLPICK_CACHE_DIR"] = folder
        file, source = write(Path(folder, "cases.jsonl"), rows), write(Path(folder, "skills.jsonl"), skills)
        skillpick("index", "-c", source)
        embedding, _ = timed("-c", EMBED, file)
        first, _ = skillpick("eval", "-c", source, file)
        write(source, [skills[0] | {"description": skills[0]["description"] + " Reworded."}, *skills[1:]])
        repeat, _ = skillpick("eval", "-c", source, file)
        del os.environ["SKILLPICK_CACHE_DIR"]
    print(f"| {len(rows):,} | {embedding:.1f} s | {first:.1f} s | {first / embedding:.2f} | {repeat:.1f} s |")


def rewrite(sgd: Path, name: str) -> None:
    _, found = skillpick("compare", "-c", sgd / "skills.jsonl", "--against", sgd / f"{name}.jsonl", sgd / "test.jsonl")
    change, low, high = (f"{100 * share:+.1f}" for share in (found["change"], *found["interval"]))
    cells = [name, f"{found['after']['accuracy']:.1%}", f"{change} ({low} to {high})", len(found["fixed"])]
    cells += [len(found["broken"]), f"{found['p_value']:.2g}", found["verdict"]]
    print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder of public sets")
    parser.add_argument("--only", choices=["speed", "rewrites"])
    parser.add_argument("--cases", type=int, nargs="+", default=[3080, 55_000])
    options = parser.parse_args()
    if options.only != "rewrites":
        print("| cases | embedding them | eval | ratio | eval after an edit |\n|---|---|---|---|---|")
        for size in options.cases:
            speed(options.sets / "banking77", size)
    if options.only != "speed":
        print("\n| after | accuracy | change in points | fixed | broken | p | verdict |\n|---|---|---|---|---|---|---|")
        for version in ("skills", *(f"skills_v{number}" for number in range(1, 6))):
            rewrite(options.sets / "sgd_merged", version)
