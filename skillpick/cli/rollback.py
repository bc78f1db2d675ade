"""skillpick rollback"""

from typing import Annotated

from typer import Argument, Option

from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.store_options import Address, Author, Reason, change, existing_store, settings_optional
from skillpick.settings import Settings


@settings_optional
@with_routing_options
def rollback(
    settings: Settings,
    to: Annotated[
        int, Argument(metavar="CHANGE", min=0, max=2**53, help="Its number in the history; 0 is before all.")
    ],
    skill: Annotated[str | None, Option(metavar="NAME", help="Only this skill, which must pass the gate.")] = None,
    reason: Reason = "",
    author: Author = None,
    store: Address = None,
    json: Json = False,
) -> None:
    """Put the store back as it was after an earlier change."""
    from skillpick.library.edits import roll_back
    from skillpick.library.library import Library
    from skillpick.store.changes import state_at

    library = Library(settings, existing_store(settings, store))
    past, reason = state_at(library.store, to), reason or f"Back to change {to}"
    change(library, lambda live: roll_back(live, past, skill), author, reason, json=json, gated=bool(skill))
