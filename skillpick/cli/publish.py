"""skillpick publish"""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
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
    from skillpick.live.catalogue import Plan
    from skillpick.live.release import Release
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
    from skillpick.live.definitions import definition
    from skillpick.live.edits import publish_some
    from skillpick.live.files import Files, whole
    from skillpick.live.gate import require_tests
    from skillpick.live.opening import open_to_edit, open_to_publish
    from skillpick.store.database import Store

    if files or retire:
        tested = whole(load_catalogue(files)) if files else Catalogue([])
        live = open_to_edit(settings, Store(store or settings.store))
        plan: Plan = partial(publish_some, definitions=list(map(definition, tested)), retired=retire or [])
    elif settings.sources:
        tested = whole((read := Files.read(settings)).catalogue)
        live, plan = open_to_publish(settings, Store(store or settings.store), read, overwrite=overwrite)
    else:
        raise SkillpickError("there is nothing to publish. Name a file of skills, or a source with -c.")
    change(live, partial(_checked, plan, cache(partial(require_tests, tested))), author, reason, json=json)


def _checked(plan: "Plan", test: Callable[[], None], release: "Release") -> "Sequence[Version]":
    from skillpick.live.gate import require_compatible

    written = plan(release)
    test()
    for each in require_compatible(release, written):
        print(one_line(str(each)), file=sys.stderr)
    return written
