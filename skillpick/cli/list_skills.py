"""skillpick list"""

import sys
from typing import Annotated

from typer import Option

from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import print_json, print_rows
from skillpick.settings import Settings
from skillpick.skills.skill import Skill
from skillpick.skills.sources import catalogue_of


@with_catalogue_options
def list_skills(
    settings: Settings,
    left_out: Annotated[bool, Option("--passed-over", help="Show instead what was not read, and why.")] = False,
    json: Json = False,
) -> None:
    """Show the skills of the catalogue."""
    from skillpick.skills.passed_over import passed_over

    catalogue = catalogue_of(settings)
    if left_out:
        reasons = passed_over(catalogue, settings.sources).items()
        print_json([{"place": place, "why": why} for place, why in reasons]) if json else print_rows(list(reasons))
    elif json:
        always = {"name", "description"}
        print_json([each.model_dump(include=always) | each.model_dump(exclude_defaults=True) for each in catalogue])
    else:
        print_rows([(skill.name, _mark(skill), skill.description) for skill in catalogue])
        if count := len(passed_over(catalogue, settings.sources)):
            print(f"Passed over: {count:,}. To see what and why, add --passed-over.", file=sys.stderr)


def _mark(skill: Skill) -> str:
    return "user only" if skill.user_only else "core" if skill.core else ""
