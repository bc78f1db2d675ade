"""What several sets do to their skills and cases."""

import json
import random
import re
from collections.abc import Iterable
from typing import Any

Row = dict[str, Any]
"""A skill, a case or a run: one line of a file."""
Files = dict[str, list[Row]]
"""A set's rows, by the name of their file without `.jsonl`."""


def json_lines(rows: Iterable[Row]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def skill_name(label: str) -> str:
    """Has only the characters that platforms allow in a tool's name."""
    return re.sub(r"[^\w.-]", "_", label)


def case(request: str, *expected: str, **fields: object) -> Row:
    return {"request": request, "expected": list(expected), **fields}


def marked(cases: Iterable[Row], **fields: object) -> list[Row]:
    return [each | fields for each in cases]


def skills_from_labels(labels: Iterable[str]) -> list[Row]:
    """For a source that describes nothing: `card_arrival` gets the description "card arrival"."""
    return [{"name": skill_name(label), "description": label.replace("_", " ")} for label in sorted(set(labels))]


def ten_of_each_skill(cases: list[Row]) -> list[Row]:
    by_skill: dict[str, list[Row]] = {}
    for each in random.Random(0).sample(cases, len(cases)):
        by_skill.setdefault(each["expected"][0], []).append(each)
    return [each for group in by_skill.values() for each in group[:10]]


def held_out(test: list[Row], **others: list[Row]) -> Files:
    """The test file, and the other files without its requests, so that nothing is learnt from or chosen on those."""
    tested = set(map(_identity, test))
    return {"test": test} | {
        part: [each for each in cases if _identity(each) not in tested] for part, cases in others.items()
    }


def _identity(case: Row) -> str:
    return json.dumps([case["request"].lower(), case.get("history")])
