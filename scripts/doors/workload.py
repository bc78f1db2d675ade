"""The catalogues, cases and requests that every door is given."""

import json
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

from doors.clients import ROOT
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, load_encoder
from skillpick.index.encoders.base import Encoder
from skillpick.index.pieces import sentences
from skillpick.skills.case import read_cases, read_traffic

RUNNABLE = ROOT / "examples/skills/date_utils"
CASES = 200
LONG = 10_000
"""Tokens."""

_SETTINGS = f"""
sources = ["skills.jsonl", {json.dumps(str(RUNNABLE))}]
cases = "cases.jsonl"
gate = {{min_accuracy = 0, allow_model_labels = true}}
"""


class Requests(NamedTuple):
    title: str
    encoder: Encoder
    texts: Iterator[str]
    """None comes twice, so none is answered from memory."""
    long: bool


def write_project(sets: Path, folder: Path, size: int) -> None:
    """Seal-Tools' skills, those with cases first, and one that runs. A case whose skill is left out expects none."""
    cases = read_cases(sets / "seal_tools/test.jsonl")[:CASES]
    tested = {name for case in cases for name in case.expected}
    every = map(json.loads, (sets / "seal_tools/skills.jsonl").read_text().splitlines())
    skills = {each["name"]: each for each in sorted(every, key=lambda each: each["name"] not in tested)[: size - 1]}
    rows = ({"request": case.request, "expected": list(skills.keys() & case.expected)} for case in cases)
    (folder / "skills.jsonl").write_text("\n".join(map(json.dumps, skills.values())))
    (folder / "cases.jsonl").write_text("\n".join(json.dumps(row | {"labelled_by": "model"}) for row in rows))
    (folder / "requests.txt").write_text("\n".join(read_traffic(sets / "clinc150/val.jsonl")[:CASES]))
    (folder / "skillpick.toml").write_text(_SETTINGS)


def requests(sets: Path) -> Iterator[Requests]:
    for language, model, short, long, stop in [
        ("English", ENGLISH, "seal_tools/test.jsonl", "seal_tools/multi.jsonl", ""),
        ("Chinese", MULTILINGUAL, "massive_zh/test.jsonl", "massive_zh/train.jsonl", "。"),
    ]:
        encoder = load_encoder(model.name)
        numbered = (f"{text} {number}" for number, text in zip(count(), cycle(read_traffic(sets / short))))
        yield Requests(f"short, {language}", encoder, numbered, long=False)
        distinct = dict.fromkeys(each + stop for text in read_traffic(sets / long) for each in sentences(text))
        yield Requests(f"{LONG:,} tokens, {language}", encoder, _joined(cycle(distinct), encoder), long=True)


def _joined(distinct: Iterator[str], encoder: Encoder) -> Iterator[str]:
    """A sentence that is repeated within a request would be read only once."""
    while True:
        taken, tokens = list[str](), 0
        while tokens < LONG:
            taken.append(next(distinct))
            tokens += encoder.count_tokens(taken[-1])
        yield " ".join(taken)
