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
from skillpick.runtime.tasks.state import Checked, Question, Task
from skillpick.runtime.values import plain

Transforms = Mapping[str, Callable[[Any], Any]]

_FIRST_PAUSE = 0.2
_HOPELESS = NOT_RUN - {"UNREACHABLE"}
_IN_DOUBT = CUT_OFF | {"HTTP_502", "HTTP_504"}
"""With those two, a gateway says that it lost the API, which may have gone on working."""


class Outcome(BaseModel):
    """With `arguments`, the step is ready to be called. With nothing else, it has succeeded."""

    step: str
    arguments: dict[str, Any] | None = None
    skipped: bool = False
    question: Question | None = None
    failure: Failure | None = None
    data: Any = None
    secrets: list[str] = []
    """Those in the data."""


class Call:
    def __init__(self, step: Checked, task: Task, runner: Runner, transforms: Transforms) -> None:
        self._step, self._task, self._runner, self._transforms = step, task, runner, transforms
        runner.secrets.add(*task.secrets)

    def whole(self) -> Outcome:
        ready = self._mapped()
        return ready if ready.arguments is None else self.run(ready.arguments)

    def prepared(self) -> Outcome:
        """With the arguments as the skill will get them: a person approves a date, and not "tomorrow"."""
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
        return Outcome(step=step.id, arguments=arguments)

    def run(self, arguments: dict[str, Any]) -> Outcome:
        step = self._step
        run = partial(self._runner.run, arguments=arguments, masked=False)
        result = run(step.skill)
        for attempt in range(step.retries):
            if not isinstance(result, Failure) or result.code in _HOPELESS:
                break
            time.sleep(_FIRST_PAUSE * 2**attempt)
            result = run(step.skill)
        if isinstance(result, Failure) and step.substitute:
            other = run(step.substitute)
            result = other if isinstance(other, Success) else result

        if isinstance(result, Success):
            return Outcome(step=step.id, data=result.data, secrets=sorted(self._runner.secrets.found_in(result.data)))
        if isinstance(result, NeedUserInput):
            return self._asked("input", result.message, arguments)
        if result.code in _IN_DOUBT and not step.repeatable:
            return self.unknown(arguments)
        return self._failed(result, arguments)

    def unknown(self, arguments: dict[str, Any]) -> Outcome:
        message = f'Step "{self._step.id}" was cut off, so check whether "{self._step.skill}" did its work.'
        return self._asked("unknown_outcome", message, arguments)

    def _mapped(self) -> Outcome:
        step, task = self._step, self._task
        if step.id in task.given:
            return Outcome(step=step.id, arguments=task.given[step.id])
        arguments, field = dict(step.arguments), "when"
        try:
            if any(name not in task.data for name in step.after) or (step.when and not holds(step.when, task.data)):
                return Outcome(step=step.id, skipped=True)
            for name, source in step.inputs.items():
                field, path = f"inputs.{name}", source if isinstance(source, str) else source.path
                if (value := value_of(path, task.data)) is None:
                    if any(read not in task.data for read, _ in reads(path)):
                        return Outcome(step=step.id, skipped=True)
                    # Leaving the argument out would let its default stand in, unnoticed.
                    raise ValueError(f"{path} gives nothing")
                if not isinstance(source, str):
                    value = self._transforms[source.transform](plain(value))
                arguments[name] = plain(value)
        except Exception as error:
            message = self._runner.secrets.masked_message(f'Step "{step.id}": "{field}": {error}.', 500)
            return Outcome(
                step=step.id, failure=Failure(code="BAD_MAPPING", message=message, suggestion="Fix the plan.")
            )
        return Outcome(step=step.id, arguments=arguments)

    def _failed(self, failure: Failure, arguments: dict[str, Any]) -> Outcome:
        message = f'Step "{self._step.id}" failed: {self._runner.secrets.masked_message(failure.message)}'
        if self._step.on_error == "ask":
            return self._asked("error", message, arguments)
        return Outcome(step=self._step.id, failure=failure.model_copy(update={"message": message}))

    def _asked(self, kind: Any, message: str, arguments: dict[str, Any]) -> Outcome:
        step = self._step
        question = Question(kind=kind, message=message, step=step.id, skill=step.skill, arguments=arguments)
        return Outcome(step=step.id, question=question)
