"""The public sets that `python scripts/sets` builds, and the files that benchmarks make of them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument, Option

from skillpick import Router, SkillpickError
from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.skills.case import Case, read_cases

ROOT = Path(__file__).resolve().parents[3]
WORKPLACE = ROOT / "examples" / "workplace"
TAUGHT_SETS = ["clinc150", "banking77", "metatool", "massive_zh", "bfcl_live"]
_OPENINGS = ("", "hey ", "hi, ", "ok ", "so ", "um ", "please ", "quick one: ", "sorry, ", "well ")

Row = dict[str, Any]
"""A skill or a case, as its file has it."""


class Split(StrEnum):
    val = "val"
    test = "test"


SetsFolder = Annotated[
    Path,
    Argument(metavar="SETS", exists=True, file_okay=False, resolve_path=True, help="Built by `python scripts/sets`."),
]
OnSplit = Annotated[Split, Option(help="Choose methods on val. Test is for reporting.")]


@dataclass
class Sets:
    folder: Path
    split: str = "test"
    """The part that is measured, where no other is named."""

    def file(self, name: str, part: str | None = None) -> Path:
        file = self.folder / name / f"{part or self.split}.jsonl"
        if not file.exists():
            raise SkillpickError(f"There is no {file}. Build it with `python scripts/sets {self.folder} {name}`.")
        return file

    def having_split(self, *names: str) -> list[str]:
        """Some sets have no val file."""
        return [name for name in names if self.file(name, "test").with_stem(self.split).exists()]

    def rows(self, name: str, part: str | None = None) -> list[Row]:
        return read_rows(self.file(name, part))

    def requests(self, name: str, part: str | None = None) -> list[str]:
        return [row["request"] for row in self.rows(name, part)]

    def cases(self, name: str, part: str | None = None) -> list[Case]:
        return read_cases(self.file(name, part))

    def router(self, name: str, **settings: Any) -> Router:
        """`examples`, `traffic` and `calibrate` each take a part of the set, such as "train10", or a list of rows."""
        with TemporaryDirectory() as folder:
            for key in settings.keys() & {"examples", "traffic", "calibrate"}:
                given, scratch = settings[key], Path(folder, f"{key}.jsonl")
                settings[key] = self.file(name, given) if isinstance(given, str) else write_rows(scratch, given)
            return Router.load(self.file(name, "skills"), **{"top_k": 5} | settings)  # So that recall is at 5.

    def evaluated(self, name: str, **settings: Any) -> Evaluation:
        return evaluate(self.router(name, **settings), self.cases(name))


def written_file(folder: Path, name: str) -> Path:
    """The examples that `skillpick teach` wrote for a set."""
    file = folder / f"{name}.jsonl"
    if not file.exists():
        raise SkillpickError(f"There is no {file}. Run `skillpick teach` on {name}, and copy its examples there.")
    return file


def read_rows(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def write_rows(file: Path, rows: Iterable[object]) -> Path:
    with file.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(row) + "\n" for row in rows)
    return file


def stretched(cases: list[Row], count: int) -> list[Row]:
    """Up to ten times as many cases: past their own number, the requests come again with an opening such as "hey"."""
    pairs = islice(product(_OPENINGS, cases), count)
    return [case | {"request": opening + case["request"]} for opening, case in pairs]
