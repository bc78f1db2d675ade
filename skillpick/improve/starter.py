"""The files that a new project starts with."""

import json
from collections.abc import Sequence
from pathlib import Path

from skillpick.index.pieces import sentences
from skillpick.index.terms import spaced
from skillpick.skills.catalogue import Catalogue

CASES_FILE = Path("cases.jsonl")
_STARTER_SKILLS = 3

_SETTINGS = """\
sources = {sources}
cases = ["{cases}"]  # Labelled requests to test with. The router never learns from these.
# examples = ["examples.jsonl"]  # Other labelled requests, to learn from: the quickest way to a higher accuracy.
# overlay = "overlay.yaml"  # Rewords, pins or hides skills whose files you do not own.

# `skillpick gate` fails a release under these floors.
[gate]
min_accuracy = 0.85

[gate.floors]
recall_at_k = 0.95
"""


def present_cases() -> Path | None:
    """The team's own file of cases, if it goes by the usual name."""
    return next(
        filter(Path.exists, map(CASES_FILE.with_suffix, (".jsonl", ".csv", ".tsv", ".xlsx", ".yaml", ".yml"))), None
    )


def starter_settings(sources: Sequence[Path], cases: Path) -> str:
    # A JSON list of texts is also one in TOML.
    paths = json.dumps([source.as_posix() for source in dict.fromkeys(sources)], ensure_ascii=False)
    return _SETTINGS.format(sources=paths, cases=cases)


def starter_cases(catalogue: Catalogue) -> str:
    """They show the format and prove nothing, so they are marked as a model's, which the gate does not count."""
    rows = [
        ((sentences(skill.description) or [spaced(skill.bare_name)])[0][:200], [skill.name])
        for skill in catalogue.skills[:_STARTER_SKILLS]
    ]
    cases = (
        {"request": request, "expected": expected, "labelled_by": "model", "tags": ["starter"]}
        for request, expected in [*rows, ("how do whales sleep", [])]
    )
    return "".join(f"{json.dumps(case, ensure_ascii=False)}\n" for case in cases)
