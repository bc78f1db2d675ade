"""What a plan is, and files of plans."""

from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from skillpick.errors import SkillpickError, explain, refuse_unknown_keys
from skillpick.schema.values import plain
from skillpick.skills.fields import Texts
from skillpick.skills.files import read_document
from skillpick.skills.files.table import Columns

MOST_STEPS = 1000


class Strict(BaseModel):
    """Refuses unknown fields, since a misspelt `when` would make a step unconditional."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_fields(cls, fields: Any) -> Any:
        refuse_unknown_keys(fields, cls.model_fields, "field")
        return fields


class Transformed(Strict):
    path: str
    transform: str


class Step(Strict):
    id: str = Field(min_length=1, max_length=300)
    skill: str = Field(min_length=1, max_length=300)
    arguments: dict[str, Any] = {}
    inputs: dict[str, Transformed | str] = Field(default={}, description="JMESPath over other steps' data.")
    when: str | None = Field(default=None, description="JMESPath. Unless it is true, the step is skipped.")
    after: Texts = ()
    retries: int = Field(default=0, ge=0, le=5)
    substitute: str | None = Field(default=None, max_length=300)
    on_error: Literal["stop", "ask"] = "stop"

    def expressions(self) -> dict[str, str]:
        """The step's JMESPath expressions, by the field that holds each."""
        found = {f"inputs.{name}": each if isinstance(each, str) else each.path for name, each in self.inputs.items()}
        return found if self.when is None else found | {"when": self.when}


class Plan(Strict):
    steps: list[Step] = Field(min_length=1, max_length=MOST_STEPS)
    request: str | None = Field(default=None, description="What it is for, if it is an example for the model.")

    @classmethod
    def of(cls, data: object, place: str = "plan") -> Self:
        if not isinstance(fields := json_data(data, place), dict):
            raise SkillpickError(f'{place}: a plan has "steps", a list in which each has an "id" and a "skill".')
        for number, step in enumerate(fields["steps"] if isinstance(fields.get("steps"), list) else (), 1):
            name = step.get("id") if isinstance(step, dict) else None
            validated(Step, step, f'{place}: step "{name!s:.60}"' if name else f"{place}: step {number}")
        return validated(cls, fields, place)


Model = TypeVar("Model", bound=BaseModel)


def json_data(value: object, place: str) -> Any:
    try:
        return plain(value)
    except ValueError as error:
        raise SkillpickError(f"{place}: not JSON data: {error}.") from None


def validated(model: type[Model], fields: object, place: str) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise SkillpickError(f"{place}: {explain(error)}") from None


def read_plan(file: str | PathLike[str]) -> Plan:
    return Plan.of(read_document(Path(file), Columns("steps", frozenset(Plan.model_fields))).data, str(file))
