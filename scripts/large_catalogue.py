"""Writes a catalogue of any size, for benchmarks.

    python scripts/large_catalogue.py SETS 100000 skills.jsonl

It starts with the skills of seal_tools, those that its test requests expect first, and goes on with those of the other
public sets. Past them, each skill is spliced from two of these: half the name, description and parameters of each.
"""

import argparse
import json
import random
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

from skillpick.index.terms import spaced

Fields = dict[str, Any]


def write(sets: Path, size: int, file: Path) -> Path:
    with file.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(skill) + "\n" for skill in islice(_skills(sets), size))
    return file


def _skills(sets: Path) -> Iterator[Fields]:
    asked = {case["expected"][0] for case in _rows(sets / "seal_tools" / "test.jsonl")}
    names = "metatool", "livemcpbench", "bfcl_live", "seal_tools"
    real = {skill["name"]: skill for name in names for skill in _rows(sets / name / "skills.jsonl")}
    pool = sorted(real.values(), key=lambda skill: skill["name"] in asked)[::-1]
    yield from pool
    chance = random.Random(0)
    for number in count():
        yield _spliced(*chance.sample(pool, 2), number)


def _spliced(first: Fields, second: Fields, number: int) -> Fields:
    def halves(opening: list[Any], closing: list[Any]) -> list[Any]:
        return opening[: (len(opening) + 1) // 2] + closing[len(closing) // 2 :]

    both = first, second
    name = halves(*(spaced(skill["name"]).lower().split() for skill in both))
    description = halves(*(skill["description"].split() for skill in both))
    parameters = halves(*([*skill.get("input_schema", {}).get("properties", {}).items()] for skill in both))
    return {
        "name": "_".join([*name, str(number)]),
        "description": " ".join(description),
        "input_schema": {"type": "object", "properties": dict(parameters)},
    }


def _rows(file: Path) -> list[Fields]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in {"sets": Path, "size": int, "file": Path}.items():
        parser.add_argument(name, type=kind)
    write(**vars(parser.parse_args()))
