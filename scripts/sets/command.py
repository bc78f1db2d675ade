"""Builds the public sets of docs/benchmarks.md from pinned commits of their sources.

  python scripts/sets SETS                        # all of them, into the folder SETS
  python scripts/sets SETS banking77 clinc150     # only these
  python scripts/sets SETS --clones ~/src         # from clones that you have, such as ~/src/oos-eval
  python scripts/sets SETS --check OTHER          # and compare with the sets in another folder

Exits 1 if a file differs from the one that the manual's figures were measured on (with --check, from the one in OTHER),
and 2 if a source could not be read. The data is other people's: each set's module names its authors and licence.
"""

import hashlib
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from itertools import zip_longest
from pathlib import Path

from platformdirs import user_cache_path

from sets.rows import json_lines
from sets.sources import Clones, SourceError

NAMES = (
    "banking77",
    "bfcl_live",
    "bfcl_runs",
    "clinc150",
    "livemcpbench",
    "massive_zh",
    "metatool",
    "seal_tools",
    "sgd_merged",
    "skillsbench",
)
CHECKSUMS = Path(__file__).with_name("SHA256SUMS")
"""What `sha256sum */*.jsonl` prints in the folder of sets."""


def main(arguments: Sequence[str] | None = None) -> int:
    parser = ArgumentParser("python scripts/sets", description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("out", metavar="SETS", type=Path, help="the folder to write, with a folder for each set")
    parser.add_argument("names", metavar="NAME", nargs="*", help=f"of {', '.join(NAMES)}")
    parser.add_argument(
        "--clones",
        metavar="FOLDER",
        type=Path,
        default=user_cache_path("skillpick-sets"),
        help="where the sources' clones are; a missing one is fetched from GitHub (default: %(default)s)",
    )
    parser.add_argument("--check", metavar="OTHER", type=Path, help="another folder of sets, to compare line by line")
    options = parser.parse_intermixed_args(arguments)
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"there is no set {', '.join(unknown)}. The sets are {', '.join(NAMES)}.")
    if options.check and options.check.resolve() == options.out.resolve():
        parser.error(f"{options.out} would be overwritten and then compared with itself. Build into another folder.")
    return max(_build(name, Clones(options.clones), options.out, options.check) for name in options.names or NAMES)


def _build(name: str, clones: Clones, out: Path, other: Path | None) -> int:
    """Writes one set, prints a line for each of its files, and returns the exit status."""
    try:
        files = import_module(f"sets.{name}").build(clones)
    except SourceError as error:
        print(f"{name} was not built: {error}", file=sys.stderr)
        return 2
    (out / name).mkdir(parents=True, exist_ok=True)
    status = 0
    for part, rows in files.items():
        path, content = f"{name}/{part}.jsonl", json_lines(rows)
        (out / path).write_bytes(content)
        difference = _differs_from(other / path, content) if other else _differs_from_checksum(path, content)
        print(f"{path:<28}{len(rows):>7,} lines  {difference or 'same'}", flush=True)
        status |= bool(difference)
    return status


def _differs_from(file: Path, content: bytes) -> str | None:
    if not file.is_file():
        return f"DIFFERS: there is no {file}"
    pairs = zip_longest(content.splitlines(), file.read_bytes().splitlines())
    numbers = [number for number, (ours, theirs) in enumerate(pairs, 1) if ours != theirs]
    return f"DIFFERS in {len(numbers):,} of the lines, first in line {numbers[0]}" if numbers else None


def _differs_from_checksum(path: str, content: bytes) -> str | None:
    line = f"{hashlib.sha256(content).hexdigest()}  {path}"
    return None if line in CHECKSUMS.read_text("utf-8").splitlines() else f"DIFFERS from {CHECKSUMS.name}"
