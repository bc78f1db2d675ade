"""Running a catalogue's skills."""

import asyncio
import copy
import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from skillpick.errors import SkillpickError
from skillpick.extras import require
from skillpick.index.pieces import well_formed
from skillpick.runtime.backends import Backends, Handler
from skillpick.runtime.backends.folder import FolderSkill
from skillpick.runtime.backends.folder.environments import needs_uv
from skillpick.runtime.backends.folder.signatures import signature_mismatch
from skillpick.runtime.backends.threads import TimedCall, in_thread
from skillpick.runtime.recording import PendingRun, Recorder
from skillpick.runtime.result import Failed, Failure, Result, Success, default_suggestion, failure_in, raised, result_of
from skillpick.runtime.secrets import Secrets
from skillpick.runtime.validation import SkillValidator, decoded
from skillpick.runtime.versions.ranges import Adapter, resolve_version, version_range
from skillpick.schema.values import plain
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.code import Folder, Function, McpTool, Operation
from skillpick.skills.instructions import folder_with_files, instructions
from skillpick.skills.names import UnknownName
from skillpick.skills.skill import Skill
from skillpick.skills.writers import Toolbox

if TYPE_CHECKING:
    from skillpick.clients.mcp.servers import Servers

log = logging.getLogger("skillpick")

_LONGEST_NAME = 300
_LONGEST_MESSAGE = 2000
_OFFERED = "Call one of the skills that are offered."


