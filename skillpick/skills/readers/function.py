"""A Python function, described by its type hints and docstring."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from docstring_parser import parse
from pydantic import BaseModel, Field, PydanticUserError, create_model
from pydantic.json_schema import GenerateJsonSchema

from skillpick.errors import SkillpickError


class _WithoutTitles(GenerateJsonSchema):
    """Titles only repeat the names, and a model pays for them on every turn."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_of(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema(schema_generator=_WithoutTitles)


def function_fields(function: Callable[..., Any]) -> dict[str, Any]:
    original = function.func if isinstance(function, partial) else function
    name = getattr(original, "__name__", type(original).__name__)
    docstring = parse(inspect.getdoc(original) or "")
    notes = {parameter.arg_name: parameter.description for parameter in docstring.params}
    try:
        parameters = inspect.signature(function, eval_str=True).parameters.values()
        # Numbered fields with aliases, because a model cannot have fields called `_id` or `model_config`.
        fields: dict[str, Any] = {
            f"field_{number}": _field(parameter, notes.get(parameter.name))
            for number, parameter in enumerate(parameters)
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        }
        schema = schema_of(create_model(name, **fields))
    except (PydanticUserError, NameError, TypeError, ValueError) as error:
        cause = str(error).split("\n")[0].split(". ")[0]
        raise SkillpickError(f'function "{name}": its type hints cannot be written as JSON Schema: {cause}.') from None
    del schema["title"]
    return {"name": name, "description": (docstring.description or "").strip(), "input_schema": schema}


def _field(parameter: inspect.Parameter, note: str | None) -> Any:
    hint: Any = Any if parameter.annotation is parameter.empty else parameter.annotation
    # Annotated[str, "the city"] is how agent frameworks describe an argument.
    note = next((each for each in getattr(hint, "__metadata__", ()) if isinstance(each, str)), note)
    named = Field(alias=parameter.name, description=note) if note else Field(alias=parameter.name)
    return Annotated[hint, named], ... if parameter.default is parameter.empty else parameter.default
