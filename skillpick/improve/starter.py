"""The files that a new project starts with."""

import json
from collections.abc import Sequence
from pathlib import Path

from skillpick.improve.teach.examples_file import ledger_of
from skillpick.index.pieces import sentences
from skillpick.index.terms import spaced
from skillpick.skills.case import STARTER_TAG
from skillpick.skills.catalogue import Catalogue

CASES_FILE = Path("cases.jsonl")
EXAMPLES_FILE = Path("examples.jsonl")
_STARTER_SKILLS = 3

_SETTINGS = """\
sources = {sources}
cases = ["{cases}"]  # Labelled requests to test with. The router never learns from these.
examples = ["{examples}"]  # Other labelled requests, to learn from. `skillpick teach` writes them.
# overlay = "overlay.yaml"  # Rewords, pins or hides skills whose files you do not own.

# The model for `skillpick teach`. Without one, run `skillpick teach --prompt`.
# [chat]
# model = "NAME"  # At OpenAI, with OPENAI_API_KEY. Elsewhere, add base_url and api_key_env.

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


def new_examples() -> Path:
    """A file for `teach` to fill. One of the team's own is not taken over unasked."""
    is_theirs = EXAMPLES_FILE.exists() and not ledger_of(EXAMPLES_FILE).exists()
    return "taught" / EXAMPLES_FILE if is_theirs else EXAMPLES_FILE


def usual_examples(listed: Sequence[Path]) -> Path:
    """Where `teach` writes: to the file that it wrote to before, or to an empty one such as `init` makes."""
    taught = [file for file in listed if ledger_of(file).exists()]
    empty = [file for file in listed if file.suffix == ".jsonl" and not (file.exists() and file.stat().st_size)]
    return next(iter(taught + empty), EXAMPLES_FILE)


def starter_settings(sources: Sequence[Path], cases: Path, examples: Path) -> str:
    # A JSON list of texts is also one in TOML.
    paths = json.dumps([source.as_posix() for source in dict.fromkeys(sources)], ensure_ascii=False)
    return _SETTINGS.format(sources=paths, cases=cases, examples=examples.as_posix())


def starter_cases(catalogue: Catalogue) -> str:
    """They show the format and prove nothing, so they are marked for `without_starters`."""
    rows = [
        ((sentences(skill.description) or [spaced(skill.bare_name)])[0][:200], [skill.name])
        for skill in catalogue.skills[:_STARTER_SKILLS]
    ]
    cases = (
        {"request": request, "expected": expected, "labelled_by": "model", "tags": [STARTER_TAG]}
        for request, expected in [*rows, ("how do whales sleep", [])]
    )
    return "".join(f"{json.dumps(case, ensure_ascii=False)}\n" for case in cases)
