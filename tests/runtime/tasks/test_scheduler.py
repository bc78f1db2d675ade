"""A crash at every checkpoint, just before and just after it is stored."""

import json
import random
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import count, product

import pytest

from skillpick.runtime.tasks import Plan
from skillpick.runtime.tasks.scheduler import Scheduler
from skillpick.runtime.tasks.state import Task
from skillpick.runtime.tasks.steps import StepCall
from skillpick.runtime.tasks.validation import PlanValidator


class Crash(Exception):
    pass


def execute(registry, steps, log, crash=None):
    """One execution of a turn. `log` holds its checkpoints, as DBOS would."""
    numbers = count()

    def checkpoint(name, work):
        if (number := next(numbers)) == len(log):
            entry = name, json.dumps(work())
            if crash != (number, "before"):
                log.append(entry)
            if crash and crash[0] == number:
                raise Crash
        assert log[number][0] == name
        return json.loads(log[number][1])

    runner, transforms = registry.runner, {"same": lambda value: value}
    checked = PlanValidator(runner, transforms).resolve(Plan.of({"steps": steps}))
    task = Task(id="t", fingerprint="", owner="", only=None, request=None, steps=checked)
    Scheduler(task, checkpoint, partial(StepCall, task=task, runner=runner, transforms=transforms)).run()
    return task


@pytest.fixture
def writes(registry):
    writes = []
    registry.register({"name": "put"}, lambda arguments: writes.append(arguments["id"]) or arguments)
    return writes


@pytest.mark.parametrize("seed", range(4))
def test_no_crash_repeats_a_write_or_hides_one(registry, writes, seed):
    chance, shapes = random.Random(seed), []
    for number in range(22):
        read = chance.sample(range(number), min(number, chance.randrange(seed + 1)))
        paths = {f"s{n}": chance.choice([f"s{n}.id", {"path": f"s{n}.id", "transform": "same"}]) for n in read}
        shapes.append({"id": f"s{number}", "skill": chance.choice(["put", "put", "echo"]), "inputs": paths})

    for crash in product(range(40), ("before", "after")):
        # A call may outlive its crash here, so each is marked with the crash that it belongs to.
        steps, log = [each | {"arguments": {"id": f"{each['id']} {crash}"}} for each in shapes], []
        with suppress(Crash):
            execute(registry, steps, log, crash)
        task = execute(registry, steps, log)
        known = {*task.data, *(question.step for question in task.questions)}
        assert {each.split()[0] for each in writes if each.endswith(str(crash))} <= known
        assert len(task.questions) <= 16 and (task.questions or len(task.data) == len(steps))
    assert set(Counter(writes).values()) == {1}


@pytest.mark.parametrize(("chained", "checkpoints"), [(True, 41), (False, 56)])
def test_a_write_shares_a_checkpoint_with_the_result_before_it(registry, writes, chained, checkpoints):
    steps = [{"id": f"s{n}", "skill": "put", "arguments": {"id": n}} for n in range(40)]
    for before, step in zip(steps, steps[1:] if chained else (), strict=False):
        step["after"] = before["id"]
    assert (len(execute(registry, steps, log := []).data), len(log)) == (40, checkpoints)
