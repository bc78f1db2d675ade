"""The options that commands share. They all end up in one Settings."""

import functools
import inspect
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from skillpick.settings import SETTINGS_FILE, Mode, Settings

Command = Callable[..., None]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]


def _files(*names: str, help: str) -> Any:
    return Annotated[list[Path] | None, Option(*names, metavar="FILE", help=f"{help} Repeatable.")]


_CATALOGUE = {
    "sources": Annotated[
        list[Path] | None,
        Option("-c", "--catalogue", metavar="SOURCE", help="A file or folder of skills. Repeatable."),
    ],
    "settings": Annotated[
        Path | None, Option(metavar="FILE", help="A settings file. Default: skillpick.toml, but none with -c.")
    ],
    "overlay": Annotated[Path | None, Option(metavar="FILE", help="YAML that rewords, pins or hides skills.")],
    "core": Annotated[list[str] | None, Option(metavar="NAME", help="Always offer this skill too. Repeatable.")],
}
_ROUTING = {
    "examples": _files(help="Labelled requests to learn from."),
    "traffic": _files(help="Unlabelled requests to learn from."),
    "calibrate": _files(help="Labelled requests to fit the confidence on."),
    "model": Annotated[str | None, Option(metavar="NAME", help="A hub model, a folder, torch:NAME or openai:NAME.")],
    "mode": Annotated[Mode | None, Option(help="tiered: core + top k (default). semantic: top k. full: all.")],
    "top_k": Annotated[
        int | None,
        Option("-k", "--top-k", metavar="N", help="How many to offer. Default: 5, and up to 20 when unsure."),
    ],
    "threshold": Annotated[float | None, Option(metavar="P", help="The confidence that select needs (default 0.8).")],
    "target_precision": Annotated[
        float | None, Option(metavar="P", help="Set the threshold so that this share of selects is right.")
    ],
    "target_recall": Annotated[
        float | None, Option(metavar="P", help="Offer as many skills as it takes to hold the right one this often.")
    ],
}
# What is typed beats a setting in the file that would otherwise overrule it.
_OVERRULES = {"top_k": "target_recall", "threshold": "target_precision"}
_FOR_CODING_AGENTS = ("list_skills", "route", "index", "teach", "lint", "evaluate", "compare", "gate")
"""Without settings, these take the skills that the hook finds. None of them serves, runs or publishes anything."""


def with_catalogue_options(command: Command) -> Command:
    """Puts -c, --overlay and their kin in place of the command's `settings` parameter."""
    return _with(_CATALOGUE, command)


def with_routing_options(command: Command) -> Command:
    """Likewise, and also --examples, --model, -k and their kin."""
    return _with(_CATALOGUE | _ROUTING, command)


def _with(options: dict[str, Any], command: Command) -> Command:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: value for name in options if (value := arguments.pop(name)) not in (None, [])}
        is_bare = not ("sources" in given or "settings" in given or os.path.lexists(SETTINGS_FILE))
        if is_bare and command.__name__ in _FOR_CODING_AGENTS:
            given = _installed(will_teach=command.__name__ == "teach" and not arguments["out"]) | given
        command(settings=_settings(given), **arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "settings"]
    shared = [inspect.Parameter(name, keyword, default=None, annotation=hint) for name, hint in options.items()]
    run.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in own + shared}
    return run


def _installed(*, will_teach: bool) -> dict[str, Any]:
    from skillpick.integrations.coding_agents.installed import installed_sources, taught_file

    if not (sources := installed_sources(Path.cwd())):
        return {}
    print(f"There is no {SETTINGS_FILE} here, so these are the skills of your coding agents.", file=sys.stderr)
    return {"sources": sources, "examples": [taught_file()] if will_teach or taught_file().exists() else []}


def _settings(given: dict[str, Any]) -> Settings:
    file = given.pop("settings", None if "sources" in given else SETTINGS_FILE)
    pinned = given.pop("core", [])
    settings = Settings.load(file, **given)
    overruled = {target: None for option, target in _OVERRULES.items() if option in given and target not in given}
    return settings.model_copy(update={"core": (*settings.core, *pinned), **overruled})
