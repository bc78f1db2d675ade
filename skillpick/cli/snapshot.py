"""skillpick snapshot"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from skillpick.cli.mcp import ServerFiles, SettingsFile, settings_with_servers
from skillpick.cli.options import Json
from skillpick.cli.output import one_line, print_json, print_rows

_FOLDER = Path("mcp-tools")


def snapshot(
    servers: ServerFiles = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FOLDER", help="Default: mcp.snapshot in the settings, or mcp-tools."),
    ] = None,
    check: Annotated[bool, Option("--check", help="Write nothing, and exit 1 if the servers have drifted.")] = False,
    settings: SettingsFile = None,
    json: Json = False,
) -> None:
    """Save your MCP servers' tools as a source, and say what changed."""
    from skillpick.runtime.servers.survey import take_snapshot

    chosen = settings_with_servers(settings, servers)
    folder = output or chosen.mcp.snapshot or _FOLDER
    survey = take_snapshot(chosen, folder, write=not check)
    passed = not (survey.problems or (check and survey.drift))
    if json:
        print_json({"passed": passed, "folder": folder} | asdict(survey))
    else:
        for problem in survey.problems:
            print(f"error: {one_line(problem)}", file=sys.stderr)
        drift = survey.drift
        print_rows([(name, f"{n:,} tools", str(drift.get(name, "unchanged"))) for name, n in survey.tools.items()])
        if survey.tools and not check:
            print(f"Saved in {folder}.")
    raise Exit(0 if passed else 1)
