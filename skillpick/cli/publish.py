"""skillpick publish"""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import one_line
from skillpick.cli.store_options import Address, Author, Reason, change, settings_optional
from skillpick.errors import SkillpickError
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.sources import load_catalogue

if TYPE_CHECKING:
    from skillpick.library.edition import Edition
    from skillpick.library.library import Plan
    from skillpick.store.changes import Version

_FILES = "Publish just the skills in these, each in place of its namesake. The default is the whole catalogue."


@settings_optional
@with_routing_options
def publish(
    settings: Settings,
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help=_FILES)] = None,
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
        tested = load_catalogue(files) if files else Catalogue([])
        plan = partial(upload_some, definitions=definitions, retired=retire or [])
    elif settings.sources:
        catalogue = Files.read(settings)
        library = Library(settings, Store(store or settings.store), read_files=False)
        tested, plan = catalogue.catalogue, partial(upload, files=catalogue, overwrite=overwrite)
    else:
        raise SkillpickError("there is nothing to publish. Name a file of skills, or a source with -c.")
    change(library, partial(_checked, plan, tested), author, reason, json=json)


def _checked(plan: "Plan", tested: Catalogue, live: "Edition") -> "Sequence[Version]":
    from skillpick.library.promises import require_compatible, require_tests

    written = plan(live)
    require_tests(tested)
    for each in require_compatible(live, written):
        print(one_line(str(each)), file=sys.stderr)
    return written
