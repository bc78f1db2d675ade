"""What a skill takes and gives: arguments are repaired and then validated, and so is its output."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from jsonschema_rs import ValidationError

from skillpick.runtime.complaints import TOO_LARGE, Complaint, complaint, unknown
from skillpick.runtime.dates import Ambiguous
from skillpick.runtime.judge import Judge
from skillpick.runtime.places import Places
from skillpick.runtime.repair import FORMATS, Fixes, applied, fixes
from skillpick.runtime.result import Failed
from skillpick.runtime.subschemas import Subschemas
from skillpick.runtime.values import parsed, plain
from skillpick.skills.skill import Skill
from skillpick.skills.writers.schemas import Schema
from skillpick.skills.writers.schemas.parameters import renamings
from skillpick.skills.writers.schemas.references import self_contained
from skillpick.skills.writers.schemas.root import WRAPPER, is_wrapped, object_root
from skillpick.skills.writers.schemas.tree import map_children, without

_ROUNDS = 8
_MOST_COMPLAINTS = 5


class Contract:
    def __init__(self, skill: Skill, *, closed: bool, dependencies: Sequence[Skill] = ()) -> None:
        """If `closed`, an argument that the schema does not name is refused, unless the schema asks for such."""
        schema = _checkable(skill.input_schema or {})
        self._root = object_root(schema, _ignore)
        self._wrapped = is_wrapped(schema)
        self._originals = {new: name for name, new in renamings(self._root).items()}
        is_open = self._root.get("additionalProperties", False) is not False or "patternProperties" in self._root
        self._closed = closed and not is_open and not self._wrapped
        self._dependencies = dependencies
        self._subschemas = Subschemas([schema], schema["$defs"])
        self._input = Judge(schema, formats=True)
        self._output = skill.output_schema and Judge(_checkable(skill.output_schema), formats=False)

    def arguments(self, sent: object) -> Any:
        """What the skill is called with. As `Router.arguments` does, it first undoes what export renamed or wrapped."""
        value = decoded(sent)
        if self._wrapped:
            value = value[WRAPPER] if isinstance(value, dict) and WRAPPER in value else value
        elif not isinstance(value, dict):
            raise _unusable(f"expected names and values, not a {type(value).__name__}")
        elif self._originals:
            value = {self._originals.get(name, name): each for name, each in value.items()}

        known = self._root["properties"]
        complaints = [unknown([name], known) for name in islice(self._strangers(value), _MOST_COMPLAINTS)]
        value = self._repaired(value)
        if not self._input.accepts(value):
            errors = islice(self._input.faults(value), _MOST_COMPLAINTS)
            complaints += [complaint(error, known, self._ambiguity(error, value)) for error in errors] or [TOO_LARGE]
        if complaints:
            raise self._refusal(list({each.field: each for each in reversed(complaints)}.values())[::-1])
        return self._subschemas.with_integers(value)

    def check_some(self, given: dict[str, Any]) -> None:
        """Refuses a value that is wrong whatever the other arguments turn out to be."""
        if self._wrapped:
            return
        for error in self._input.faults(value := self._repaired(decoded(given))):
            if error.instance_path and not {"then", "else", "unevaluatedProperties"} & {*error.evaluation_path}:
                raise self._refusal([complaint(error, self._root["properties"], self._ambiguity(error, value))])

    def data(self, returned: object) -> Any:
        try:
            data = plain(returned)
        except ValueError as error:
            raise broken_output(f"it is not JSON: {error}") from None
        if self._output and not self._output.accepts(data):
            raise broken_output(next(map(complaint, self._output.faults(data)), TOO_LARGE).problem)
        return data

    def deprecated(self, arguments: Any) -> list[str]:
        inputs = self._root["properties"]
        return (
            [name for name in arguments if inputs.get(name, {}).get("deprecated")]
            if isinstance(arguments, dict)
            else []
        )

    def _strangers(self, value: Any) -> Iterable[str]:
        return (name for name in value if name not in self._root["properties"]) if self._closed else ()

    def _repaired(self, value: Any) -> Any:
        """In rounds, since one repair may show the need for another: "1,2" gives ["1", "2"], and then [1, 2]."""
        for _ in range(_ROUNDS):
            changes: Fixes = {}
            places = Places(value)
            for error in self._input.faults(value):
                with suppress(Ambiguous):
                    changes |= fixes(error, places, self._subschemas)
            if not changes:
                break
            value = applied(value, changes)
        return value

    def _ambiguity(self, error: ValidationError, value: Any) -> str | None:
        try:
            fixes(error, Places(value), self._subschemas)
        except Ambiguous as ambiguous:
            return str(ambiguous)
        return None

    def _refusal(self, complaints: list[Complaint]) -> Failed:
        message = f"The skill did not run: {'; '.join(each.problem for each in complaints)}."
        missing = [each.field for each in complaints if each.missing]
        for dependency in self._dependencies:
            if gives := [name for name in missing if name in (dependency.output_schema or {}).get("properties", ())]:
                return Failed(
                    "DEPENDENCY_FAILED", message, f'Call "{dependency.name}" first, and pass on its "{gives[0]}".'
                )
        suggestion = f"Call it again, and {'; '.join(each.fix for each in complaints)}"
        if missing and self._dependencies:
            suggestion += f", calling {called(self._dependencies)} first if you have not"
        return Failed("INVALID_ARGUMENTS", message, f"{suggestion}.")


def called(skills: Iterable[Skill]) -> str:
    return " and ".join(f'"{skill.name}"' for skill in skills)


def broken_output(problem: str) -> Failed:
    suggestion = "Do not rely on this call; the skill's code or its output schema needs a fix."
    return Failed("INVALID_OUTPUT", f"The skill ran, but its output is broken: {problem}.", suggestion)


def decoded(sent: object) -> Any:
    """Models send the whole of the arguments as a JSON text, some of them twice over, and none as an empty text."""
    try:
        value = sent if isinstance(sent, str) else plain({} if sent is None else sent)
        for _ in range(2):
            if isinstance(value, str):
                value = plain(parsed(value)) if value.strip() else {}
    except ValueError as error:
        raise _unusable(str(error)) from None
    return value


def _unusable(cause: str) -> Failed:
    message = f"The skill did not run: the arguments are not a JSON object ({cause})."
    return Failed("INVALID_ARGUMENTS", message, "Call it again with the whole of the arguments as one JSON object.")


def _checkable(original: Schema) -> Schema:
    """With references to itself only, and no formats but dates: tools accept more than "uri" or "email" allow."""

    def visit(schema: Schema) -> Schema:
        if "unevaluatedItems" in schema and schema.get("items") == {}:  # Added for platforms, it would pass any item.
            schema = without(schema, "items")
        return map_children(schema if schema.get("format") in FORMATS else without(schema, "format"), visit)

    schema = visit(self_contained(original, _ignore))
    return schema | {"$defs": {name: visit(each) for name, each in schema.get("$defs", {}).items()}}


def _ignore(problem: str) -> None:
    """`export` and `lint` tell of it."""
