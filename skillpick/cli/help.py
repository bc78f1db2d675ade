"""What `skillpick` says without a command."""

from collections import defaultdict
from typing import Annotated, Any

from typer import Exit, Option
from typer.core import TyperGroup


class Sections(TyperGroup):
    """Lists the commands under their headings. typer does so only in boxes, which cut the options' help short."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict[str, list[tuple[str, str]]](list)
        width = max(map(len, self.commands))
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            sections[heading].append((name.ljust(width), command.get_short_help_str(limit=200)))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("skillpick", version("skillpick"))
        raise Exit


def overview(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    """Offer an agent the few skills that a request needs, and measure how well that goes.

    Start with `skillpick init SOURCE`, or give each command its skills with -c SOURCE.
    """
