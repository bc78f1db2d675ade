"""skillpick rollback"""

from functools import partial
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
        int, Argument(metavar="CHANGE", min=0, max=2**53, help="Its number in the history; 0 is the first read.")
    ],
    skill: Annotated[str | None, Option(metavar="NAME", help="Only this skill, which must pass the gate.")] = None,
    reason: Reason = "",
    author: Author = None,
    store: Address = None,
    json: Json = False,
) -> None:
    """Put the catalogue back as it was after an earlier change."""
    from skillpick.live.opening import open_to_edit
    from skillpick.live.undo import roll_back

    live = open_to_edit(settings, existing_store(settings, store))
    plan = partial(roll_back, history=live.history, to=to, skill=skill)
    change(live, plan, author, reason or f"Back to change {to}", json=json, gated=bool(skill))
