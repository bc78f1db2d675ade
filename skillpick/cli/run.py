"""skillpick run"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from skillpick.cli.mcp import ServerFiles, with_servers
from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import one_line, print_json
from skillpick.cli.store_options import settings_optional
from skillpick.settings import Settings

_BAD_INPUT = ("UNKNOWN_SKILL", "UNKNOWN_VERSION", "INVALID_ARGUMENTS", "NOT_RUNNABLE")


@settings_optional
@with_catalogue_options
def run(
    settings: Settings,
    name: Annotated[str, Argument(metavar="NAME", help="The skill.")],
    arguments: Annotated[str, Option("--args", metavar="JSON", help="Its arguments; - reads standard input.")] = "{}",
    version: Annotated[str | None, Option(metavar="RANGE", help="Such as 1, ^1.2 or '>=1.2,<2'.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="The time limit (default 10).")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Add the run to this recording.")] = None,
    verbose: Annotated[bool, Option("-v", "--verbose", help="Log its start and end.")] = False,
    servers: ServerFiles = None,
    json: Json = False,
) -> None:
    """Run a skill on arguments as a model would send them."""
    from skillpick.runtime.opening import open_runner
    from skillpick.runtime.result import Failure, Success
    from skillpick.schema.values import MAX_BYTES
    from skillpick.service.logs import log_as_json

    if verbose:
        log_as_json()
    sent = sys.stdin.read(MAX_BYTES + 1) if arguments == "-" else arguments
    with open_runner(_with_options(with_servers(settings, servers), timeout, record), [name]) as runner:
        result = runner.run(name, sent, version)

    if json:
        print_json(result.to_dict())
    elif isinstance(result, Success):
        print_json(result.data)
    if isinstance(result, Failure):
        print(
            one_line(f"error: {result.code}: {result.message.removesuffix('.')}. {result.suggestion}"), file=sys.stderr
        )
        raise Exit(2 if result.code in _BAD_INPUT else 1)
    if not json and result.message != Success().message:
        print(one_line(result.message), file=sys.stderr)
    raise Exit(0 if isinstance(result, Success) else 1)


def _with_options(settings: Settings, timeout: float | None, record: Path | None) -> Settings:
    running = settings.run.model_dump()
    running["record"] = record or running["record"]
    if timeout is not None:
        for each in (running, *running["skills"].values()):
            each["timeout"] = timeout
    return settings.under(run=Settings.load(run=running).run, mcp={"timeout": timeout})
