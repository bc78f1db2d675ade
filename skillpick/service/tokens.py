"""Who is calling, and what they may do."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

from skillpick.errors import SkillpickError
from skillpick.live.release import Release
from skillpick.settings import Token
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill
from skillpick.store.errors import NotFound

SHORTEST_SECRET = 16
_WITHOUT_SETTINGS = {
    "route": Token(env="SKILLPICK_TOKEN"),
    "run": Token(env="SKILLPICK_RUN_TOKEN", role="run"),
    "admin": Token(env="SKILLPICK_ADMIN_TOKEN", role="admin"),
}


@dataclass(frozen=True)
class Caller:
    name: str
    admin: bool = False
    limit: frozenset[str] | None = None
    """The names and tags of its skills. None stands for all."""
    runs: bool = False
    """Whether it may run skills, which act with the service's own files and credentials. No other right implies it."""

    @property
    def role(self) -> Literal["route", "run", "admin"]:
        return "admin" if self.admin else "run" if self.runs else "route"

    def may_use(self, skill: Skill) -> bool:
        """Not by alias, which any source could give to a skill of its own."""
        return self.limit is None or not self.limit.isdisjoint((skill.name, skill.full_name, *skill.tags))

    def skill(self, release: Release, name: str) -> Skill:
        """To a caller who may not use it, a skill does not exist."""
        if self.limit is None:
            skill = release.find(name)
        else:
            own = self._skills(release.catalogue).values()
            skill = next((each for each in own if name in (each.bare_name, each.full_name, *each.aliases)), None)
        if not skill:
            raise NotFound(f'there is no skill "{name:.300}".')
        return skill

    def only(self, catalogue: Catalogue, asked: Sequence[str] | None = None) -> Sequence[str] | None:
        """The `only` to route with: what was `asked` for, within this caller's skills."""
        if self.limit is None:
            return asked
        if asked is None:
            return list(self._skills(catalogue))
        wanted = Caller(self.name, limit=frozenset(asked))
        return [name for name, skill in self._skills(catalogue).items() if wanted.may_use(skill)]

    def _skills(self, catalogue: Catalogue) -> dict[str, Skill]:
        known = _SKILLS.setdefault(catalogue, {})
        if self not in known:
            known[self] = {skill.full_name: skill for skill in catalogue if self.may_use(skill)}
        return known[self]


_SKILLS: WeakKeyDictionary[Catalogue, dict[Caller, dict[str, Skill]]] = WeakKeyDictionary()


class Tokens:
    """With none, whoever can reach the service may route and edit, which is why it then keeps to loopback."""

    def __init__(self, configured: dict[str, Token]) -> None:
        named = {token.env for token in configured.values()}
        implied = {name: token for name, token in _WITHOUT_SETTINGS.items() if token.env in os.environ.keys() - named}
        self._callers: dict[bytes, Caller] = {}
        for name, token in [*implied.items(), *configured.items()]:
            secret = os.environ.get(token.env, "").strip()
            if len(secret) < SHORTEST_SECRET or not secret.isascii():
                raise SkillpickError(
                    f'the token "{name}" needs {SHORTEST_SECRET} or more ASCII characters in its environment variable'
                    f"{f', {token.env}' if token.env.isupper() else ''}. Make them with: openssl rand -hex 24"
                )
            if token.role == "admin" and token.only is not None:
                raise SkillpickError(f'the token "{name}": an admin can change any skill. Remove "only" or "role".')
            limit = None if token.only is None else frozenset(token.only)
            caller = Caller(name, token.role == "admin", limit, runs=token.role == "run")
            if (other := self._callers.setdefault(_digest(secret), caller)) is not caller:
                raise SkillpickError(f'the tokens "{other.name}" and "{name}" are the same. Give each its own secret.')

    def __bool__(self) -> bool:
        return bool(self._callers)

    @property
    def any_runs(self) -> bool:
        return any(caller.runs for caller in self._callers.values())

    def caller(self, secret: str) -> Caller | None:
        return self._callers.get(_digest(secret)) if self._callers else Caller("local", admin=True)


def _digest(secret: str) -> bytes:
    """The time that it takes to compare digests says nothing about the secret."""
    return hashlib.sha256(secret.encode()).digest()
