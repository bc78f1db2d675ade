"""The command line: one small module for each command. `commands.py` lists them."""

import io
import logging
import sys

from skillpick.cli.hook_process import is_for_a_prompt, run_hook


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8", errors="replace")
    logging.basicConfig(format="warning: %(message)s")
    if is_for_a_prompt(sys.argv[1:]):
        run_hook(sys.argv[1:])

    from skillpick.cli.commands import app
    from skillpick.errors import SkillpickError

    try:
        app(prog_name="skillpick")
    except SkillpickError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
