"""Times `skillpick eval` on banking77, beside the time to embed its cases.

The figures are CPU seconds of whole processes, which other work on the machine does not inflate.
"""

import sys
from collections.abc import Iterable
from typing import Annotated

from typer import Option

from bench.shared.data import Sets, SetsFolder, stretched, write_rows
from bench.shared.processes import SKILLPICK, empty_cache, measured, skillpick
from bench.shared.tables import Table, print_table

EMBED = """
import json, sys
from skillpick.index.encoders import ENGLISH, fast_encoder
fast_encoder(ENGLISH).encode([json.loads(line)["request"] for line in open(sys.argv[1])])
"""


def times(sets: Sets, counts: Iterable[int]) -> Table:
    yield ["cases", "embedding them", "`eval`", "`eval` after an edit"]
    first, *others = sets.rows("banking77", "skills")
    for count in counts:
        cases = stretched(sets.rows("banking77", "test") + sets.rows("banking77", "train"), count)
        with empty_cache() as folder:
            file, skills = write_rows(folder / "cases.jsonl", cases), folder / "skills.jsonl"
            skillpick("index", "-c", write_rows(skills, [first, *others]))
            runs = [measured(sys.executable, "-c", EMBED, file)]
            for edit in ("", " Reworded."):
                write_rows(skills, [first | {"description": first["description"] + edit}, *others])
                runs.append(measured(*SKILLPICK, "eval", file, "-c", skills, "--json"))
        yield [f"{len(cases):,}", *(f"{run.cpu_seconds:.1f} s" for run in runs)]


def main(
    sets: SetsFolder,
    cases: Annotated[list[int] | None, Option(min=1, help="How many. Repeatable. Default: 3080 and 55000.")] = None,
) -> None:
    print_table(times(Sets(sets), cases or (3080, 55_000)))
