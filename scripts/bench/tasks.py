"""Times tasks whose steps do nothing, to show what the store's checkpoints cost. Needs the run extra."""

from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from bench.shared.processes import seconds
from bench.shared.tables import Table, print_table
from skillpick import SkillRegistry
from skillpick.runtime.tasks import Tasks

SKILLS = ("read-only", "write")
SIZES = (10, 100)


def run_chain(tasks: Tasks, skill: str, steps: int) -> None:
    """Each step adds one to the result of the step before it."""
    later = [{"id": f"s{n}", "skill": skill, "inputs": {"n": f"s{n - 1}.n"}} for n in range(1, steps)]
    result = tasks.run(plan={"steps": [{"id": "s0", "skill": skill, "arguments": {"n": 0}}, *later]})
    assert result.data[f"s{steps - 1}"] == {"n": steps}, result


def chains(tasks: Tasks, rounds: int) -> Table:
    """The chains take turns, so that other work on the machine slows all alike."""
    times = {(skill, steps): list[float]() for skill in SKILLS for steps in SIZES}
    for _ in range(rounds):
        for (skill, steps), taken in times.items():
            taken.append(seconds(partial(run_chain, tasks, skill, steps)))
    yield ["step", *(f"{steps} steps, ms" for steps in SIZES)]
    for skill in SKILLS:
        yield [skill, *(f"{1000 * median(times[skill, steps]):.0f}" for steps in SIZES)]


def main(
    store: Annotated[
        str | None, Option(metavar="URL", help="A PostgreSQL database. Default: a new SQLite file.")
    ] = None,
    rounds: Annotated[int, Option(min=1)] = 15,
) -> None:
    registry = SkillRegistry()
    for skill in SKILLS:
        registry.register({"name": skill, "read_only": skill == "read-only"}, lambda given: {"n": given["n"] + 1})
    with TemporaryDirectory() as folder, Tasks(registry, store=store or f"{folder}/tasks.db") as tasks:
        tasks.open()
        print_table(chains(tasks, rounds))
