"""The catalogues, cases and requests that every door is given."""

import json
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from bench.shared.data import ROOT, Sets, write_rows
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, load_encoder
from skillpick.index.encoders.base import Encoder
from skillpick.index.pieces import sentences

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


def write_project(sets: Sets, folder: Path, size: int) -> None:
    """Seal-Tools' skills, those with cases first, and one that runs. A case whose skill is left out expects none."""
    cases = sets.rows("seal_tools")[:CASES]
    tested = {name for case in cases for name in case["expected"]}
    skills = sorted(sets.rows("seal_tools", "skills"), key=lambda skill: skill["name"] not in tested)[: size - 1]
    names = {skill["name"] for skill in skills}
    write_rows(folder / "skills.jsonl", skills)
    write_rows(folder / "cases.jsonl", (case | {"expected": list(names & {*case["expected"]})} for case in cases))
    (folder / "skillpick.toml").write_text(_SETTINGS)


def requests(sets: Sets) -> Iterator[Requests]:
    for language, model, name, long, stop in [
        ("English", ENGLISH, "seal_tools", "multi", ""),
        ("Chinese", MULTILINGUAL, "massive_zh", "train", "。"),
    ]:
        encoder = load_encoder(model.name)
        numbered = (f"{text} {number}" for number, text in enumerate(cycle(sets.requests(name))))
        yield Requests(f"short, {language}", encoder, numbered, long=False)
        distinct = dict.fromkeys(each + stop for text in sets.requests(name, long) for each in sentences(text))
        yield Requests(f"{LONG:,} tokens, {language}", encoder, _joined(cycle(distinct), encoder), long=True)


def _joined(distinct: Iterator[str], encoder: Encoder) -> Iterator[str]:
    """A sentence that is repeated within a request would be read only once."""
    while True:
        taken, tokens = list[str](), 0
        while tokens < LONG:
            taken.append(next(distinct))
            tokens += encoder.count_tokens(taken[-1])
        yield " ".join(taken)
