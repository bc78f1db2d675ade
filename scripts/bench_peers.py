"""Runs skillpick beside semantic-router, LlamaIndex and ratel-ai, and writes the tables and chart of docs/peers.md.

python scripts/bench_peers.py SETS [--sets NAME ...]
"""

import argparse
import os
import subprocess
from pathlib import Path

from peers.environments import WORK, WORKSHOP
from peers.task import SETS

QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1", "OTEL_SDK_DISABLED": "true"}
CACHES = {"SKILLPICK_CACHE_DIR": str(WORK / "skillpick"), "FASTEMBED_CACHE_PATH": str(WORK / "fastembed")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Environments and results are kept in {WORK}.")
    parser.add_argument("folder", metavar="SETS", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS, help="print these, and leave the docs alone")
    arguments = parser.parse_args()
    if missing := [name for name in arguments.sets if not (arguments.folder / name).is_dir()]:
        parser.error(f"{arguments.folder} has no {', '.join(missing)}. Name the sets that it has with --sets.")
    command = [WORKSHOP.python, "-m", "peers", arguments.folder.resolve(), *arguments.sets]
    variables = os.environ | QUIET | CACHES
    raise SystemExit(subprocess.run(command, cwd=Path(__file__).parent, env=variables).returncode)


if __name__ == "__main__":
    main()
