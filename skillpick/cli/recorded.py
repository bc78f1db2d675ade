"""skillpick recorded"""

import logging
from json import dumps
from typing import Annotated

from typer import Option

from skillpick.cli.options import with_catalogue_options
from skillpick.cli.store_options import Address, existing_store, settings_optional
from skillpick.settings import Settings

log = logging.getLogger("skillpick")


@settings_optional
@with_catalogue_options
def recorded(
    settings: Settings,
    accepted: Annotated[bool, Option("--accepted", help="Print accepted feedback instead, for --examples.")] = False,
    runs: Annotated[bool, Option("--runs", help="Print only the runs of shadow mode, for --examples.")] = False,
    store: Address = None,
) -> None:
    """Print the requests and runs that the service recorded. They are JSON Lines, for label and --traffic."""
    from skillpick.live.catalogue import LiveCatalogue
    from skillpick.live.recording import recorded
    from skillpick.live.setup import history_of

    opened = history_of(settings, existing_store(settings, store))
    if accepted:
        rows = [case.model_dump(exclude_defaults=True) for case in LiveCatalogue(settings, opened).release.accepted]
    elif not (rows := [row for row in recorded(opened, settings, as_runs=True) if "messages" in row or not runs]):
        log.warning("No request has been recorded, apart from test cases and feedback. Is serve --record on?")
    for row in rows:
        print(dumps(row, ensure_ascii=False))
