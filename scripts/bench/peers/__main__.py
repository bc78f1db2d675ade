"""The benchmark itself, which command.py starts in the environment that has every contender."""

import re
import sys
from pathlib import Path

from bench.peers import chart, models, tables
from bench.peers.accuracy import best
from bench.peers.contenders import PEERS
from bench.peers.measure import measure, measure_speed
from bench.peers.task import SETS, Task
from bench.shared.data import ROOT
from bench.shared.tables import print_table

PAGE = ROOT / "docs" / "peers.md"


def main(folder: str, taught: str, speed: str, *names: str) -> None:
    models.fetch()
    if taught:
        tasks = [Task(Path(folder, name), Path(taught, f"{name}.jsonl")) for name in names]
        print_table(tables.taught({task: {peer: best(peer, task) for peer in PEERS} for task in tasks}))
        return

    tasks = [Task(Path(folder, name)) for name in names]
    tasks += [Task(task.folder, task.file("train10")) for task in tasks if task.file("train10").exists()]
    if speed:
        print_table(tables.latency([measure_speed(task) for task in tasks]))
        print(tables.load())
        return

    outcomes = []
    for task in tasks:
        print(f"Measuring {task}", file=sys.stderr)
        outcomes.append(measure(task))

    parts = tables.parts(outcomes)
    print(*parts.values(), sep="\n\n")
    if {*names} == {*SETS}:
        between_markers = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
        PAGE.write_text(between_markers.sub(lambda at: f"{at[1]}\n{parts[at[2]]}\n\n{at[3]}", PAGE.read_text()))
        chart.draw(outcomes, PAGE.with_suffix(".png"))


main(*sys.argv[1:])
