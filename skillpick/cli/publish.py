"""skillpick publish"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.store_options import Address, Author, Reason, change, settings_optional
from skillpick.errors import SkillpickError
from skillpick.settings import Settings

_FILES = "Publish just the skills in these, each in place of its namesake. The default is the whole catalogue."


@settings_optional
@with_routing_options
def publish(
    settings: Settings,
    files: Annotated[list[Path] | None, Argument(metavar="[FILES]...", help=_FILES)] = None,
    retire: Annotated[list[str] | None, Option(metavar="NAME", help="Retire this skill. Repeatable.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let the catalogue replace edits made in the store.")
    ] = False,
    reason: Reason = "",
    author: Author = None,
    store: Address = None,
    json: Json = False,
) -> None:
    """Put skills in the store, if they pass the gate. Running services pick them up."""
    from skillpick.library.files import Files
    from skillpick.library.library import Library
    from skillpick.library.upload import read_definitions, upload, upload_some
    from skillpick.store.database import Store

    if files or retire:
        definitions = read_definitions(files or [])
        library = Library(settings, Store(store or settings.store))
        change(library, lambda live: upload_some(live, definitions, retire or []), author, reason, json=json)
    elif settings.sources:
        catalogue = Files.read(settings)
        library = Library(settings, Store(store or settings.store), read_files=False)
        change(library, lambda stored: upload(stored, catalogue, overwrite=overwrite), author, reason, json=json)
    else:
        raise SkillpickError("there is nothing to publish. Name a file of skills, or a source with -c.")
