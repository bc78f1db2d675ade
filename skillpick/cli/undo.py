"""skillpick undo"""

from functools import partial
from typing import Annotated

from typer import Argument

from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.store_options import Address, Author, Reason, change, existing_store, settings_optional
from skillpick.settings import Settings


@settings_optional
@with_routing_options
def undo(
    settings: Settings,
    number: Annotated[int, Argument(metavar="CHANGE", min=0, max=2**53, help="Its number in the history.")],
    reason: Reason = "",
    author: Author = None,
    store: Address = None,
    json: Json = False,
) -> None:
    """Take back one change and keep the later ones, if that passes the gate."""
    from skillpick.live.opening import open_to_edit
    from skillpick.live.undo import undo

    live = open_to_edit(settings, existing_store(settings, store))
    plan = partial(undo, history=live.history, number=number)
    change(live, plan, author, reason or f"Undo change {number}", json=json)
