"""Validating a plan against the catalogue, before any step runs."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import Any

from skillpick.errors import SkillpickError, did_you_mean
from skillpick.runtime.result import BadArguments, Failed, repeatable
from skillpick.runtime.runner import Runner
from skillpick.runtime.tasks.expressions import reads
from skillpick.runtime.tasks.plan import Plan, Step, Transformed
from skillpick.runtime.tasks.state import ResolvedStep
from skillpick.skills.skill import Skill


class PlanValidator:
    """Validates one plan. With `only`, no skill exists but those with these names or tags.

    With `trusted`, a step waits for approval unless its skill is read-only or named there. A plan that runs
    `elsewhere` needs its skills' code here, but not their secrets and addresses.
    """

    def __init__(
        self,
        runner: Runner,
        transforms: Collection[str],
        only: Collection[str] | None = None,
        trusted: Collection[str] | None = None,
        place: str = "plan",
        *,
        elsewhere: bool = False,
    ) -> None:
        self._runner, self._transforms, self._place = runner, transforms, place
        self._only, self._trusted, self._elsewhere = only, trusted, elsewhere
        self._steps: list[Step] = []
        self._skills: dict[str, Skill] = {}

    def resolve(self, plan: Plan) -> list[ResolvedStep]:
        for step in plan.steps:
            self._add(step)
        steps = [self._resolved(step) for step in self._steps]  # It grows by the dependencies that the plan left out.
        try:
            TopologicalSorter({step.id: step.needs for step in steps}).prepare()
        except CycleError as error:
            cycle = " -> ".join(reversed(error.args[1]))
            raise SkillpickError(f"{self._place}: steps wait for each other in a cycle: {cycle}. Break it.") from None
        self.check_runnable(steps)
        return steps

    def check_runnable(self, steps: Sequence[Step]) -> None:
        """Refuses steps whose skills, code, secrets or transforms this process lacks."""
        for step in steps:
            if step.skill not in self._runner.catalogue:
                problem = f'step "{step.id}" needs "{step.skill}", which is not in this catalogue.'
                raise SkillpickError(f"{problem} Give the sources that the task was started with.")
            for name, source in step.inputs.items():
                if isinstance(source, Transformed):
                    self._require_known(step, f"inputs.{name}", source.transform, self._transforms, "transform")
        # Once a skill: it may mean reading its source. With a substitute, a step can do without its own skill.
        for (field, name), step in {_fallback(step): step for step in reversed(steps)}.items():
            self._check_code(step, field, self._skill(step, field, name))

    def _add(self, step: Step) -> None:
        if step.id in self._skills:
            raise self._refusal(step, "id", "another step has it. Give each its own.")
        self._skills[step.id] = self._skill(step, "skill", step.skill)
        self._steps.append(step)

    def _resolved(self, step: Step) -> ResolvedStep:
        skill = self._skills[step.id]
        read = [name for field, text in step.expressions().items() for name in self._read(step, field, text)]
        for name in step.after:
            self._require_known(step, "after", name, self._skills, "step")
        self._check_arguments(step, skill)
        self._check_recovery(step, skill)
        ordered = {self._skills[name].name for name in (*read, *step.after)}
        missing = [each for each in self._runner.catalogue.dependencies(skill.name) if each.name not in ordered]
        after = [*step.after, *(self._step_of(each, step) for each in missing)]
        fields = dict(step) | {"skill": skill.full_name, "after": after, "needs": tuple(dict.fromkeys(read + after))}
        return ResolvedStep(**fields, repeatable=repeatable(skill), guarded=self._needs_approval(skill))

    def _read(self, step: Step, field: str, expression: str) -> Iterable[str]:
        try:
            found = reads(expression)
        except ValueError as error:
            raise self._refusal(step, field, str(error)) from None
        for name, taken in found:
            self._require_known(step, field, name, self._skills, "step")
            if taken and (outputs := _closed_fields(self._skills[name].output_schema)):
                self._require_known(step, field, taken, outputs, f'output of "{name}" called')
            yield name

    def _check_arguments(self, step: Step, skill: Skill) -> None:
        for name in step.inputs:
            if name in step.arguments:
                raise self._refusal(step, f"inputs.{name}", 'it is under "arguments" too. Keep one.')
        if takes := _closed_fields(skill.input_schema):
            for field, names in (("arguments", step.arguments), ("inputs", step.inputs)):
                for name in names:
                    self._require_known(step, f"{field}.{name}", name, takes, f'input of "{skill.name}" called')
        for name in (skill.input_schema or {}).get("required", ()):
            if name not in step.arguments and name not in step.inputs:
                raise self._refusal(step, "arguments", f'"{skill.name}" needs "{name}". Add it here or under "inputs".')
        if step.on_error == "stop":
            with self._refusing(step, "arguments"):
                if not step.inputs:
                    self._runner.arguments(skill.full_name, step.arguments)
                elif step.arguments:
                    self._runner.check_partial(skill, step.arguments)

    def _check_code(self, step: Step, field: str, skill: Skill) -> None:
        if not (self._elsewhere and skill.origin.code):
            with self._refusing(step, field):
                self._runner.check_code(skill)

    def _check_recovery(self, step: Step, skill: Skill) -> None:
        for field in ("retries", "substitute"):
            if getattr(step, field) and not repeatable(skill):
                problem = f'"{skill.name}" is neither read_only nor idempotent, so only a person may have it repeated.'
                raise self._refusal(step, field, f'{problem} Write "on_error: ask".')
        if step.substitute:
            other = self._skill(step, "substitute", step.substitute)
            if not repeatable(other) or self._needs_approval(other):
                raise self._refusal(step, "substitute", f'"{other.name}" may not run unasked. Name a read-only skill.')

    def _step_of(self, dependency: Skill, step: Step) -> str:
        """The id of the step that calls a dependency: the nearest before `step`, or after it, or a new one."""
        position = next(number for number, each in enumerate(self._steps) if each is step)
        for other in (*reversed(self._steps[:position]), *self._steps[position:]):
            if self._skills[other.id].name == dependency.name:
                return other.id
        if not may_use(self._only, dependency):
            raise self._refusal(step, "skill", "it depends on a skill that this task may not use.")
        if (dependency.input_schema or {}).get("required") or dependency.name in self._skills:
            raise self._refusal(step, "skill", f'it depends on "{dependency.name}". Add a step for that.')
        self._add(Step(id=dependency.name, skill=dependency.full_name))
        return dependency.name

    def _skill(self, step: Step, field: str, name: str) -> Skill:
        try:
            if may_use(self._only, skill := self._runner.find(name)):
                return skill
        except SkillpickError as error:
            if self._only is None:  # Otherwise the catalogue's error would suggest skills that may not be used.
                raise self._refusal(step, field, str(error)) from None
        raise self._refusal(step, field, f'there is no skill "{name}".')

    def _needs_approval(self, skill: Skill) -> bool:
        return self._trusted is not None and not (skill.read_only or {skill.name, skill.full_name} & {*self._trusted})

    def _require_known(self, step: Step, field: str, name: str, known: Collection[str], what: str) -> None:
        if name not in known:
            raise self._refusal(step, field, f'there is no {what} "{name:.100}".{did_you_mean(name, known)}')

    @contextmanager
    def _refusing(self, step: Step, field: str) -> Iterator[None]:
        try:
            yield
        except BadArguments as refused:  # Its suggestion is for a model's call.
            raise self._refusal(step, field, refused.problem) from None
        except Failed as failed:
            fix = failed.failure.suggestion if failed.failure.code == "NOT_RUNNABLE" else ""
            raise self._refusal(step, field, f"{failed} {fix}".rstrip()) from None

    def _refusal(self, step: Step, field: str, problem: str) -> SkillpickError:
        problem = self._runner.secrets.masked_message(problem)
        return SkillpickError(f'{self._place}: step "{step.id}": "{field:.100}": {problem}')


def may_use(only: Collection[str] | None, skill: Skill) -> bool:
    return only is None or any(name in only for name in (skill.name, skill.full_name, *skill.tags))


def _fallback(step: Step) -> tuple[str, str]:
    return ("substitute", step.substitute) if step.substitute else ("skill", step.skill)


def _closed_fields(schema: dict[str, Any] | None) -> Collection[str]:
    """The fields of an object, or none if it may well have others."""
    open_keywords = ("additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref")
    if not schema or any(schema.get(key, False) is not False for key in open_keywords):
        return ()
    return [*schema.get("properties", ()), *schema.get("required", ())] if schema.get("properties") else ()
