"""Recorded runs, played again: from the recording, or against today's code."""

import json
import logging
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal, NamedTuple

import jiter
from pydantic import ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.runtime.recording import RecordedRun
from skillpick.runtime.result import Failed, Failure, Result
from skillpick.runtime.runner import Runner
from skillpick.runtime.secrets import MASK, Secrets
from skillpick.runtime.versions.ranges import resolve_version
from skillpick.schema.values import plain, shown
from skillpick.skills.files.document import read_text
from skillpick.skills.files.json_text import json_value
from skillpick.skills.skill import Skill

log = logging.getLogger("skillpick")
_ABSENT = object()
_START = '{"format":1,'


def read_recording(file: Path) -> list[RecordedRun]:
    """The runs in a recording. A line that a crash cut short is skipped with a warning."""
    steps = []
    for number, line in enumerate(map(str.strip, read_text(file).split("\n")), 1):
        if _is_cut_off(line):
            log.warning("%s:%d: this run was cut off while it was being recorded.", file, number)
        elif line:
            steps.append(_step(json_value(line, file, number), f"{file}:{number}"))
    if not steps:
        raise SkillpickError(f"{file}: no run is recorded in it. Record some with `skillpick run --record {file}`.")
    return steps


def _is_cut_off(line: str) -> bool:
    """Whether it starts as a recorded run does, and is JSON only up to where it stops."""
    return bool(line) and _START.startswith(line[: len(_START)]) and not _parses(line) and _parses(line, partial=True)


def _parses(line: str, *, partial: bool = False) -> bool:
    try:
        jiter.from_json(line.encode(), partial_mode=partial)
    except ValueError:
        return False
    return True


def _step(fields: Any, place: str) -> RecordedRun:
    if isinstance(fields, dict) and isinstance(newer := fields.get("format"), int) and newer > 1:
        raise SkillpickError(f"{place}: recorded in format {newer}, by a later release. Upgrade skillpick.")
    try:
        return RecordedRun.model_validate(fields)
    except ValidationError as error:
        raise SkillpickError(f"{place}: not a recorded run: {explain(error)}") from None


class Recorded:
    """Stands in for a runner, and runs nothing. A call that was recorded several times gives its results in order."""

    def __init__(self, file: str | Path) -> None:
        self._secrets = Secrets()
        self._results = defaultdict[str, deque[Result]](deque)
        for step in read_recording(Path(file)):
            self._results[_key(step.called, step.sent, step.asked_version)].append(step.result)

    def run(self, name: str, arguments: object = None, version: str | None = None) -> Result:
        with suppress(IndexError, ValueError):
            call = [name, plain(arguments), version]
            return (self._results[_key(*call)] or self._results[_key(*self._secrets.masked(call))]).popleft()
        message = f'The recording has no further call of "{name}" with these arguments.'
        return Failure(code="NOT_RECORDED", message=message, suggestion="Record the run again.")

    async def arun(self, name: str, arguments: object = None, version: str | None = None) -> Result:
        return self.run(name, arguments, version)


def _key(*call: object) -> str:
    return json.dumps(call, sort_keys=True)


class Rerun(NamedTuple):
    step: int
    skill: str
    outcome: Literal["same", "different", "skipped"]
    detail: str = ""


def rerun(steps: Iterable[RecordedRun], runner: Runner, allowed: Collection[str] = ()) -> Iterator[Rerun]:
    """Runs the steps again, up to the first that differs. One that may write runs only if its skill is `allowed`."""
    permitted = {runner.find(name).name for name in allowed}
    for number, step in enumerate(steps, 1):
        versions = _versions(step, runner)
        if step.skill not in permitted and not all(each.read_only or runner.only_instructs(each) for each in versions):
            yield Rerun(number, step.skill, "skipped", "it is not read-only")
        elif MASK in json.dumps(step.asked):
            yield Rerun(number, step.skill, "skipped", "its arguments held a secret")
        else:
            for skill in versions:
                with suppress(Failed):  # Broken code is a difference, but a missing extra is not.
                    runner.check_code(skill)
            now = runner.run(step.skill, step.asked, step.asked_version)
            if difference := _first_difference(_comparable(step.result), _comparable(now), ""):
                cause = f" {now.message}" if isinstance(now, Failure) else ""
                yield Rerun(number, step.skill, "different", difference + cause)
                return
            yield Rerun(number, step.skill, "same")


def _versions(step: RecordedRun, runner: Runner) -> Sequence[Skill]:
    """Those of today's skill that could serve the step."""
    try:
        versions = runner.find(step.skill).versions
    except SkillpickError:
        return ()
    with suppress(Failed):  # An adapter may lead to any of them.
        versions = resolve_version(versions[0], step.asked_version)[:1]
    return versions


def _comparable(result: Result) -> dict[str, Any]:
    """The result without its messages, which get reworded and name lines of code."""
    return result.model_dump(exclude={"message", "suggestion"})


def _first_difference(old: Any, new: Any, path: str) -> str | None:
    if isinstance(old, dict) and isinstance(new, dict):
        parts = ((old.get(key, _ABSENT), new.get(key, _ABSENT), f"{path}.{key}") for key in old | new)
    elif isinstance(old, list) and isinstance(new, list):
        pairs = enumerate(zip_longest(old, new, fillvalue=_ABSENT))
        parts = ((was, now, f"{path}[{index}]") for index, (was, now) in pairs)
    elif old == new and isinstance(old, bool) == isinstance(new, bool):
        return None
    else:
        was, now = ("absent" if each is _ABSENT else shown(each) for each in (old, new))
        return f"{path[1:]} was {was}, and is now {now}."
    return next(filter(None, (_first_difference(*part) for part in parts)), None)
