"""skillpick hook"""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from skillpick.errors import SkillpickError
from skillpick.integrations.coding_agents.hosts import HOSTS, Host, HostName

if TYPE_CHECKING:
    from skillpick.integrations.coding_agents.hook import Options


def hook(
    context: Context,
    show: Annotated[HostName | None, Option(help="Print the entry for this host's settings.")] = None,
    install: Annotated[HostName | None, Option(help="Write that entry, and build the index.")] = None,
    prepare: Annotated[bool, Option("--prepare", help="Only download the model and build the index.")] = False,
    multilingual: Annotated[bool, Option("--multilingual", help="Prepare for other languages too.")] = False,
    background: Annotated[bool, Option("--background", hidden=True)] = False,
    verbose: Annotated[bool, Option("--verbose", help="Say on standard error why there is no answer.")] = False,
    host: Annotated[HostName | None, Option(help="Whose skills to find. Default: the sender's.")] = None,
    sources: Annotated[
        list[Path] | None, Option("-c", "--catalogue", metavar="SOURCE", help="These skills instead. Repeatable.")
    ] = None,
    settings: Annotated[Path | None, Option(metavar="FILE", help="A settings file. Default: none.")] = None,
    overlay: Annotated[Path | None, Option(metavar="FILE", help="YAML that rewords or hides skills.")] = None,
    examples: Annotated[list[Path] | None, Option(metavar="FILE", help="Requests to learn from. Repeatable.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="A hub model, a folder or openai:NAME.")] = None,
    top_k: Annotated[int | None, Option("-k", "--top-k", metavar="N", help="The most to name. Default: 5.")] = None,
) -> None:
    """Tell a coding agent which of its skills fit each prompt. Reads the host's JSON on standard input."""
    from skillpick.integrations.coding_agents.hook import Options

    typed = tuple(sources or ()), settings, overlay, tuple(examples or ()), model, top_k
    options = Options(show or install or host, *typed)
    if show or install:
        _set_up(options, HOSTS[show or install or "claude"], write=bool(install), multilingual=multilingual)
    elif prepare:
        _prepare(options, multilingual, background)
    elif sys.stdin.isatty():
        print(context.get_help())
    else:
        from skillpick.cli.hook_process import respond

        respond(options, context.obj, verbose=verbose)


def _set_up(options: "Options", host: Host, *, write: bool, multilingual: bool) -> None:
    from skillpick.integrations.coding_agents.entry import entry, install, settings_file

    file = settings_file(host)
    if not write:
        print(f"Add this to {file}, or run this command with --install {host.name}.", file=sys.stderr)
        print(json.dumps(entry(host, options.arguments()), indent=2, ensure_ascii=False))
        return
    # A mistyped option would otherwise be written, and the hook would be silent about it ever after.
    is_typed = bool(options.arguments())
    if is_typed:
        _prepare(options, multilingual)
    install(host, options.arguments())
    print(f"Wrote the hook to {file}. {host.hook and host.hook.last_step}")
    try:
        if not is_typed:
            _prepare(options, multilingual)
    except SkillpickError as error:
        print(f"It stays silent for now: {error}")


def _prepare(options: "Options", multilingual: bool, background: bool = False) -> None:
    from skillpick.integrations.coding_agents.hook import prepare
    from skillpick.integrations.coding_agents.warming import alone

    with alone() if background else nullcontext():
        router = prepare(options, Path.cwd(), multilingual=multilingual, prompt=sys.stdin.read() if background else "")
    print(f"Indexed {len(router.catalogue):,} skills and {len(router.training.examples):,} examples.")
