"""What a skill is."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from skillpick.errors import SkillpickError, explain
from skillpick.skills.code import Code, Function
from skillpick.skills.fields import Text, Texts

IN_MEMORY = "python"


class Origin(NamedTuple):
    """Where a skill came from."""

    source: str = IN_MEMORY
    file: Path | None = None
    place: str = IN_MEMORY
    bare_name: str | None = None
    full_name: str | None = None
    code: Code | None = None
    older: tuple["Skill", ...] = ()


_NOWHERE = Origin()


class Skill(BaseModel):
    """Something that an agent can do. Fields that we do not know are kept."""

    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True)

    name: Text
    description: str = ""
    input_schema: dict[str, Any] | None = None
    output_schema: dict[str, Any] | None = None
    version: str | None = None
    core: bool = False
    user_only: bool = False
    examples: Texts = ()
    scenarios: Texts = ()
    constraints: Texts = ()
    dependencies: Texts = ()
    tags: Texts = ()
    aliases: Texts = ()
    body: str = ""
    read_only: bool = False
    idempotent: bool = False

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, fields: Any) -> Any:
        """Null means absent, and coding agents have their own word for `user_only`."""
        if isinstance(fields, dict) and None in fields.values():
            fields = {key: value for key, value in fields.items() if value is not None}
        if isinstance(fields, dict) and "disable-model-invocation" in fields:
            return {"user_only": fields["disable-model-invocation"]} | fields
        return fields

    @classmethod
    def from_function(cls, function: Callable[..., Any], /, **fields: Any) -> Self:
        """The skill that a function's name, type hints and docstring describe, with `fields` on top."""
        from skillpick.skills.readers.function import function_fields

        return cls.from_fields(function_fields(function) | fields, Origin(code=Function(function)))

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any], origin: Origin) -> Self:
        """The skill with these fields, or an error that says where they were written."""
        try:
            skill = cls.model_validate(fields)
        except ValidationError as error:
            which = f'skill "{name}": ' if isinstance(name := fields.get("name"), str) else ""
            raise SkillpickError(f"{origin.place}: {which}{explain(error)}") from None
        return skill._coming_from(origin)

    def revised(self, origin: Origin | None = None, /, **fields: Any) -> Self:
        """A copy with other fields or another origin. The fields are not checked."""
        return self.model_copy(update=fields)._coming_from(origin or self.origin)

    def _coming_from(self, origin: Origin) -> Self:
        # Private, so that it stays out of dumps and out of the way of the user's own fields. Declaring it as a
        # private attribute would double the time that it takes to make a skill.
        object.__setattr__(self, "__pydantic_private__", {"origin": origin})
        return self

    def __eq__(self, other: object) -> bool:
        """The origin has no say in it."""
        return isinstance(other, Skill) and dict(self) == dict(other)

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def origin(self) -> Origin:
        private = self.__pydantic_private__
        return private["origin"] if private else _NOWHERE

    @property
    def bare_name(self) -> str:
        """The name as its source wrote it. `name` differs from it only when two skills share it."""
        return self.origin.bare_name or self.name

    @property
    def full_name(self) -> str:
        """`source/name`, which always identifies the skill."""
        origin = self.origin
        return origin.full_name or f"{origin.source}/{origin.bare_name or self.name}"

    @property
    def versions(self) -> tuple["Skill", ...]:
        """This skill, then the older versions that live beside it, newest first."""
        return (self, *self.origin.older)

    @property
    def place(self) -> str:
        """`file:line`, for messages."""
        return self.origin.place


FIELDS = frozenset(Skill.model_fields)
