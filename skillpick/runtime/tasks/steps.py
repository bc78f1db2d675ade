"""One step: working out its arguments, calling its skill, and what follows from an error. Nothing here raises."""

import json
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from pydantic import BaseModel

from skillpick.runtime.result import CUT_OFF, NOT_RUN, Failed, Failure, NeedUserInput, Success
from skillpick.runtime.runner import Runner
from skillpick.runtime.tasks.expressions import holds, reads, value_of
from skillpick.runtime.tasks.state import Question, ResolvedStep, Task
from skillpick.schema.values import plain

Transforms = Mapping[str, Callable[[Any], Any]]

_FIRST_BACKOFF = 0.2
_NOT_RETRYABLE = NOT_RUN - {"UNREACHABLE"}
_OUTCOME_UNKNOWN = CUT_OFF | {"HTTP_502", "HTTP_504"}
"""With those two, a gateway says that it lost the API, which may have gone on working."""


class StepResult(BaseModel):
    """Where a step stands: ready to be called if it has `arguments`, or skipped, asking, failed, or else done."""

    step: str
    arguments: dict[str, Any] | None = None
    skipped: bool = False
    question: Question | None = None
    failure: Failure | None = None
    data: Any = None
    secrets: list[str] = []
    """The secrets in the data."""


class StepCall:
    def __init__(self, step: ResolvedStep, task: Task, runner: Runner, transforms: Transforms) -> None:
        self._step, self._task, self._runner, self._transforms = step, task, runner, transforms
        runner.secrets.add(*task.secrets)

    def map_and_run(self) -> StepResult:
        ready = self._mapped()
        return ready if ready.arguments is None else self.run(ready.arguments)

    def prepared(self) -> StepResult:
        """Maps and repairs the arguments, and asks for any approval. So a person approves a date, not "tomorrow"."""
        step, ready = self._step, self._mapped()
        if ready.arguments is None:
            return ready
        try:
            repaired = self._runner.arguments(step.skill, ready.arguments)
        except Failed as failed:
            return self._failed(failed.failure, ready.arguments)
        arguments = repaired if isinstance(repaired, dict) else ready.arguments
        if step.guarded and self._task.approved.get(step.id) != arguments:
            message = f'May "{step.skill}" run with {json.dumps(arguments, ensure_ascii=False)}?'
            return self._asked("approval", message, arguments)
        return StepResult(step=step.id, arguments=arguments)

    def run(self, arguments: dict[str, Any]) -> StepResult:
        step = self._step
        run = partial(self._runner.run, arguments=arguments, masked=False)
        result = run(step.skill)
        for attempt in range(step.retries):
            if not isinstance(result, Failure) or result.code in _NOT_RETRYABLE:
                break
            time.sleep(_FIRST_BACKOFF * 2**attempt)
            result = run(step.skill)
        if isinstance(result, Failure) and step.substitute:
            other = run(step.substitute)
            result = other if isinstance(other, Success) else result

        if isinstance(result, Success):
            return StepResult(
                step=step.id, data=result.data, secrets=sorted(self._runner.secrets.found_in(result.data))
            )
        if isinstance(result, NeedUserInput):
            return self._asked("input", result.message, arguments)
        if result.code in _OUTCOME_UNKNOWN and not step.repeatable:
            return self.outcome_unknown(arguments)
        return self._failed(result, arguments)

    def outcome_unknown(self, arguments: dict[str, Any]) -> StepResult:
        message = f'Step "{self._step.id}" was cut off, so check whether "{self._step.skill}" did its work.'
        return self._asked("unknown_outcome", message, arguments)

    def _mapped(self) -> StepResult:
        step, task = self._step, self._task
        if step.id in task.given:
            return StepResult(step=step.id, arguments=task.given[step.id])
        arguments, field = dict(step.arguments), "when"
        try:
            if any(name not in task.data for name in step.after) or (step.when and not holds(step.when, task.data)):
                return StepResult(step=step.id, skipped=True)
            for name, source in step.inputs.items():
                field, path = f"inputs.{name}", source if isinstance(source, str) else source.path
                if (value := value_of(path, task.data)) is None:
                    if any(read not in task.data for read, _ in reads(path)):
                        return StepResult(step=step.id, skipped=True)
                    # Leaving the argument out would let its default stand in, unnoticed.
                    raise ValueError(f"{path} gives nothing")
                if not isinstance(source, str):
                    value = self._transforms[source.transform](plain(value))
                arguments[name] = plain(value)
        except Exception as error:
            message = self._runner.secrets.masked_message(f'Step "{step.id}": "{field}": {error}.', 500)
            failure = Failure(code="BAD_MAPPING", message=message, suggestion="Fix the plan.")
            return StepResult(step=step.id, failure=failure)
        return StepResult(step=step.id, arguments=arguments)

    def _failed(self, failure: Failure, arguments: dict[str, Any]) -> StepResult:
        message = f'Step "{self._step.id}" failed: {self._runner.secrets.masked_message(failure.message)}'
        if self._step.on_error == "ask":
            return self._asked("error", message, arguments)
        return StepResult(step=self._step.id, failure=failure.model_copy(update={"message": message}))

    def _asked(self, kind: Any, message: str, arguments: dict[str, Any]) -> StepResult:
        step = self._step
        question = Question(kind=kind, message=message, step=step.id, skill=step.skill, arguments=arguments)
        return StepResult(step=step.id, question=question)
