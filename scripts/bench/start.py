"""Times a start from the cache, and the first loading of examples, on clinc150."""

import shutil
import sys
from functools import partial
from pathlib import Path
from statistics import median

from bench.shared.data import Sets, SetsFolder, stretched, write_rows
from bench.shared.processes import SKILLPICK, empty_cache, measured, seconds
from bench.shared.tables import Table, print_table
from skillpick import Router

RUNS = 7


def cached(skills: Path) -> Table:
    yield ["", "seconds", "peak memory"]
    for title, command in {
        "`skillpick route`": (*SKILLPICK, "route", "will it rain?", "-c", skills),
        '`python -c "import onnxruntime, faiss"`': (sys.executable, "-c", "import onnxruntime, faiss"),
    }.items():
        measured(*command)  # Fills the caches.
        runs = [measured(*command) for _ in range(RUNS)]
        yield [title, f"{median(run.seconds for run in runs):.2f}", f"{median(run.megabytes for run in runs):.0f} MB"]


def with_examples(sets: Sets, skills: Path) -> Table:
    """The second load finds the embeddings in the cache, but not the fit, so the difference is the embedding."""
    yield ["examples", "embedding", "reading and fitting", "peak memory"]
    train = sets.rows("clinc150", "train")
    for examples in (sets.rows("clinc150", "train10"), train, stretched(train, 10 * len(train))):
        with empty_cache() as folder:
            file = write_rows(folder / "examples.jsonl", examples)
            Router.load(skills)
            first = seconds(partial(Router.load, skills, examples=file))
            shutil.rmtree(folder / "cache" / "fit")
            second = seconds(partial(Router.load, skills, examples=file))
            shutil.rmtree(folder / "cache" / "fit")
            megabytes = measured(*SKILLPICK, "index", "-c", skills, "--examples", file).megabytes
        yield [f"{len(examples):,}", f"{first - second:.1f} s", f"{second:.1f} s", f"{megabytes:,.0f} MB"]


def main(sets: SetsFolder) -> None:
    skills = Sets(sets).file("clinc150", "skills")
    print_table(cached(skills))
    print_table(with_examples(Sets(sets), skills))
