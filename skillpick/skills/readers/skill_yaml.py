"""The short way to write schemas in skill.yaml: `inputs` and `outputs`."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.skills.fields import Text

_JSON_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_PYTHON_TYPES = dict(zip(("str", "int", "float", "bool", "list", "dict", "none"), _JSON_TYPES, strict=True))


def _json_type(written: object) -> object:
    if isinstance(written, list):
        return [_json_type(each) for each in written]
    name = str(written).lower()
    if name not in _JSON_TYPES and name not in _PYTHON_TYPES:
        raise ValueError(f"expected one of {', '.join(_JSON_TYPES)}, not {written!r}")
    return _PYTHON_TYPES.get(name, name)


def _spelt_out(items: object) -> object:
    return {"type": items} if isinstance(items, str) else items


class _Items(BaseModel, extra="allow", defer_build=True):
    type: Annotated[Any, BeforeValidator(_json_type)] = None


class _Input(_Items):
    """One argument. Any other key, such as `enum` or `default`, is JSON Schema already."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Text
    required: bool = False
    items: Annotated[_Items | None, BeforeValidator(_spelt_out)] = None


class _Inputs(BaseModel, defer_build=True):
    inputs: list[_Input]


def with_schemas(fields: dict[str, Any], place: str) -> dict[str, Any]:
    """The fields, with `inputs` and `outputs` as the schemas that they stand for."""
    if "inputs" not in fields and "outputs" not in fields:
        return fields
    fields = dict(fields)
    if isinstance(fields.get("outputs"), dict) and fields.get("output_schema") is None:
        fields["output_schema"] = fields.pop("outputs")
    if fields.get("inputs") is not None:
        if fields.get("input_schema") is not None:
            raise SkillpickError(f'{place}: give either "inputs" or "input_schema", not both.')
        fields["input_schema"] = _input_schema(fields.pop("inputs"), place)
    return fields


def _input_schema(written: object, place: str) -> dict[str, Any]:
    try:
        inputs = _Inputs.model_validate({"inputs": written}).inputs
    except ValidationError as error:
        raise SkillpickError(f"{place}: {explain(error)}") from None
    properties = {each.name: each.model_dump(exclude={"name", "required"}, exclude_unset=True) for each in inputs}
    if len(properties) < len(inputs):
        raise SkillpickError(f'{place}: two of the "inputs" have the same name. Rename or remove one.')
    required = [each.name for each in inputs if each.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})
