"""Runs skillpick beside semantic-router, LlamaIndex and ratel-ai, and writes the tables and chart of docs/peers.md.

Needs Linux and the run extra, for uv. The environments and results are kept in ~/.cache/skillpick-peers.
"""

import os
import subprocess
import sys
from typing import Annotated

from typer import Argument, BadParameter

from bench.peers.environments import WORK, WORKSHOP
from bench.peers.task import SETS
from bench.shared.data import ROOT, Sets, SetsFolder

QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1", "OTEL_SDK_DISABLED": "true"}
CACHES = {"SKILLPICK_CACHE_DIR": str(WORK / "skillpick"), "FASTEMBED_CACHE_PATH": str(WORK / "fastembed")}


def main(
    sets: SetsFolder,
    names: Annotated[
        list[str] | None, Argument(help="Print the tables for these sets, and leave the docs alone.")
    ] = None,
) -> None:
    for name in names or SETS:
        if name not in SETS:
            raise BadParameter(f"{name} is not one of {', '.join(SETS)}.")
        Sets(sets).file(name)  # A missing set is reported before anything is installed.
    command = [WORKSHOP.python, "-m", "bench.peers", sets, *(names or SETS)]
    sys.exit(subprocess.run(command, cwd=ROOT / "scripts", env=os.environ | QUIET | CACHES).returncode)