class Runner:
    """Validates a call, runs it on its backend and records it. It is thread-safe, and needs no model or store.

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
        self._recorder = Recorder(running.record, self.secrets)
        self._load(catalogue)

    def over(self, catalogue: Catalogue) -> Self:
        """A runner for a changed catalogue, which shares this one's handlers, adapters and warm processes."""
        other = copy.copy(self)
        other._load(catalogue)
        return other

    def run(self, name: str, arguments: object = None, version: str | None = None, *, masked: bool = True) -> Result:
        """Runs a call as a model sent it, with `arguments` as a mapping or its JSON text. It never raises.

        With `masked=False` the data keeps its secrets, for a caller that passes it on and does not show it.
        """
        return self._run(name, arguments, version, masked, TimedCall())

    async def arun(
        self, name: str, arguments: object = None, version: str | None = None, *, masked: bool = True
    ) -> Result:
        """`run` without blocking. An async handler runs on the caller's loop, and is cancelled with the caller."""
        call = TimedCall(asyncio.get_running_loop())
        try:
            return await asyncio.wrap_future(in_thread(partial(self._run, name, arguments, version, masked, call)))
        finally:
            call.cancel()

    def find(self, name: str) -> Skill:
        """The newest version of the skill with this name, alias or exported name."""
        return (name not in self.catalogue and self._toolbox.get(name)) or self.catalogue[name]

    def arguments(self, name: str, sent: object) -> Any:
        """What `run` would call the skill with. Raises Failed where `run` would refuse them."""
        skill, _ = self._resolve(PendingRun(name, sent, None))
        return self._validator(skill, self._handler(skill)).arguments(sent)

    def check_partial(self, skill: Skill, given: dict[str, Any]) -> None:
        """Raises Failed where `run` would refuse these arguments, whatever others came with them."""
        self._validator(skill, self._handler(skill)).check_partial(given)

    def check_code(self, skill: Skill) -> None:
        """Raises Failed or MissingExtra if there is nothing here that could run it. It starts nothing."""
        if not (self._handler(skill) or self.only_instructs(skill)):
            self._backend(skill)
            if problem := signature_mismatch(skill):
                raise Failed("NOT_RUNNABLE", problem)
            if needs_uv(skill):
                require("uv")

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
            resolve_version(skill, target)
        except Failed as failed:
            raise SkillpickError(f"{failed.failure.message} {failed.failure.suggestion}") from None
        self._adapters.setdefault(skill.full_name, []).append(Adapter(version_range(serves), target, arguments, data))

    def warn_of_refused(self) -> None:
        """For start-up: logs each folder skill that will not run, since its function disagrees with its definition."""
        for skill in self.catalogue:
            for problem in filter(None, map(signature_mismatch, skill.versions)):
                log.warning('%s "%s" will not run until then.', problem, skill.name)

    def close(self) -> None:
        """Ends the processes of folder skills. They also end with this program."""
        self._backends.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _load(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._toolbox = Toolbox(catalogue.skills)
        self._validators: dict[tuple[str, str | None, bool], SkillValidator] = {}
        self._by_skill: dict[tuple[str, str | None], Handler | FolderSkill] = {}

    def _run(self, name: str, sent: object, version: str | None, masked: bool, call: TimedCall) -> Result:
        # Cut for the log, and still too long to pass for another name.
        run = PendingRun(str(name)[: _LONGEST_NAME + 1], sent, None if version is None else str(version))
        skill = None
        try:
            skill, adapter = self._resolve(run)
            self._recorder.began(run)
            result = self._execute(skill, adapter, run, call)
        except Exception as error:
            result = raised(error)
        if skill and isinstance(result, Failure) and not result.suggestion:
            suggestion = default_suggestion(result.code, skill, self.catalogue.dependencies(skill.name))
            result = result.model_copy(update={"suggestion": suggestion})
        shown = self._masked(result)
        self._recorder.ended(run, shown)
        return shown.model_copy(update={"data": result.data}) if isinstance(result, Success) and not masked else shown

    def _resolve(self, run: PendingRun) -> tuple[Skill, Adapter | None]:
        if len(run.skill) > _LONGEST_NAME:
            raise Failed("UNKNOWN_SKILL", f"The name is longer than the limit of {_LONGEST_NAME} characters.", _OFFERED)
        try:
            newest = self.find(run.skill)
        except UnknownName as error:
            raise Failed("UNKNOWN_SKILL", error.problem[0].upper() + error.problem[1:], error.fix or _OFFERED) from None
        run.skill = newest.name
        skill, adapter = resolve_version(newest, run.asked_version, self._adapters.get(newest.full_name, ()))
        run.version = skill.version
        if skill is not newest:
            origin = newest.origin._replace(file=skill.origin.file, code=skill.origin.code)
            skill = skill.revised(origin, name=newest.name)
        return skill, adapter

    def _execute(self, skill: Skill, adapter: Adapter | None, run: PendingRun, call: TimedCall) -> Result:
        handler = self._handler(skill)
        validator = self._validator(skill, handler)
        if adapter:
            run.arguments = decoded(run.sent)
            arguments = validator.arguments(adapter.converted(plain(run.arguments)))
        else:
            arguments = run.arguments = validator.arguments(run.sent)

        if self.only_instructs(skill):
            folder = {"folder": str(home)} if (home := folder_with_files(skill)) else {}
            return Success(data={"instructions": instructions(skill), **folder}, message="Follow these instructions.")
        backend, seconds = handler or self._backend(skill), self._backends.timeout(skill)
        if isinstance(backend, FolderSkill):
            returned = backend.call(arguments, seconds)
        else:
            returned = call.run(partial(backend, plain(arguments)), seconds)
        result = result_of(returned, read_only=skill.read_only)
        if not isinstance(result, Success):
            return result
        # Many servers report a failed write in the body of an answer that they call a success.
        is_remote_write = not (handler or skill.read_only) and isinstance(skill.origin.code, Operation | McpTool)
        if is_remote_write and (failure := failure_in(result.data, read_only=False)):
            return failure
        data = validator.output(result.data)
        notices = (f'"{name}" is deprecated, and will be removed.' for name in validator.deprecated(run.arguments))
        message = " ".join([result.message, *notices])
        return Success(data=plain(adapter.data(data)) if adapter else data, message=message)

    def _handler(self, skill: Skill) -> Handler | None:
        names = (skill.full_name, skill.name)
        keys = (*(f"{name}@{skill.version}" for name in names), *names)
        return next(filter(None, map(self._handlers.get, keys)), None)

    def _validator(self, skill: Skill, handler: Handler | None) -> SkillValidator:
        closed = not handler and isinstance(skill.origin.code, Folder | Function | Operation)
        if (key := (skill.name, skill.version, closed)) not in self._validators:
            dependencies = self.catalogue.dependencies(skill.name)
            self._validators[key] = SkillValidator(skill, closed=closed, dependencies=dependencies)
        return self._validators[key]

    def _backend(self, skill: Skill) -> Handler | FolderSkill:
        if (key := (skill.name, skill.version)) not in self._by_skill:
            self._by_skill[key] = self._backends.backend(skill)
        return self._by_skill[key]

    def _masked(self, result: Result) -> Result:
        fields = {"data": self.secrets.masked(result.data)} if isinstance(result, Success) else {}
        for name in type(result).model_fields.keys() - {"status", "data"}:
            text = self.secrets.masked_message(getattr(result, name), _LONGEST_MESSAGE)
            fields[name] = well_formed(text)
        return result.model_copy(update=fields)
