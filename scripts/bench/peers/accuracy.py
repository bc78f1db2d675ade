"""Scores answers, and finds each peer's best settings."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from bench.peers.adapters.bare import int8
from bench.peers.contenders import Contender
from bench.peers.environments import WORK
from bench.peers.models import full_precision
from bench.peers.task import TOP, Embed, Job, Row, Settings, Task
from skillpick.index.cache import fingerprint

VAL_CASES = 1000
VAL_CASES_WRITTEN = 500
"""`teach` writes up to three times as many examples, and some peers slow down in proportion."""


class Score(NamedTuple):
    top1: float
    recall: float


@dataclass(frozen=True)
class Best:
    settings: Settings
    test: Score
    val: Score | None


def score(cases: list[Row], answers: list[list[str]]) -> Score:
    """In percent, as `skillpick eval` counts."""
    first, recalled = [], []
    for case, names in zip(cases, answers, strict=True):
        first.append(bool(names) and names[0] in case["expected"])
        recalled.append((all if case.get("needs_all") else any)(name in names[:TOP] for name in case["expected"]))
    return Score(100 * fmean(first), 100 * fmean(recalled))


def sample(cases: list[Row], count: int) -> list[Row]:
    return random.Random(0).sample(cases, min(count, len(cases)))


def _open_choices(peer: Contender, task: Task, start: Settings) -> dict[str, list[Any]]:
    """Those that can make a difference on this task."""
    matter = {
        "examples": False,
        "history": any(case.get("history") for case in task.cases("test")),
        "aggregation": task.taught and start["examples"] == "apart",
        "intent graph": task.taught,
    }
    choices = {key: values for key, values in peer.choices.items() if matter.get(key, True)}
    if not any(skill.get("input_schema") or skill.get("body") for skill in task.rows("skills")):
        choices["text"] = [text for text in choices["text"] if text != "whole"]
    return choices


def best(peer: Contender, task: Task) -> Best:
    """Chosen on val, or on test where the set has no val."""
    test, has_val = task.cases("test"), task.file("val").exists()
    cases = task.cases("val") if has_val else test
    if has_val or task.written:
        cases = sample(cases, VAL_CASES_WRITTEN if task.written else VAL_CASES)
    judge = partial(trial, peer, task, cases)
    # What suits joined examples differs from what suits them apart, so each gets a search of its own.
    starts = [peer.plain | {"examples": way} for way in peer.choices["examples"]] if task.taught else [peer.plain]
    settings = max((_climbed(start, _open_choices(peer, task, start), judge) for start in starts), key=judge)
    return Best(settings, trial(peer, task, test, settings), judge(settings) if has_val else None)


def _climbed(settings: Settings, choices: dict[str, list[Any]], judge: Callable[[Settings], Score]) -> Settings:
    """Changes one setting at a time, in two rounds. Aggregation has only the first: on a hybrid it is too slow."""
    for key in [*choices, *(key for key in choices if key != "aggregation")]:
        settings = max([settings, *(settings | {key: value} for value in choices[key])], key=judge)
    return settings


def trial(peer: Contender, task: Task, cases: list[Row], settings: Settings) -> Score:
    data = task.file("skills").read_bytes(), task.examples, json.dumps(cases)
    file = WORK / "accuracy" / f"{fingerprint(peer.environment.requirements, settings, *data)}.json"
    if not file.exists():
        with TemporaryDirectory() as store:
            job, embed = Job(task, settings, Path(), Path(store)), _remembering(task.folder)
            embed([job.query(case) for case in cases])
            answer = import_module(f"bench.peers.adapters.{peer.adapter}").start(job, embed)
            result = score(cases, [answer(case) for case in cases])
        print(f"{task}: {peer.name} {result.top1:.1f} / {result.recall:.1f} on {len(cases)}, {settings}", flush=True)
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(result))
    return Score(*json.loads(file.read_text()))


@lru_cache(maxsize=1)
def _remembering(folder: Path) -> Embed:
    """All peers and all trials on a set get the same vectors, so each text is embedded once."""
    task = Task(folder)
    embed, known = full_precision() if task.english else int8(task), dict[str, list[float]]()

    def remembered(texts: list[str]) -> list[list[float]]:
        if new := sorted({text for text in texts if text not in known}, key=len):
            known.update(zip(new, embed(new), strict=True))
        return [known[text] for text in texts]

    return remembered
