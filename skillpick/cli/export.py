"""skillpick export"""

import logging
from typing import Annotated

from typer import Option

from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import print_json
from skillpick.settings import Settings
from skillpick.skills.names import some
from skillpick.skills.sources import catalogue_of
from skillpick.skills.writers import Platform, Toolbox

log = logging.getLogger("skillpick")


@with_catalogue_options
def export(
    settings: Settings,
    platform: Annotated[Platform, Option("--format", help="The platform to write for.")] = "openai",
    max_description: Annotated[int | None, Option(metavar="N", help="Shorten descriptions to N characters.")] = None,
    json: Json = False,
) -> None:
    """Print the whole catalogue as a platform's tool list."""
    catalogue = catalogue_of(settings)
    if withheld := [skill.name for skill in catalogue if skill.user_only]:
        log.warning("Left out, because only the user may call for them: %s.", ", ".join(some(withheld)))
    skills = [skill for skill in catalogue if not skill.user_only]
    tools = Toolbox(catalogue.skills).write(skills, platform, max_description=max_description)
    if isinstance(tools, str) and not json:
        print(tools)
    else:
        print_json(tools)
