"""The distortions of `skillpick eval --stress` on the public sets, from descriptions and with ten examples a skill.

A cell holds the figure under the distortion, and its distance from the plain one on the same cases. With --peers,
each peer runs at its best settings for the plain set. A peer always answers, so it has no share of selects.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Annotated

from typer import Argument, Option

from bench.shared.data import ROOT, OnSplit, Sets, SetsFolder, Split
from bench.shared.tables import print_table
from skillpick.eval.evaluation import evaluate
from skillpick.eval.stress import DISTORTIONS, under_stress
from skillpick.skills.case import Case

SETS = ["clinc150", "banking77", "metatool", "massive_zh"]


def main(
    folder: SetsFolder,
    names: Annotated[list[str] | None, Argument(help=f"By default {', '.join(SETS)}.")] = None,
    split: OnSplit = Split.test,
    sample: Annotated[int, Option(min=1, help="In-scope cases of each set.")] = 500,
    peers: Annotated[bool, Option("--peers", help="Beside the peers, in the environments of `bench peers`.")] = False,
) -> None:
    if not peers:
        return print_table(_table(Sets(folder, split), names or SETS, sample, peers=False))
    from bench.peers.command import CACHES, QUIET
    from bench.peers.environments import WORKSHOP

    command = [WORKSHOP.python, "-m", "bench.stress", folder, split, str(sample), *(names or SETS)]
    sys.exit(subprocess.run(command, cwd=ROOT / "scripts", env=os.environ | QUIET | CACHES).returncode)


def _table(sets: Sets, names: list[str], sample: int, *, peers: bool) -> Iterator[list[str]]:
    yield ["set", "from", "router", "plain", *(f"{each.name}: {each.metric}" for each in DISTORTIONS)]
    for name in names:
        in_scope = [case for case in sets.cases(name) if case.expected]
        cases = Random(0).sample(in_scope, min(sample, len(in_scope)))
        for taught in (False, True) if (sets.folder / name / "train10.jsonl").exists() else (False,):
            labels = [name, "ten examples" if taught else "descriptions"]
            evaluation = evaluate(sets.router(name, **{"examples": "train10"} if taught else {}), cases)
            rows = under_stress(evaluation).values()
            cells = [_cell(100 * row["plain"], 100 * row["distorted"]) if row["cases"] else "-" for row in rows]
            yield [*labels, "skillpick", f"{100 * evaluation.shares['top1']:.1f}", *cells]
            yield from ([*labels, *row] for row in (_peers(sets, name, cases, taught) if peers else ()))


def _peers(sets: Sets, name: str, cases: list[Case], taught: bool) -> Iterator[list[str]]:
    from bench.peers.accuracy import best, trial
    from bench.peers.contenders import PEERS
    from bench.peers.task import Task

    task = Task(sets.folder / name, sets.file(name, "train10") if taught else None)
    names = [skill["name"] for skill in task.rows("skills")]
    for peer in PEERS:
        settings = best(peer, task).settings

        def top1(some: list[Case], peer=peer, settings=settings) -> float:
            return trial(peer, task, [case.model_dump(mode="json") for case in some], settings).top1

        row = [peer.name, f"{top1(cases):.1f}"]
        for distortion in DISTORTIONS:
            pairs = [(case, changed) for case in cases if (changed := distortion.of(case, names))]
            measured = pairs and distortion.metric == "top1"
            row.append(_cell(*(top1(list(side)) for side in zip(*pairs, strict=True))) if measured else "-")
        yield row


def _cell(plain: float, distorted: float) -> str:
    return f"{distorted:.1f} ({distorted - plain:+.1f})"


if __name__ == "__main__":  # In the environment that has every peer.
    folder, split, sample, *names = sys.argv[1:]
    print_table(_table(Sets(Path(folder), split), names, int(sample), peers=True))
