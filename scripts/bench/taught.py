"""Measures what the examples of `skillpick teach` add, and what they cost when only some skills have them.

TAUGHT is a folder with an examples file for each set, such as banking77.jsonl, as `skillpick teach` writes it.
`python scripts/bench peers SETS --taught TAUGHT` gives other routers the same examples.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Argument

from bench.accuracy import ece, percent
from bench.shared.data import TAUGHT_SETS, OnSplit, Row, Sets, SetsFolder, Split, read_rows, written_file
from bench.shared.tables import Table, print_table
from skillpick.eval.result import Result

_EVERY_NTH_SKILL = {"an eighth": 8, "a third": 3, "half": 2}

Examples = dict[str, list[Row]]
"""By the name of their set."""
Before = Callable[[str], list[Result]]
"""A set's results from descriptions alone."""


def gains(sets: Sets, before: Before, written: Examples, real: Examples) -> Table:
    def cell(results: list[Result]) -> str:
        return f"{percent(results, 'top1')} ({ece(results)})"

    yield ["top1 (ece)", *written]
    yield ["descriptions alone", *(cell(before(name)) for name in written)]
    both = {name: written[name] + real[name] for name in real}
    for title, examples in {"`teach` alone": written, "`teach` and ten real examples a skill": both}.items():
        runs = (sets.evaluated(name, examples=examples[name]) if name in examples else None for name in written)
        yield [title, *(cell(run.results) if run else "-" for run in runs)]


def uneven(sets: Sets, before: Before, kind: str, examples: Examples) -> Table:
    """Examples that expect no skill stay in, since `teach` writes them however few skills it teaches."""
    yield [f"top1, {kind}", "taught", "untaught skills: before", "after", "taught skills: before", "after", "ece after"]
    for name, rows in examples.items():
        for share, step in _EVERY_NTH_SKILL.items():
            taught = {skill["name"] for skill in sets.rows(name, "skills")[::step]}
            after = sets.evaluated(name, examples=[row for row in rows if taught.issuperset(row["expected"])]).results
            groups = [
                [each for each in results if each.expected and (each.expected[0] in taught) == has_examples]
                for has_examples in (False, True)
                for results in (before(name), after)
            ]
            yield [name, share, *(percent(group, "top1") for group in groups), ece(after)]


def main(
    folder: SetsFolder,
    taught: Annotated[Path, Argument(metavar="TAUGHT", exists=True, file_okay=False)],
    names: Annotated[list[str] | None, Argument(help=f"The default is {', '.join(TAUGHT_SETS)}.")] = None,
    on: OnSplit = Split.test,
) -> None:
    sets = Sets(folder, on)
    written = {name: read_rows(written_file(taught, name)) for name in sets.having_split(*names or TAUGHT_SETS)}
    real = {name: sets.rows(name, "train10") for name in written if sets.file(name).with_stem("train10").exists()}
    before = cache(lambda name: sets.evaluated(name).results)
    print_table(gains(sets, before, written, real))
    print_table(uneven(sets, before, "written examples", written))
    print_table(uneven(sets, before, "ten real examples", real))
