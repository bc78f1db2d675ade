"""Tries the limits of docs/limits.md, each just below and far above, under a cap on memory and time.

Needs Linux and the run extra. Exits 1 if an attempt goes wrong.
"""

import sys
import tempfile
from contextlib import chdir
from typing import Annotated

from typer import Argument, BadParameter

from bench.limits.capped import Service
from bench.limits.trials import COMMANDS, Trial, over_http, skills, write


def run(trials: list[Trial]) -> bool:
    """Prints a row for each attempt, and tells whether all went as they should."""
    passed = True
    for trial in trials:
        for size, refusal in ((trial.below, None), (trial.above, trial.refusal)):
            if size is not None:
                outcome = trial.attempt(size)
                right = outcome.refused and refusal in outcome.said if refusal else outcome.accepted
                passed &= right
                verdict = ("refused" if refusal else "works") if right else "WRONG"
                said = " ".join(outcome.said.split())[-110:] if refusal or not right else ""
                row = (
                    f"{trial.title:<38}{size:>14,}  {verdict:<8}{outcome.seconds:>6.1f}{outcome.megabytes:>7,}  {said}"
                )
                print(row.rstrip(), flush=True)
    return passed


def main(
    words: Annotated[list[str] | None, Argument(help="Only the trials whose titles hold one of these.")] = None,
) -> None:
    service = Service("served.json")
    commands, requests = (
        [trial for trial in trials if not words or any(word in trial.title for word in words)]
        for trials in (COMMANDS, over_http(service))
    )
    if not commands and not requests:
        raise BadParameter(f"no trial's title holds any of {words}. Try HTTP, YAML or skills.")
    print(f"{'trial':<38}{'size':>14}  {'':<8}{'CPU s':>6}{'MB':>7}")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        passed = run(commands)
        if requests:
            write("served.json", skills(10))
            with service.running():
                passed &= run(requests)
    sys.exit(0 if passed else 1)
