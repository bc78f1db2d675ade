"""Validating a skill's arguments, after repairing them, and its output."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from jsonschema_rs import ValidationError

from skillpick.runtime.result import BadArguments, Failed, invalid_output, quoted_names
from skillpick.schema.dialects.portable import WRAPPER, ExportedInput
from skillpick.schema.repair import Repairer
from skillpick.schema.validation import Validator
from skillpick.schema.values import parsed, plain
from skillpick.schema.violations import TOO_COSTLY, Violation, unknown_field, violation
from skillpick.skills.skill import Skill

_MOST_VIOLATIONS = 5


class SkillValidator:
    def __init__(self, skill: Skill, *, closed: bool, dependencies: Sequence[Skill] = ()) -> None:
        """If `closed`, an argument that the schema does not name is refused, unless the schema asks for such."""
        try:
            self._input = Validator(skill.input_schema or {}, formats=True)
            self._output = skill.output_schema and Validator(skill.output_schema, formats=False)
        except ValueError as error:
            message = f"The skill's schema cannot be used: {str(error).splitlines()[0]}."
            raise Failed("NOT_RUNNABLE", message, "Fix its definition.") from None
        self._repairer, self._exported = Repairer(self._input), ExportedInput(self._input.schema)
        root = self._exported.root
        is_open = root.get("additionalProperties", False) is not False or "patternProperties" in root
        self._closed = closed and not is_open and not self._exported.is_wrapped
        self._fields, self._dependencies = root["properties"], dependencies

    def arguments(self, sent: object) -> Any:
        """What the skill is called with: decoded, under their original names, repaired and valid."""
        value, is_wrapped = decoded(sent), self._exported.is_wrapped
        if isinstance(value, dict) and (not is_wrapped or WRAPPER in value):
            value = self._exported.original_arguments(value)
        elif not is_wrapped:
            raise _not_an_object(f"expected names and values, not a {type(value).__name__}")

        unknown = (name for name in value if name not in self._fields) if self._closed else ()
        violations = [unknown_field([name], self._fields) for name in islice(unknown, _MOST_VIOLATIONS)]
        value = self._repairer.repaired(value)
        if not self._input.is_valid(value):
            errors = islice(self._input.errors(value), _MOST_VIOLATIONS)
            violations += [self._violation(error, value) for error in errors] or [TOO_COSTLY]
        if violations:
            raise self._refusal(list({each.field: each for each in reversed(violations)}.values())[::-1])
        return self._repairer.with_integers(value)

    def check_partial(self, given: dict[str, Any]) -> None:
        """Refuses a value that is wrong whatever the other arguments turn out to be."""
        if self._exported.is_wrapped:
            return
        for error in self._input.errors(value := self._repairer.repaired(decoded(given))):
            if error.instance_path and not {"then", "else", "unevaluatedProperties"} & {*error.evaluation_path}:
                raise self._refusal([self._violation(error, value)])

    def output(self, returned: object) -> Any:
        try:
            data = plain(returned)
        except ValueError as error:
            raise invalid_output(f"it is not JSON: {error}") from None
        if self._output and not self._output.is_valid(data):
            raise invalid_output(next(map(violation, self._output.errors(data)), TOO_COSTLY).problem)
        return data

    def deprecated(self, arguments: Any) -> list[str]:
        names = arguments if isinstance(arguments, dict) else ()
        return [name for name in names if self._fields.get(name, {}).get("deprecated")]

    def _violation(self, error: ValidationError, value: Any) -> Violation:
        return violation(error, self._fields, self._repairer.ambiguity(error, value))

    def _refusal(self, violations: list[Violation]) -> BadArguments:
        problem = f"{'; '.join(each.problem for each in violations)}."
        missing = [each.field for each in violations if each.missing]
        for dependency in self._dependencies:
            if gives := [name for name in missing if name in (dependency.output_schema or {}).get("properties", ())]:
                suggestion = f'Call "{dependency.name}" first, and pass on its "{gives[0]}".'
                return BadArguments(problem, suggestion, "DEPENDENCY_FAILED")
        suggestion = f"Call it again, and {'; '.join(each.fix for each in violations)}"
        if missing and self._dependencies:
            suggestion += f", calling {quoted_names(self._dependencies)} first if you have not"
        return BadArguments(problem, f"{suggestion}.")


def decoded(sent: object) -> Any:
    """The arguments as a JSON value. Models send them as a JSON text, some twice over, and none as an empty text."""
    try:
        value = sent if isinstance(sent, str) else plain({} if sent is None else sent)
        for _ in range(2):
            if isinstance(value, str):
                value = plain(parsed(value)) if value.strip() else {}
    except ValueError as error:
        raise _not_an_object(str(error)) from None
    return value


def _not_an_object(cause: str) -> BadArguments:
    suggestion = "Call it again with the whole of the arguments as one JSON object."
    return BadArguments(f"the arguments are not a JSON object ({cause}).", suggestion)
