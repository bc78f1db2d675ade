"""Measures `skillpick hook`: how often it names the right skill, how often it is rightly silent, and its time."""

import json
import sys
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from bench.shared.data import OnSplit, Row, Sets, SetsFolder, Split, written_file
from bench.shared.processes import SKILLPICK, measured, skillpick
from bench.shared.tables import Table, print_table
from skillpick import Router
from skillpick.index.pieces import ends
from skillpick.integrations.coding_agents.advice import MOST_NAMED, fitting
from skillpick.integrations.coding_agents.prompts import LONGEST_PROMPT

RUNS = 15
_FLOORS = (0.3, 0.5, 0.6, 0.7, 0.8, 0.9)
_WITH_STRANGERS = {"metatool": "banking77", "banking77": "metatool", "clinc150": "metatool"}
"""Each set, and the one whose requests it is to be silent on."""
_SAMPLE = 400


def routes(router: Router, rows: list[Row]) -> list:
    return router.route_many([ends(row["request"], LONGEST_PROMPT) for row in rows], MOST_NAMED, cache=True)


def hits(named: list[list], rows: list[Row], most: int = MOST_NAMED) -> list[bool]:
    return [any(skill.name in row["expected"] for skill in each[:most]) for each, row in zip(named, rows, strict=True)]


def on_skillsbench(sets: Sets, examples: Path | None) -> Table:
    tasks, others = sets.rows("skillsbench"), sets.rows("clinc150")
    yield ["", "names a right skill", "a right skill first", "skills named", "silent on clinc150"]
    for title, file in {"from descriptions": None, **({"after `teach`": examples} if examples else {})}.items():
        router = Router.load(sets.file("skillsbench", "skills"), examples=file)
        named, silent = (
            list(map(fitting, routes(router, tasks))),
            [not fitting(each) for each in routes(router, others)],
        )
        right = [
            f"{fmean(found):.0%} ({sum(found)} of {len(found)})"
            for found in (hits(named, tasks), hits(named, tasks, 1))
        ]
        yield [title, *right, f"{fmean(map(len, named)):.1f}", f"{fmean(silent):.1%} of {len(silent):,}"]


def by_floor(sets: Sets, written: Path | None) -> Table:
    """The mean over the sets, with and without examples."""
    trials = []
    for name, strangers in _WITH_STRANGERS.items():
        own, others = (_sample([row for row in sets.rows(each) if row["expected"]]) for each in (name, strangers))
        for file in [None, *([written_file(written, name)] if written else [])]:
            router = Router.load(sets.file(name, "skills"), examples=file)
            trials.append((own, routes(router, own), routes(router, others)))
    yield ["speaks from", "names a right skill", "silent on another set's requests"]
    for floor in _FLOORS:
        right = (fmean(hits([fitting(each, floor) for each in found], rows)) for rows, found, _ in trials)
        silent = (fmean(not fitting(each, floor) for each in found) for _, _, found in trials)
        yield [floor, f"{fmean(right):.1%}", f"{fmean(silent):.1%}"]


def _sample(rows: list[Row]) -> list[Row]:
    return rows[:: max(len(rows) // _SAMPLE, 1)]


def times(sets: Sets, examples: Path | None) -> Table:
    """The skills are SKILL.md folders, as a host has them, and the commands take turns."""
    with TemporaryDirectory() as scratch:
        for row in sets.rows("skillsbench", "skills"):
            (folder := Path(scratch, "skills", row["name"])).mkdir(parents=True)
            description = json.dumps(row.get("description") or row["name"], ensure_ascii=False)
            (folder / "SKILL.md").write_text(f"---\ndescription: {description}\n---\n{row['body']}", "utf-8")
        variants = {"`skillpick hook`": ["-c", Path(scratch, "skills")]}
        if examples:
            variants["the same after `teach`"] = [*variants["`skillpick hook`"], "--examples", examples]
        sent = json.dumps({"prompt": "find the transit period of the exoplanet in this light curve"})
        commands = {'`python -c "import onnxruntime, faiss"`': (sys.executable, "-c", "import onnxruntime, faiss")}
        for title, options in variants.items():
            skillpick("hook", "--prepare", *options)
            if not skillpick("hook", *options, stdin=sent):
                sys.exit("The hook was silent, so its time would say nothing.")
            commands[title] = (*SKILLPICK, "hook", *options)
        rounds = [[measured(*command, stdin=sent) for command in commands.values()] for _ in range(RUNS)]
    medians = [
        (median(run.seconds for run in runs), median(run.cpu_seconds for run in runs))
        for runs in zip(*rounds, strict=True)
    ]
    yield ["", "seconds", "times the import", "processor seconds", "times the import"]
    for title, (wall, cpu) in zip(commands, medians, strict=True):
        yield [title, f"{wall:.3f}", f"{wall / medians[0][0]:.2f}", f"{cpu:.3f}", f"{cpu / medians[0][1]:.2f}"]


def main(
    sets: SetsFolder,
    examples: Annotated[Path | None, Option(metavar="FILE", help="What `teach` wrote for skillsbench.")] = None,
    split: OnSplit = Split.test,
    written: Annotated[Path | None, Option(metavar="DIR", help="With val: what `teach` wrote for each set.")] = None,
) -> None:
    if split is Split.val:
        print_table(by_floor(Sets(sets, split), written))
    else:
        print_table(on_skillsbench(Sets(sets), examples))
        print_table(times(Sets(sets), examples))
