"""Fits the router's coefficients on the train and val files of the public sets, and compares them with those shipped.

    python scripts/fit SETS [--write confidence | --write follow-ups]

Nothing is saved without --write. Confidence is fitted on the routes of the shipped follow-up coefficients, so write
those first.
"""

import argparse
import json
import re
from pathlib import Path

import confidence
import follow_ups

from skillpick.router.parameters import COEFFICIENTS, COEFFICIENTS_FILE

PARTS = {"confidence": confidence.fit, "follow-ups": follow_ups.fit}


def largest_change(new: dict | float, old: dict | float) -> float:
    return max(largest_change(new[name], old[name]) for name in new) if isinstance(new, dict) else abs(new - old)


def write(part: str, tables: dict) -> None:
    saved = json.loads(COEFFICIENTS_FILE.read_bytes())
    saved["origins"][part] = "Written by scripts/fit."
    saved["coefficients"] |= tables
    a_line_a_feature = re.sub(r'\{\s+("description"[^}]*?)\s+\}', _on_one_line, json.dumps(saved, indent=2))
    COEFFICIENTS_FILE.write_text(a_line_a_feature + "\n", "utf-8")


def _on_one_line(match: re.Match[str]) -> str:
    return "{" + " ".join(match[1].split()) + "}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, metavar="SETS", help="the folder of public sets")
    parser.add_argument("--write", choices=PARTS, help="replace these shipped coefficients")
    arguments = parser.parse_args()
    for part, fit in PARTS.items():
        if arguments.write in (None, part):
            tables = fit(arguments.sets)
            print(f"{part}: the shipped coefficients differ by up to {largest_change(tables, COEFFICIENTS):.3f}.\n")
            if arguments.write:
                write(part, tables)


if __name__ == "__main__":
    main()
