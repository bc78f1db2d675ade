"""Task cases: whether whole tasks end as they should, when skills succeed and when they fail."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import Field

from skillpick.errors import SkillpickError
from skillpick.eval.checks import Check
from skillpick.runtime.backends import Handler
from skillpick.runtime.result import Failure
from skillpick.runtime.runner import Runner
from skillpick.runtime.tasks import Reply, Tasks
from skillpick.runtime.tasks.expressions import holds
from skillpick.runtime.tasks.plan import Strict, validated
from skillpick.runtime.tasks.planner import RunnerSkills
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files import read_document
from skillpick.skills.files.table import Columns
from skillpick.skills.sources import catalogue_of


class Ending(Strict):
    status: Literal["success", "error", "need_user_input"] = "success"
    code: str | None = None
    calls: list[str] | None = Field(default=None, description="Every call of a skill, in any order.")
    check: str | None = Field(default=None, description="JMESPath over the result.")


class TaskCase(Strict):
    request: str | None = None
    plan: str | dict[str, Any] | None = None
    results: dict[str, Any] = Field(default={}, description="What a skill gives. A list is used up call by call.")
    replies: tuple[Reply, ...] = ()
    expected: Ending


class Rehearsal:
    """Only a read-only skill really runs: an evaluation must book nothing."""

    def __init__(self, catalogue: Catalogue, settings: Settings, real: Runner) -> None:
        self._catalogue, self._real = catalogue, real
        handlers: dict[str, Handler] = {skill.full_name: partial(self._call, skill.name) for skill in catalogue}
        self.skills = RunnerSkills(Runner(catalogue, settings, handlers), settings)
        self._results: dict[str, list[Any]] = {}
        self._calls: list[str] = []

    def problem(self, case: TaskCase, tasks: Tasks, folder: Path) -> str | None:
        self._calls = []
        self._results = {
            self._catalogue[name].name: list(each) if each and isinstance(each, list) else [each]
            for name, each in case.results.items()
        }
        result = tasks.run(case.request, plan=folder / case.plan if isinstance(case.plan, str) else case.plan)
        for reply in case.replies:
            if not result.question:
                return f"it ended in {result.status} without asking: {result.message}"
            result = tasks.reply(result.question.id, **reply.model_dump())

        expected = case.expected
        if result.status != expected.status or expected.code not in (None, result.code):
            return (
                f"it ended in {result.code or result.status}, not {expected.code or expected.status}: {result.message}"
            )
        if expected.calls is not None and sorted(self._calls) != sorted(
            self._catalogue[n].name for n in expected.calls
        ):
            return f"it called {', '.join(self._calls) or 'nothing'}."
        try:
            return (
                f"{expected.check} does not hold."
                if expected.check and not holds(expected.check, result.to_dict())
                else None
            )
        except ValueError as error:
            return f"its check cannot be worked out: {error}"

    def _call(self, name: str, arguments: Any) -> Any:
        self._calls.append(name)
        if results := self._results.get(name):
            return results.pop(0) if results[1:] else results[0]
        if self._catalogue[name].read_only:
            return self._real.run(name, arguments, masked=False)
        return Failure(code="NOT_RUNNABLE", message=f'"{name}" is not read-only, so the case must give its "results".')


def evaluate_tasks(files: Sequence[Path], settings: Settings) -> dict[str, Any]:
    catalogue = catalogue_of(settings)
    cases = [(file, *each) for file in files for each in _read(file)]
    failures = []
    with TemporaryDirectory() as folder, Runner(catalogue, settings) as real:
        rehearsal = Rehearsal(catalogue, settings, real)
        with Tasks(rehearsal.skills, settings, masked=False, store=f"{folder}/tasks.db") as tasks:
            for file, place, case in cases:
                try:
                    if problem := rehearsal.problem(case, tasks, file.parent):
                        failures.append({"place": place, "problem": problem})
                except SkillpickError as error:
                    raise SkillpickError(f"{place}: {error}") from None
    return {"cases": len(cases), "completion_rate": (len(cases) - len(failures)) / len(cases), "failures": failures}


def account(found: dict[str, Any]) -> list[str]:
    total, failures = found["cases"], found["failures"]
    rate = f"completion_rate is {found['completion_rate']:.1%} ({total - len(failures):,} of {total:,} task cases)."
    return [rate, *(f"{each['place']}: {each['problem']}" for each in failures)]


def completion_check(found: dict[str, Any], settings: Settings) -> Check:
    floor = settings.tasks.min_completion
    rate, *failures = account(found)
    message = " ".join([rate, f"The floor is {floor * 100:g}%.", *failures[:3]])
    return Check("completion_rate", found["completion_rate"] >= floor, message)


def _read(file: Path) -> list[tuple[str, TaskCase]]:
    document = read_document(file, Columns("request", frozenset(TaskCase.model_fields)))
    if not document.data or not isinstance(document.data, list):
        raise SkillpickError(f'{file}: expected a list of task cases, each with a "plan" or "request", and "expected".')
    return [(document.place(row), validated(TaskCase, row, document.place(row))) for row in document.data]
