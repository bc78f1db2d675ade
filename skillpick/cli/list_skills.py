"""skillpick list"""

from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import print_json, print_rows
from skillpick.settings import Settings
from skillpick.skills.sources import catalogue_of


@with_catalogue_options
def list_skills(settings: Settings, json: Json = False) -> None:
    """Show the skills of the catalogue."""
    catalogue = catalogue_of(settings)
    if json:
        always = {"name", "description"}
        print_json([each.model_dump(include=always) | each.model_dump(exclude_defaults=True) for each in catalogue])
    else:
        print_rows([(skill.name, "core" if skill.core else "", skill.description) for skill in catalogue])
