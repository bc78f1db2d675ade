"""What a step of a task costs, beside a bare DBOS step on the same store.

Usage: python scripts/bench_tasks.py [POSTGRESQL_URL]
"""

import sys
from collections.abc import Callable
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from dbos import DBOS

from skillpick import SkillRegistry
from skillpick.runtime.tasks import Tasks

ROUNDS = 15
SIZES = (10, 100)


def chain(skill: str, steps: int) -> dict[str, Any]:
    later = [{"id": f"s{n}", "skill": skill, "inputs": {"n": f"s{n - 1}.n"}} for n in range(1, steps)]
    return {"steps": [{"id": "s0", "skill": skill, "arguments": {"n": 0}}, *later]}


def increment(arguments: dict[str, int]) -> dict[str, int]:
    return {"n": arguments["n"] + 1}


def measure(tasks: Tasks) -> None:
    tasks.open()
    step = DBOS.step()(increment)

    @DBOS.workflow()
    def bare(steps: int) -> None:
        value = {"n": 0}
        for _ in range(steps):
            value = step(value)

    def task(skill: str, steps: int) -> None:
        assert tasks.run(plan=chain(skill, steps)).data[f"s{steps - 1}"] == {"n": steps}

    kinds: dict[str, Callable[[int], None]] = {
        "bare DBOS": bare,
        "read-only": partial(task, "read"),
        "write": partial(task, "write"),
    }
    times: dict[tuple[str, int], list[float]] = {(kind, steps): [] for kind in kinds for steps in SIZES}
    # In turns, so that a busy machine slows each kind alike.
    for _ in range(ROUNDS):
        for (kind, steps), taken in times.items():
            began = perf_counter()
            kinds[kind](steps)
            taken.append((perf_counter() - began) * 1000)

    print("| step | 10 steps, ms | 100 steps, ms | 100 against 10 | against bare |\n|---|---|---|---|---|")
    for kind in kinds:
        few, many = (median(times[kind, steps]) for steps in SIZES)
        print(
            f"| {kind} | {few:.0f} | {many:.0f} | {many / few:.1f}x | {many / median(times['bare DBOS', 100]):.1f}x |"
        )


if __name__ == "__main__":
    registry = SkillRegistry()
    registry.register({"name": "read", "read_only": True}, increment)
    registry.register({"name": "write"}, increment)
    with TemporaryDirectory() as folder, Tasks(registry, store=[*sys.argv[1:], f"{folder}/tasks.db"][0]) as opened:
        measure(opened)
