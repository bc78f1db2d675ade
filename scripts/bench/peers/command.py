"""Runs skillpick beside semantic-router, LlamaIndex and ratel-ai, and writes the tables and chart of docs/peers.md.

Needs Linux and the run extra, for uv. The environments and results are kept in ~/.cache/skillpick-peers.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from bench.peers.environments import WORK, WORKSHOP
from bench.peers.task import SETS
from bench.shared.data import ROOT, TAUGHT_SETS, Sets, SetsFolder, written_file

QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1", "OTEL_SDK_DISABLED": "true"}
CACHES = {"SKILLPICK_CACHE_DIR": str(WORK / "skillpick"), "FASTEMBED_CACHE_PATH": str(WORK / "fastembed")}


def main(
    sets: SetsFolder,
    names: Annotated[
        list[str] | None, Argument(help="Print the tables for these sets, and leave the docs alone.")
    ] = None,
    taught: Annotated[
        Path | None,
        Option(metavar="FOLDER", resolve_path=True, help="Print only the peers' top1, with the examples in SET.jsonl."),
    ] = None,
    speed: Annotated[bool, Option("--speed", help="Print only the time of a request.")] = False,
) -> None:
    names = names or (TAUGHT_SETS if taught else SETS)
    for name in names:
        if name not in SETS:
            raise BadParameter(f"{name} is not one of {', '.join(SETS)}.")
        Sets(sets).file(name)  # A missing set is reported before anything is installed.
        if taught:
            written_file(taught, name)
    command = [WORKSHOP.python, "-m", "bench.peers", sets, taught or "", "speed" if speed else "", *names]
    sys.exit(subprocess.run(command, cwd=ROOT / "scripts", env=os.environ | QUIET | CACHES).returncode)
