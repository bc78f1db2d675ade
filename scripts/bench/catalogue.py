"""Writes a catalogue of any size, as JSON Lines.

It starts with the skills that the test requests of seal_tools expect, and goes on with the rest of that set and three
others. Past them, each skill is spliced from two of these: half the name, description and parameters of each.
"""

import random
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

from bench.shared.data import Row, Sets, SetsFolder, write_rows
from skillpick.index.terms import spaced


def endless_skills(sets: Sets) -> Iterator[Row]:
    asked = {case["expected"][0] for case in sets.rows("seal_tools", "test")}
    names = "metatool", "livemcpbench", "bfcl_live", "seal_tools"
    real = {skill["name"]: skill for name in names for skill in sets.rows(name, "skills")}
    pool = sorted(real.values(), key=lambda skill: skill["name"] in asked)[::-1]
    yield from pool
    chance = random.Random(0)
    for number in count():
        first, second = chance.sample(pool, 2)
        yield _spliced(first, second, number)


def _spliced(first: Row, second: Row, number: int) -> Row:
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


def main(sets: SetsFolder, size: int, file: Path) -> None:
    write_rows(file, islice(endless_skills(Sets(sets)), size))
