"""Running a catalogue's skills."""

import asyncio
import copy
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from skillpick.errors import SkillpickError
from skillpick.index.pieces import well_formed
from skillpick.runtime.advice import advised
from skillpick.runtime.backends import Backends, Handler
from skillpick.runtime.contract import Contract, decoded
from skillpick.runtime.folders import FolderSkill
from skillpick.runtime.journal import Entry, Journal
from skillpick.runtime.ranges import Adapter, serving, version_range
from skillpick.runtime.result import Failed, Result, Success, raised, result_of, says_error
from skillpick.runtime.secrets import Secrets
from skillpick.runtime.signatures import disagreement
from skillpick.runtime.values import plain
from skillpick.runtime.waiting import Waiter, in_thread
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.code import Folder, Function, McpTool, Operation
from skillpick.skills.skill import Skill
from skillpick.skills.writers import Toolbox

if TYPE_CHECKING:
    from skillpick.clients.mcp.servers import Servers

log = logging.getLogger("skillpick")

_LONGEST_NAME = 300
_LONGEST_MESSAGE = 2000
_OFFERED = "Call one of the skills that are offered."


class Runner:
    """Safe to share between threads. It needs no model and no store.

    `handlers` supplies the code of further skills, by `source/name` or name, or by `name@version` for one version.
    It is read at each call, so entries may come and go. `secrets.add(value)` keeps a value out of all that is written.
    With `servers`, it calls their tools too.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        settings: Settings | None = None,
        handlers: Mapping[str, Handler] | None = None,
        servers: "Servers | None" = None,
    ) -> None:
        running = (settings or Settings()).run
        self.secrets = Secrets()
        self._handlers = {} if handlers is None else handlers
        self._adapters: dict[str, list[Adapter]] = {}
        self._backends = Backends(running, self.secrets, servers)
        self._journal = Journal(running.record, self.secrets)
        self._serve(catalogue)

    def over(self, catalogue: Catalogue) -> Self:
        """A runner for a changed catalogue, which shares this one's handlers, adapters and warm processes."""
        other = copy.copy(self)
        other._serve(catalogue)
        return other

    def run(self, name: str, arguments: object = None, version: str | None = None, *, masked: bool = True) -> Result:
        """Never raises. `name` and `arguments` are as a model sent them: a mapping, or its JSON text.

        With `masked=False` the data keeps its secrets, for a caller that passes it on and does not show it.
        """
        return self._run(name, arguments, version, masked, Waiter())

    async def arun(
        self, name: str, arguments: object = None, version: str | None = None, *, masked: bool = True
    ) -> Result:
        """`run` without blocking. An async handler runs on the caller's loop, and is cancelled with the caller."""
        waiter = Waiter(asyncio.get_running_loop())
        try:
            return await asyncio.wrap_future(in_thread(partial(self._run, name, arguments, version, masked, waiter)))
        finally:
            waiter.cancel()

    def find(self, name: str) -> Skill:
        """The newest version of the skill with this name, alias or exported name."""
        if name not in self.catalogue:
            with suppress(SkillpickError):
                return self._toolbox.skill(name)
        return self.catalogue[name]

    def arguments(self, name: str, sent: object) -> Any:
        """What `run` would call the skill with. Raises Failed where `run` would refuse them."""
        skill, _ = self._chosen(Entry(name, sent, None))
        return self._contract(skill, self._handler(skill)).arguments(sent)

    def check_some(self, skill: Skill, given: dict[str, Any]) -> None:
        """Raises Failed where `run` would refuse these arguments, whatever others came with them."""
        self._contract(skill, self._handler(skill)).check_some(given)

    def check_code(self, skill: Skill) -> None:
        """Raises Failed if there is nothing here that could run it. It starts nothing."""
        if not (self._handler(skill) or self.only_instructs(skill)):
            self._backend(skill)
            if problem := disagreement(skill):
                raise Failed("NOT_RUNNABLE", problem)

    def only_instructs(self, skill: Skill) -> bool:
        """Whether running it gives its instructions, and does nothing else."""
        return bool(skill.body) and not skill.origin.code and not self._handler(skill)

    def adapt(
        self,
        name: str,
        serves: str,
        target: str,
        *,
        arguments: Callable[[Any], Any] = lambda same: same,
        data: Callable[[Any], Any] = lambda same: same,
    ) -> None:
        """Serves the range `serves` from the newest version in the range `target`, converting on the way in and out."""
        skill = self.find(name)
        try:
            serving(skill, target)
        except Failed as failed:
            raise SkillpickError(f"{failed.failure.message} {failed.failure.suggestion}") from None
        self._adapters.setdefault(skill.full_name, []).append(Adapter(version_range(serves), target, arguments, data))

    def warn_of_refused(self) -> None:
        """For start-up: logs each folder skill that will not run, since its function disagrees with its definition."""
        for skill in self.catalogue:
            for problem in filter(None, map(disagreement, skill.versions)):
                log.warning('%s "%s" will not run until then.', problem, skill.name)

    def close(self) -> None:
        """Ends the processes of folder skills. They also end with this program."""
        self._backends.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _serve(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._toolbox = Toolbox(catalogue.skills)
        self._contracts: dict[tuple[str, str | None, bool], Contract] = {}
        self._own: dict[tuple[str, str | None], Handler | FolderSkill] = {}

    def _run(self, name: str, sent: object, version: str | None, masked: bool, waiter: Waiter) -> Result:
        # Cut for the journal, and still too long to pass for another name.
        entry = Entry(str(name)[: _LONGEST_NAME + 1], sent, None if version is None else str(version))
        skill = None
        try:
            skill, adapter = self._chosen(entry)
            self._journal.began(entry)
            result = self._result(skill, adapter, entry, waiter)
        except Exception as error:
            result = raised(error)
        if skill:
            result = advised(result, skill, self.catalogue)
        shown = self._presentable(result)
        self._journal.ended(entry, shown)
        return shown.model_copy(update={"data": result.data}) if isinstance(result, Success) and not masked else shown

    def _chosen(self, entry: Entry) -> tuple[Skill, Adapter | None]:
        if len(entry.skill) > _LONGEST_NAME:
            raise Failed("UNKNOWN_SKILL", f"The name is longer than the limit of {_LONGEST_NAME} characters.", _OFFERED)
        try:
            newest = self.find(entry.skill)
        except SkillpickError as error:
            message, _, suggestion = str(error).partition(". ")
            message = f"{message[0].upper()}{message[1:].rstrip('.')}."
            raise Failed("UNKNOWN_SKILL", message, suggestion or _OFFERED) from None
        entry.skill = newest.name
        skill, adapter = serving(newest, entry.asked_version, self._adapters.get(newest.full_name, ()))
        entry.version = skill.version
        if skill is not newest:
            skill = skill.revised(
                newest.origin._replace(file=skill.origin.file, code=skill.origin.code), name=newest.name
            )
        return skill, adapter

    def _result(self, skill: Skill, adapter: Adapter | None, entry: Entry, waiter: Waiter) -> Result:
        handler = self._handler(skill)
        contract = self._contract(skill, handler)
        if adapter:
            entry.arguments = decoded(entry.sent)
            arguments = contract.arguments(adapter.converted(plain(entry.arguments)))
        else:
            arguments = entry.arguments = contract.arguments(entry.sent)

        if self.only_instructs(skill):
            return Success(data={"instructions": skill.body}, message="Follow these instructions.")
        backend, seconds = handler or self._backend(skill), self._backends.timeout(skill)
        if isinstance(backend, FolderSkill):
            result = result_of(backend.call(arguments, seconds))
        else:
            result = result_of(waiter.call(partial(backend, plain(arguments)), seconds))
        if not isinstance(result, Success):
            return result
        # What a remote read finds may well be a failed job. A write that answers so has itself failed.
        if isinstance(skill.origin.code, Operation | McpTool) and not skill.read_only and says_error(result.data):
            return result_of(result.data)
        data = contract.data(result.data)
        notices = (f'"{name}" is deprecated, and will be removed.' for name in contract.deprecated(entry.arguments))
        return Success(
            data=plain(adapter.data(data)) if adapter else data, message=" ".join([result.message, *notices])
        )

    def _handler(self, skill: Skill) -> Handler | None:
        names = (skill.full_name, skill.name)
        keys = (*(f"{name}@{skill.version}" for name in names), *names)
        return next(filter(None, map(self._handlers.get, keys)), None)

    def _contract(self, skill: Skill, handler: Handler | None) -> Contract:
        closed = not handler and isinstance(skill.origin.code, Folder | Function | Operation)
        if (key := (skill.name, skill.version, closed)) not in self._contracts:
            self._contracts[key] = Contract(skill, closed=closed, dependencies=self.catalogue.dependencies(skill.name))
        return self._contracts[key]

    def _backend(self, skill: Skill) -> Handler | FolderSkill:
        if (key := (skill.name, skill.version)) not in self._own:
            self._own[key] = self._backends.backend(skill)
        return self._own[key]

    def _presentable(self, result: Result) -> Result:
        fields = {"data": self.secrets.masked(result.data)} if isinstance(result, Success) else {}
        for name in type(result).model_fields.keys() - {"status", "data"}:
            text = self.secrets.masked_message(getattr(result, name), _LONGEST_MESSAGE)
            fields[name] = well_formed(text)
        return result.model_copy(update=fields)
