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
from skillpick.runtime.values import plain

log = logging.getLogger("skillpick")


class Step(BaseModel):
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


class Entry:
    """What is known of a run so far."""

    def __init__(self, skill: str, sent: object, asked_version: str | None) -> None:
        self.called = self.skill = skill
        self.sent, self.asked_version = sent, asked_version
        self.version: str | None = None
        self.arguments: Any = None
        self.time, self.clock = datetime.now(UTC), perf_counter()


class Journal:
    """Without a recording, no argument or result is written anywhere."""

    def __init__(self, recording: Path | None, secrets: Secrets) -> None:
        self._recording, self._secrets = recording, secrets
        try:
            self._append(b"")
        except OSError as error:
            raise SkillpickError(f"{recording}: runs cannot be recorded there: {error.strerror}.") from None

    def began(self, entry: Entry) -> None:
        self._log("Running", entry, {}, arguments=entry.sent)

    def ended(self, entry: Entry, result: Result) -> None:
        duration = round((perf_counter() - entry.clock) * 1000, 3)
        code = result.code if isinstance(result, Failure) else result.status.upper()
        self._log("Ran", entry, {"duration_ms": duration, "code": code}, result=result)
        if self._recording:
            known = {
                name: self._kept(getattr(entry, name))
                for name in ("called", "skill", "version", "asked_version", "sent", "arguments")
            }
            try:
                step = Step(format=1, time=entry.time, result=result, duration_ms=duration, **known)
                self._append(step.model_dump_json().encode() + b"\n")
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", type(error).__name__)
                log.warning("%s: a run was not recorded: %s.", self._recording, cause)

    def _log(self, verb: str, entry: Entry, facts: dict[str, object], **values: object) -> None:
        if log.isEnabledFor(logging.INFO):
            skill = self._secrets.masked(entry.skill)
            kept = {name: self._kept(value) for name, value in values.items() if self._recording}
            log.info("%s %r.", verb, skill, extra={"fields": {"skill": skill, "version": entry.version} | facts | kept})

    def _kept(self, value: object) -> Any:
        try:
            return self._secrets.masked(plain(value))
        except ValueError:
            return None

    def _append(self, line: bytes) -> None:
        """In one write, so that processes can share the file; opened each time, so that it can be rotated."""
        if self._recording:
            with open(self._recording, "a+b", buffering=0, opener=_private) as file:
                is_torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
                file.write(b"\n" + line if is_torn else line)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
