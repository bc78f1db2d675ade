"""skillpick replay"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from skillpick.cli.mcp import ServerFiles, with_servers
from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import one_line, print_json, print_rows
from skillpick.cli.store_options import settings_optional
from skillpick.errors import SkillpickError
from skillpick.settings import Settings

if TYPE_CHECKING:
    from skillpick.runtime.recording import RecordedRun

_ALLOW = "With --live, run this skill too, though it is not read-only. Repeatable."


@settings_optional
@with_catalogue_options
def replay(
    settings: Settings,
    file: Annotated[Path, Argument(metavar="FILE", help="A recording, from run --record.")],
    live: Annotated[bool, Option("--live", help="Run today's code, and stop at the first step that differs.")] = False,
    allow: Annotated[list[str] | None, Option(metavar="NAME", help=_ALLOW)] = None,
    servers: ServerFiles = None,
    json: Json = False,
) -> None:
    """Show recorded runs, or check them against today's code."""
    from skillpick.runtime.replay import read_recording
    from skillpick.schema.values import shown

    if allow and not live:
        raise SkillpickError("--allow does nothing without --live.")
    steps = read_recording(file)
    if live:
        _rerun(steps, with_servers(settings, servers), allow or [], json=json)
    elif json:
        print_json({"steps": [step.model_dump(mode="json") for step in steps]})
    else:
        print_rows(
            [
                (str(number), step.skill, shown(step.asked, 60), shown(step.result.to_dict(), 400))
                for number, step in enumerate(steps, 1)
            ]
        )


def _rerun(steps: list["RecordedRun"], settings: Settings, allowed: list[str], *, json: bool) -> None:
    from skillpick.runtime.opening import open_runner
    from skillpick.runtime.replay import rerun

    unrecorded = settings.model_copy(update={"run": settings.run.model_copy(update={"record": None})})
    with open_runner(unrecorded, {step.skill for step in steps}) as runner:
        found = list(rerun(steps, runner, allowed))
    counts, last = Counter(each.outcome for each in found), found[-1]
    # A replay in which nothing ran has shown nothing.
    passed = counts["same"] > 0 and not counts["different"]
    if json:
        first = last._asdict() if counts["different"] else None
        print_json({"passed": passed, "first_difference": first, "steps": [each._asdict() for each in found]})
    else:
        print_rows([(str(each.step), each.skill, each.outcome, each.detail) for each in found])
        if counts["different"]:
            print(one_line(f"Step {last.step} of {len(steps)}, {last.skill}, is the first to differ: {last.detail}"))
        else:
            hint = " To run a skill that is not read-only, add --allow NAME." if counts["skipped"] else ""
            print(f"The same: {counts['same']:,}. Skipped: {counts['skipped']:,}.{hint}")
    raise Exit(0 if passed else 1)
