"""Time the reading of large catalogues and case files: python scripts/bench_reading.py"""

import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from skillpick.skills.case import read_cases
from skillpick.skills.sources import load_catalogue

DESCRIPTION = "Reconcile the stock of a warehouse with its ledger. Use when counts differ or an audit is near. " * 2
BODY = "1. Count the shelf from left to right and compare each line with the ledger.\n" * 60
SCHEMA = {"type": "object", "properties": {"sku": {"type": "string"}, "day": {"type": "string"}}, "required": ["sku"]}


def seconds(job: Callable[[], object]) -> float:
    """The best of three runs, since anything else on the machine only ever adds time."""
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def parse_front_matter(files: list[Path]) -> None:
    for file in files:
        yaml.load(file.read_text("utf-8").split("---\n", 2)[1], yaml.CSafeLoader)


def skill_folders(root: Path, count: int) -> None:
    files = [root / f"skill-{number}" / "SKILL.md" for number in range(count)]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text(f"---\nname: {file.parent.name}\ndescription: {DESCRIPTION}\nlicense: MIT\n---\n{BODY}")
    alone, whole = seconds(partial(parse_front_matter, files)), seconds(partial(load_catalogue, [root]))
    print(f"{count:>7,} SKILL.md folders  {whole:.2f} s, {whole / alone:.1f}x their front matter alone ({alone:.2f} s)")


def json_lines(file: Path, count: int, row: Callable[[int], object]) -> Path:
    file.write_text("".join(json.dumps(row(number)) + "\n" for number in range(count)))
    return file


def skill(number: int) -> object:
    return {"name": f"skill_{number}", "description": DESCRIPTION, "input_schema": SCHEMA}


def case(number: int) -> object:
    return {"request": f"count the stock on shelf {number}", "expected": ["count_stock"], "id": number}


def main(root: Path) -> None:
    for count in (1_000, 10_000):
        skill_folders(root / str(count), count)
    for count in (10_000, 100_000):
        skills = json_lines(root / "skills.jsonl", count, skill)
        print(f"{count:>7,} skills, JSONL     {seconds(partial(load_catalogue, [skills])):.2f} s")
    cases = json_lines(root / "cases.jsonl", 150_000, case)
    print(f"150,000 cases, JSONL      {seconds(partial(read_cases, cases)):.2f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
