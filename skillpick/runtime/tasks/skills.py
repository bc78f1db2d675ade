"""Where tasks get their skills."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from skillpick.router.router import Router
from skillpick.runtime.runner import Runner
from skillpick.settings import Settings


class Skills(Protocol):
    """A SkillRegistry is one. The router is asked for only when a model plans."""

    @property
    def runner(self) -> Runner: ...

    @property
    def router(self) -> Router: ...


@dataclass
class Routed:
    """A runner's skills."""

    runner: Runner
    settings: Settings

    @cached_property
    def router(self) -> Router:
        return Router(self.runner.catalogue, self.settings)
