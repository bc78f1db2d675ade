"""skillpick drift"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import print_json, print_rows
from skillpick.settings import Settings
from skillpick.skills.sources import catalogue_of, load_catalogue


@with_catalogue_options
def drift(
    settings: Settings,
    deployed: Annotated[
        Path, Argument(metavar="DEPLOYED", help="The tool list that an agent has, in any platform's form.")
    ],
    partial: Annotated[bool, Option("--partial", help="It may leave skills out.")] = False,
    json: Json = False,
) -> None:
    """Exit 1 if a deployed tool list no longer matches the catalogue."""
    from skillpick.runtime.versions.drift import drift

    found = drift(load_catalogue([deployed]), catalogue_of(settings), partial=partial)
    if json:
        print_json({"passed": not found, "drift": [each._asdict() for each in found]})
    elif found:
        print_rows([("BREAKS" if each.breaking else "differs", each.skill, each.message) for each in found])
    else:
        print(f"{deployed} matches the catalogue.")
    raise Exit(1 if found else 0)
