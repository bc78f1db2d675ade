"""The benchmark itself, which command.py starts in the environment that has every contender."""

import re
import sys
from pathlib import Path

from bench.peers import chart, models, tables
from bench.peers.measure import measure
from bench.peers.task import SETS, Task
from bench.shared.data import ROOT

PAGE = ROOT / "docs" / "peers.md"


def main(folder: str, *names: str) -> None:
    models.fetch()
    tasks = [Task(Path(folder, name), taught) for taught in (False, True) for name in names]
    outcomes = []
    for task in tasks:
        if not task.taught or task.file("train10").exists():
            print(f"Measuring {task}", file=sys.stderr)
            outcomes.append(measure(task))

    parts = tables.parts(outcomes)
    print(*parts.values(), sep="\n\n")
    if {*names} == {*SETS}:
        between_markers = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
        PAGE.write_text(between_markers.sub(lambda at: f"{at[1]}\n{parts[at[2]]}\n\n{at[3]}", PAGE.read_text()))
        chart.draw(outcomes, PAGE.with_suffix(".png"))


main(*sys.argv[1:])
