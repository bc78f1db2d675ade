"""skillpick history"""

from json import dumps
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import one_line, print_json, print_rows
from skillpick.cli.store_options import Address, as_json, existing_store, settings_optional
from skillpick.settings import Settings

if TYPE_CHECKING:
    from skillpick.live.diff import Diff
    from skillpick.store.changes import Change


@settings_optional
@with_catalogue_options
def history(
    settings: Settings,
    name: Annotated[
        str | None, Argument(metavar="NAME", help="Show this skill's versions, and what each changed.")
    ] = None,
    number: Annotated[
        int | None, Option("--change", metavar="N", min=0, max=2**53, help="Show what this change did.")
    ] = None,
    limit: Annotated[int, Option("-n", metavar="N", min=1, max=2**53, help="How many changes to show.")] = 20,
    store: Address = None,
    json: Json = False,
) -> None:
    """Show who changed what in the store, when and why."""
    from skillpick.live.catalogue import LiveCatalogue
    from skillpick.live.diff import diff
    from skillpick.live.setup import history_of

    opened = history_of(settings, existing_store(settings, store))
    skill = name and LiveCatalogue(settings, opened).release.full_name(name)
    found = opened.listed(skill=skill, limit=limit) if number is None else [opened.numbered(number)]
    detailed = found if name or number is not None else []
    diffs = {change.id: list(map(diff, opened.written_by(change, skill=skill))) for change in detailed}
    if json:
        print_json([as_json(each) | ({"diffs": as_json(diffs[each.id])} if diffs else {}) for each in found])
    elif not found:
        print("Nothing has been served or published.")
    elif not diffs:
        print_rows(list(map(_row, found)))
    else:
        for change in found:
            print_rows([_row(change)])
            _print(diffs[change.id])


def _row(change: "Change") -> tuple[str, ...]:
    what = f"{change.reason} ({change.summary})" if change.reason else change.summary
    return str(change.id), f"{change.at:%Y-%m-%d %H:%M} UTC", change.author, change.revision, what


def _print(diffs: list["Diff"]) -> None:
    for each in diffs:
        print(f"  {each.verb} {each.kind} {one_line(each.name)}")
        for field in each.fields:
            for sign, value in (("-", field.before), ("+", field.after)):
                if value is not None:
                    print(f"    {sign} {one_line(f'{field.field}: {dumps(value, ensure_ascii=False)}')}")
    print()
