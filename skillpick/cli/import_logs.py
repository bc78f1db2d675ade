"""skillpick import"""

import logging
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import one_line, print_json, print_rows
from skillpick.cli.store_options import settings_optional
from skillpick.errors import SkillpickError
from skillpick.settings import SETTINGS_FILE, Settings

if TYPE_CHECKING:
    from skillpick.improve.logs.importing import Imported

log = logging.getLogger("skillpick")

_MOST_SHOWN = 10
_MEANINGS = {
    "examples": "requests to learn from",
    "cases": "requests to test on",
    "runs": "the examples' conversations",
    "test_runs": "the cases' conversations",
}


@settings_optional
@with_catalogue_options
def import_logs(
    settings: Settings,
    logs: Annotated[list[Path], Argument(metavar="LOG", help="Files or folders of chat logs, traces or transcripts.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to write. Never overwrites.")] = Path("imported"),
    test_share: Annotated[
        float, Option(metavar="P", min=0, max=1, help="The share of conversations that become cases.")
    ] = 0.2,
    json: Json = False,
) -> None:
    """Turn an agent's logs into examples, cases and runs."""
    from skillpick.improve.logs import importing

    if not 0 <= test_share <= 1:
        raise SkillpickError(f"--test-share: expected a number from 0 to 1, not {test_share}.")
    imported = importing.import_logs(logs, out, settings, test_share)
    for line in imported.unreadable_lines[:_MOST_SHOWN]:
        log.warning(one_line(line))
    if not imported.written:
        raise SkillpickError("\n".join([_why_nothing(imported), *_left_out(imported)]))

    files = {kind: out / name for kind, name in importing.FILES.items() if imported.written[kind]}
    command = _next_command(files, settings)
    if json:
        counts = {kind: imported.written[kind] for kind in importing.FILES}
        print_json(vars(imported) | counts | {"written": files, "next": command})
        return
    print(f"Conversations with a tool call: {imported.conversations:,}.")
    print_rows([("", str(file), f"{imported.written[kind]:,}", _MEANINGS[kind]) for kind, file in files.items()])
    print(*_left_out(imported), sep="\n", end="\n" if _left_out(imported) else "")
    if 0 < test_share < 1 and len(files) < len(importing.FILES):
        print("There were too few different conversations to give both examples and cases. Import more logs.")
    print("The labels are a model's calls, and the files hold what users wrote. Read them before you commit them.")
    print(f"\nNext:\n  {command}")


def _why_nothing(imported: "Imported") -> str:
    if imported.conversations:
        return "nothing was written, because no call in the logs can be a label."
    return (
        "nothing was written, because the logs hold no request that led to a tool call. They must record the "
        "messages' content, as chat messages, OpenTelemetry spans, a Langfuse or LangSmith export, or a Claude Code "
        "transcript."
    )


def _left_out(imported: "Imported") -> list[str]:
    unknown = imported.unknown_tools
    names = ", ".join(f"{one_line(name):.80} ({count:,})" for name, count in unknown.most_common(_MOST_SHOWN))
    counts = {
        "Lines that cannot be read": imported.unreadable,
        "Failed calls": imported.failed_calls,
        "Repeated requests": imported.repeats,
        "Requests that would be both learnt and tested": imported.on_the_other_side,
        "Calls that match no skill, or several": unknown.total(),
    }
    lines = [f"  {what}: {count:,}" for what, count in counts.items() if count]
    if unknown:
        lines.append(f"    {names}{', …' if len(unknown) > _MOST_SHOWN else ''}")
    if any(name.startswith("mcp_") for name in unknown):
        lines.append("    mcp__SERVER__TOOL matches TOOL in a source or file that is named after SERVER.")
    return ["Left out:", *lines] if lines else []


def _next_command(files: dict[str, Path], settings: Settings) -> str:
    sources = [str(source.path) for source in settings.sources]
    is_project = SETTINGS_FILE.exists() and Settings.load(SETTINGS_FILE).sources == settings.sources
    words: list[object] = ["eval", files["cases"]] if "cases" in files else ["route", "a request"]
    if not (is_project and sources):
        words += [word for source in sources or ["SOURCE"] for word in ("-c", source)]
        words += ["--overlay", settings.overlay] if settings.overlay else []
    if "examples" in files:
        words += [word for file in (*settings.examples, files["examples"]) for word in ("--examples", file)]
    return shlex.join(["skillpick", *map(str, words)])
