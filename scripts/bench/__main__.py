"""Measures skillpick, and prints the tables of the manual.

python scripts/sets SETS                 # once, to build the public sets
python scripts/bench accuracy SETS
python scripts/bench SUBCOMMAND --help
"""

import sys
from importlib import import_module
from pathlib import Path

from typer import Typer

from skillpick.errors import SkillpickError

# A module is imported only when it runs, since some need an extra.
SUBCOMMANDS = {
    "accuracy": ("accuracy", "How often the router is right, and how far its confidence can be trusted."),
    "taught": ("taught", "What the examples of `teach` add, for all skills or only some."),
    "stress": ("stress", "What greetings, mails, typos and the like cost, for us and for the peers."),
    "rewrites": ("rewrites", "What `compare` says of five rewrites of one catalogue."),
    "selftest": ("self_test", "How well a self-test on written requests predicts real cases."),
    "lint": ("lint", "Whether the pairs that `lint` flags are really confused."),
    "label": ("label", "Whether the requests that `label` asks about first teach more."),
    "savings": ("savings", "The tokens that the proxy and the gateway save."),
    "runs": ("runs.command", "Whole agent runs: the tools offered at each step, searches, and the bill."),
    "doors": ("doors.command", "The time of a route and of other features, through every door."),
    "start": ("start", "The time and memory to start, and to learn from examples."),
    "hook": ("hook", "How often the hook for coding agents is right, or rightly silent, and its time."),
    "eval": ("eval", "The time of `eval`."),
    "edits": ("edits", "The time of an edit to one skill, with its gate."),
    "load": ("load", "The service with many clients."),
    "tasks": ("tasks", "The time of a task's step."),
    "scale": ("scale", "Catalogues of up to 100,000 skills."),
    "catalogue": ("catalogue", "Write a catalogue of any size."),
    "limits": ("limits.command", "Inputs just below and far above each limit."),
    "proxy": ("proxy", "The proxy in front of a real model."),
    "frameworks": ("frameworks", "The time of an agent's step through each adapter."),
    "peers": ("peers.command", "skillpick beside three other routers."),
}


def main(name: str = "--help", *arguments: str) -> None:
    if name not in SUBCOMMANDS:
        usage = "\n".join([__doc__, *(f"  {each:<11}{summary}" for each, (_, summary) in SUBCOMMANDS.items())])
        if name in ("-h", "--help"):
            return print(usage)
        print(f'There is no subcommand "{name}".\n\n{usage}', file=sys.stderr)
        sys.exit(2)
    module = import_module(f"bench.{SUBCOMMANDS[name][0]}")
    app = Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command(help=module.__doc__)(module.main)
    try:
        app(arguments, prog_name=f"python scripts/bench {name}")
    except SkillpickError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])  # Python put this folder there, and we import it by name.
    main(*sys.argv[1:])
