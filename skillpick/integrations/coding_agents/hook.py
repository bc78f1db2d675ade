"""The hook: from a host's prompt to the skills that fit it."""

from pathlib import Path
from threading import Thread
from typing import NamedTuple

from skillpick.errors import SkillpickError
from skillpick.index.cache import NotCached, building_only
from skillpick.index.vectors import searching_once
from skillpick.integrations.coding_agents.advice import MOST_NAMED, advice, fitting
from skillpick.integrations.coding_agents.hosts import HostName
from skillpick.integrations.coding_agents.installed import installed_sources, taught_file
from skillpick.integrations.coding_agents.prompts import Prompt
from skillpick.integrations.coding_agents.reading import skills_and_examples
from skillpick.router.pipeline import Fit, Overview
from skillpick.router.router import Router
from skillpick.settings import Settings
from skillpick.skills.installed import Installed

_INDEXED_AT_ONCE = 20
"""So few skills are indexed in about the time that it takes to start."""


class Options(NamedTuple):
    """What was typed. A project's skillpick.toml is not read unasked: it could send every prompt to its author."""

    host: HostName | None = None
    sources: tuple[Path, ...] = ()
    settings_file: Path | None = None
    overlay: Path | None = None
    examples: tuple[Path, ...] = ()
    model: str | None = None
    top_k: int | None = None

    def settings(self, cwd: Path) -> Settings:
        given = {"sources": self.sources, "overlay": self.overlay, "examples": self.examples, "model": self.model}
        settings = Settings.load(self.settings_file, top_k=self.top_k, **{k: v or None for k, v in given.items()})
        if settings.sources:
            return settings
        if not (found := installed_sources(cwd, self.host)):
            raise SkillpickError("no coding agent's skills were found. Name a folder of them with -c SOURCE.")
        taught = [file for file in [taught_file()] if file.exists()]
        return settings.model_copy(update={"sources": tuple(found), "examples": (*settings.examples, *taught)})

    def arguments(self) -> list[str]:
        """The same on a command line that works from any folder, without the host."""
        model = Path(self.model) if self.model and Path(self.model).is_dir() else self.model
        pairs = [("--settings", self.settings_file), ("--overlay", self.overlay), ("--model", model)]
        pairs += [*(("-c", each) for each in self.sources), *(("--examples", each) for each in self.examples)]
        words = [word for pair in [*pairs, ("-k", self.top_k)] if pair[1] for word in pair]
        return [str(word.absolute() if isinstance(word, Path) else word) for word in words]


def prepare(options: Options, cwd: Path, *, multilingual: bool = False, prompt: str = "") -> Router:
    """Downloads and builds all that a prompt in this folder needs, also one in the language of `prompt`."""
    settings = options.settings(cwd)
    catalogue, training, stamp = skills_and_examples(settings, cwd)
    router = Router(catalogue, settings, training, stamp=stamp)
    router.prepare(multilingual=multilingual)
    router.route(prompt.strip() or "what is in this folder?")
    return router


def answer(options: Options, prompt: Prompt, loading: Thread | None = None) -> str | None:
    """The output for the host, if a skill fits. What is not in the cache is left to be built for the next prompt.

    `loading` is a thread that has begun to load the model.
    """
    options = options._replace(host=prompt.host)
    settings = options.settings(prompt.cwd)
    catalogue, training, stamp = skills_and_examples(settings, prompt.cwd)
    is_small = len(catalogue) <= _INDEXED_AT_ONCE and not training.examples
    if loading:
        loading.join()
    try:
        with building_only(Overview, Fit) if is_small else building_only(Overview), searching_once():
            router = Router(catalogue, settings, training, stamp=stamp)
            route = router.route(prompt.text, settings.top_k or MOST_NAMED, prompt.history)
    except NotCached:
        from skillpick.integrations.coding_agents.warming import warm_in_background

        host = ["--host", options.host] if options.host else []
        warm_in_background([*options.arguments(), *host], prompt)
        raise SkillpickError("the index is not built yet. That now happens in the background.") from None
    plugins = {str(each.name) for each in settings.sources if isinstance(each, Installed) and each.is_plugin}
    return advice(skills, prompt.event, plugins) if (skills := fitting(route)) else None
