"""What the commands that use the store share."""

import functools
import getpass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from skillpick.cli.options import Command
from skillpick.cli.output import one_line, print_json
from skillpick.settings import SETTINGS_FILE, Settings

if TYPE_CHECKING:
    from skillpick.live.catalogue import LiveCatalogue, Plan
    from skillpick.store.database import Store

Address = Annotated[
    str | None,
    Option(
        "--store", metavar="URL", envvar="SKILLPICK_STORE", help="A PostgreSQL URL or a SQLite file (skillpick.db)."
    ),
]
Reason = Annotated[str, Option("-m", "--message", metavar="TEXT", help="Why, for the history.")]
Author = Annotated[str | None, Option(metavar="NAME", help="Who, for the history. The default is your user name.")]


def settings_optional(command: Command) -> Command:
    """A store can hold the whole catalogue, so without -c and without skillpick.toml the defaults apply."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        if not (arguments["sources"] or arguments["settings"] or SETTINGS_FILE.exists()):
            arguments["sources"] = ()  # Given, though empty, so that no settings file is looked for.
        command(**arguments)

    return run


def existing_store(settings: Settings, address: str | None) -> "Store":
    """Reading must not leave an empty store behind a mistyped name."""
    from skillpick.store.database import Store

    return Store(address or settings.store, create=False)


def change(
    live: "LiveCatalogue", plan: "Plan", author: str | None, reason: str, *, json: bool, gated: bool = True
) -> None:
    """Makes the change and says what came of it. Exit 1 if the gate refuses it."""
    from skillpick.live.gate import Refused

    try:
        release, made = live.change(plan, author or getpass.getuser(), reason, gated=gated)
    except Refused as refusal:
        if json:
            print_json({"passed": False, "reasons": refusal.reasons})
        else:
            print(*(f"FAIL {one_line(each)}" for each in refusal.reasons), "Nothing has changed.", sep="\n")
        raise Exit(1) from None
    if json:
        print_json({"passed": True, "revision": release.revision, "change": made and as_json(made)})
    else:
        print(f"Change {made.id}: {one_line(made.summary)}." if made else "There is nothing to change.")
        print(f"Revision {release.revision}.")


def as_json(value: object) -> Any:
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value)
