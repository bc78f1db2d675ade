"""Runs `skillpick compare` on sgd_merged against itself, and against each of the five paraphrases of its skills."""

import json

from bench.shared.data import Sets, SetsFolder
from bench.shared.processes import skillpick
from bench.shared.tables import Table, print_table


def comparisons(sets: Sets) -> Table:
    yield ["after", "accuracy", "change in points", "fixed", "broken", "p", "verdict"]
    cases, before = sets.file("sgd_merged"), sets.file("sgd_merged", "skills")
    for version in ("skills", *(f"skills_v{number}" for number in range(1, 6))):
        after = sets.file("sgd_merged", version)
        found = json.loads(skillpick("compare", cases, "-c", before, "--against", after, "--json"))
        change, low, high = (f"{100 * share:+.1f}" for share in (found["change"], *found["interval"]))
        yield [
            version,
            f"{found['after']['accuracy']:.1%}",
            f"{change} ({low} to {high})",
            len(found["fixed"]),
            len(found["broken"]),
            f"{found['p_value']:.2g}",
            found["verdict"],
        ]


def main(sets: SetsFolder) -> None:
    print_table(comparisons(Sets(sets)))
