"""The log of runs, and the file that records them. docs/running.md describes its format."""

import logging
import os
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

from pydantic import BaseModel

from skillpick.errors import SkillpickError
from skillpick.runtime.result import Failure, Result
from skillpick.runtime.secrets import Secrets
from skillpick.schema.values import plain

log = logging.getLogger("skillpick")


class RecordedRun(BaseModel):
    """One line of a recording."""

    format: Literal[1]
    time: datetime
    called: str
    """The name as it was sent."""
    skill: str
    version: str | None = None
    asked_version: str | None = None
    sent: Any = None
    arguments: Any = None
    """As repaired. None if they were refused."""
    result: Result
    duration_ms: float

    @property
    def asked(self) -> Any:
        """The arguments as repaired if they could be, so that "tomorrow" stays the day that it was."""
        return self.sent if self.arguments is None else self.arguments


class PendingRun:
    """What is known of a run so far."""

    def __init__(self, skill: str, sent: object, asked_version: str | None) -> None:
        self.called = self.skill = skill
        self.sent, self.asked_version = sent, asked_version
        self.version: str | None = None
        self.arguments: Any = None
        self.time, self.clock = datetime.now(UTC), perf_counter()


class Recorder:
    """Logs each run, and adds it to the recording. Without a recording, no argument or result is written anywhere."""

    def __init__(self, recording: Path | None, secrets: Secrets) -> None:
        self._recording, self._secrets = recording, secrets
        try:
            self._append(b"")
        except OSError as error:
            raise SkillpickError(f"{recording}: runs cannot be recorded there: {error.strerror}.") from None

    def began(self, run: PendingRun) -> None:
        self._log("Running", run, {}, arguments=run.sent)

    def ended(self, run: PendingRun, result: Result) -> None:
        duration = round((perf_counter() - run.clock) * 1000, 3)
        code = result.code if isinstance(result, Failure) else result.status.upper()
        self._log("Ran", run, {"duration_ms": duration, "code": code}, result=result)
        if self._recording:
            known = {
                name: self._masked(getattr(run, name))
                for name in ("called", "skill", "version", "asked_version", "sent", "arguments")
            }
            try:
                recorded = RecordedRun(format=1, time=run.time, result=result, duration_ms=duration, **known)
                self._append(recorded.model_dump_json().encode() + b"\n")
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", type(error).__name__)
                log.warning("%s: a run was not recorded: %s.", self._recording, cause)

    def _log(self, verb: str, run: PendingRun, fields: dict[str, object], **values: object) -> None:
        if log.isEnabledFor(logging.INFO):
            skill = self._secrets.masked(run.skill)
            masked = {name: self._masked(value) for name, value in values.items() if self._recording}
            log.info(
                "%s %r.", verb, skill, extra={"fields": {"skill": skill, "version": run.version} | fields | masked}
            )

    def _masked(self, value: object) -> Any:
        try:
            return self._secrets.masked(plain(value))
        except ValueError:
            return None

    def _append(self, line: bytes) -> None:
        """Adds a line in one write, so that processes can share the file. It is reopened, so that it can be rotated."""
        if self._recording:
            with open(self._recording, "a+b", buffering=0, opener=_private) as file:
                is_cut_short = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
                file.write(b"\n" + line if is_cut_short else line)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
