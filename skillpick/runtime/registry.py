"""Skills that a program registers as it goes: found by the router, and run by the runner."""

import inspect
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.router.router import Router
from skillpick.runtime.backends import Handler
from skillpick.runtime.result import Failure, Result
from skillpick.runtime.runner import Runner
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import refuse_repeats
from skillpick.skills.readers import read_objects
from skillpick.skills.skill import Skill
from skillpick.skills.sources import SourceLike, catalogue_of
from skillpick.skills.versions import newest_of_each


class SkillRegistry:
    """Safe to share between threads. It takes what `Router.load` takes, but reads skillpick.toml only if named.

    The catalogue and the router are built when they are next needed, so skills may be registered in any order.
    """

    def __init__(self, *sources: SourceLike, settings: str | PathLike[str] | None = None, **overrides: Any) -> None:
        self._settings = Settings.load(Path(settings) if settings else None, **overrides)
        self._sources = sources or self._settings.sources
        self._registered: dict[str, list[Skill]] = {}
        self._handlers: dict[str, Handler] = {}
        self._runner = Runner(Catalogue([]), self._settings, self._handlers)
        self._router: Router | None = None
        self._changed = bool(self._sources)
        self._lock = RLock()
        self.runner.warn_of_refused()

    def register(
        self, definition: Skill | Mapping[str, Any] | Callable[..., Any] | str, handler: Handler | None = None
    ) -> Skill:
        """`definition` is a skill, its fields, a function, or the name of a skill that has no code yet.

        The `handler` takes the arguments as one dict. A function needs none, and is called with keywords.
        """
        with self._lock:
            skill = self.runner.find(definition) if isinstance(definition, str) else _one_skill(definition)
            if handler:
                _check_handler(handler, skill)
            if not isinstance(definition, str):
                namesakes = [*self._registered.get(skill.name, ()), skill]
                refuse_repeats(newest_of_each(namesakes))
                self._registered[skill.name], self._changed = namesakes, True
            if handler:
                self._handlers[f"{skill.full_name}@{skill.version}"] = handler
        return skill

    def get(self, name: str) -> Skill | None:
        """The newest version of the skill with this name."""
        return self.runner.catalogue.get(name)

    def search(self, query: str, top_k: int | None = None) -> list[Skill]:
        """The router's matches, the best first."""
        return [match.skill for match in self.router.route(query, top_k).matches] if self.runner.catalogue else []

    def run(self, name: str, arguments: object = None, version: str | None = None, *, masked: bool = True) -> Result:
        """As `Runner.run`. It never raises."""
        try:
            return self.runner.run(name, arguments, version, masked=masked)
        except SkillpickError as error:
            return _invalid_catalogue(error)

    async def arun(
        self, name: str, arguments: object = None, version: str | None = None, *, masked: bool = True
    ) -> Result:
        try:
            return await self.runner.arun(name, arguments, version, masked=masked)
        except SkillpickError as error:
            return _invalid_catalogue(error)

    @property
    def runner(self) -> Runner:
        if self._changed:
            with self._lock:
                if self._changed:
                    registered = [skill for namesakes in self._registered.values() for skill in namesakes]
                    self._runner = self._runner.over(catalogue_of(self._settings, [*self._sources, *registered]))
                    self._changed = False
        return self._runner

    @property
    def router(self) -> Router:
        with self._lock:
            catalogue = self.runner.catalogue
            if not self._router or self._router.catalogue is not catalogue:
                self._router = Router(catalogue, self._settings)
            return self._router


def _one_skill(definition: object) -> Skill:
    if len(skills := read_objects([definition])) != 1:
        raise SkillpickError(f"register takes one skill, and this definition holds {len(skills)}.")
    return skills[0]


def _check_handler(handler: Handler, skill: Skill) -> None:
    try:
        inspect.signature(handler).bind({})
    except TypeError:
        raise SkillpickError(
            f'the handler of "{skill.name}" must take one dict of arguments. '
            "To have a function called with keywords, register it as the definition."
        ) from None
    except ValueError:
        pass  # Some built-in functions do not tell their signature.


def _invalid_catalogue(error: SkillpickError) -> Failure:
    return Failure(code="NOT_RUNNABLE", message=str(error), suggestion="Fix the registered skills.")
