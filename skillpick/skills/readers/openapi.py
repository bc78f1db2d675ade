"""OpenAPI 2.0, 3.0 and 3.1: a skill for each operation."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.schema.references import follow
from skillpick.skills.code import FORM, MULTIPART, Body, Operation, Slot, is_json
from skillpick.skills.fields import Texts
from skillpick.skills.files.document import Document, mappings
from skillpick.skills.readers.openapi_schema import Budget, Inputs

log = logging.getLogger("skillpick")

_VERBS = {"get": "Get", "post": "Create", "put": "Replace", "patch": "Update", "delete": "Delete"}
_VERBS |= {"head": "Check", "options": "List the options of", "trace": "Trace", "query": "Query"}
_READ_ONLY = ("get", "head", "options", "trace", "query")
_IDEMPOTENT = (*_READ_ONLY, "put", "delete")
_NOT_SCHEMA = ("collectionFormat", "allowEmptyValue")
_COLLECTION_FORMATS = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_IGNORED_HEADERS = ("accept", "content-type", "authorization")
"""OpenAPI 3 says that parameters of these names are ignored."""


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, defer_build=True)


class _Styled(_Part):
    style: str | None = None
    explode: bool | None = None
    allow_reserved: bool | None = Field(default=None, alias="allowReserved")

    def styled(self, location: str, name: str) -> Slot:
        style = self.style or ("simple" if location in ("path", "header") else "form")
        explode = style in ("form", "cookie") if self.explode is None else self.explode
        return Slot(location, name, style, explode, bool(self.allow_reserved))


class _Encoding(_Styled):
    """Of one field of a form."""

    media_types: str | None = Field(default=None, alias="contentType")

    def slot(self, name: str) -> Slot | None:
        if (self.style, self.explode, self.allow_reserved) != (None, None, None):
            return self.styled("field", name)
        return Slot("field", name, media_type=_preferred(self.media_types.split(","))) if self.media_types else None


class _Media(_Part):
    shape: dict[str, Any] | None = Field(default=None, alias="schema")
    encoding: dict[str, _Encoding] | None = None


class _Input(_Media, _Styled):
    """A parameter, or the request's body."""

    name: str = "body"
    location: str = Field(default="body", alias="in")
    required: bool = False
    description: str | None = None
    content: dict[str, _Media | None] = {}

    def json_schema(self) -> dict[str, Any]:
        offered = (self.content[kind] for kind in sorted(self.content, key=_rank))
        shapes = (media.shape for media in (self, *offered) if media and media.shape)
        # OpenAPI 2.0 writes a parameter's schema into the parameter itself.
        own = {key: value for key, value in (self.model_extra or {}).items() if key not in _NOT_SCHEMA}
        return next(shapes, own) | ({"description": self.description} if self.description else {})

    def slot(self) -> Slot:
        extra, location = self.model_extra or {}, "field" if self.location == "formData" else self.location
        if self.content:
            return Slot(location, self.name, media_type=_preferred(self.content))
        slot = self.styled(location, self.name)
        if "type" in extra and not self.style:  # OpenAPI 2.0
            written = str(extra.get("collectionFormat"))
            return slot._replace(style=_COLLECTION_FORMATS.get(written, slot.style), explode=written == "multi")
        return slot


class _Operation(_Part):
    name: str | None = Field(default=None, alias="operationId")
    summary: str | None = None
    description: str | None = None
    tags: Texts = ()
    parameters: list[_Input]


def is_openapi(data: object) -> bool:
    return isinstance(data, dict) and any(
        isinstance(data.get(key), str | int | float) for key in ("openapi", "swagger")
    )


def operations(document: Document) -> Iterator[tuple[dict[str, Any], str, Operation]]:
    root = document.data
    paths = root.get("paths") or {}
    if not isinstance(paths, dict):
        raise SkillpickError(f'{document.file}: "paths" should map each path to its operations.')
    _warn_of_lost_references(document)
    listed = list(_listed(document, paths))
    budget = Budget(document.file, len(listed))
    for path, item, method in listed:
        place = document.place(item[method])
        try:
            operation = _operation(root, item, method)
        except ValidationError as error:
            raise SkillpickError(f"{place}: {method.upper()} {path}: {explain(error)}") from None
        schema, slots = _arguments(root, operation.parameters, budget)
        code = Operation(method.upper(), path, slots, _body(root, operation))
        yield _fields(path, method, operation, schema), place, code


def _listed(document: Document, paths: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], str]]:
    for path, written in paths.items():
        if path.startswith("x-") or not written:
            continue
        if not isinstance(item := follow(document.data, written), dict) or not item:
            raise SkillpickError(
                f'{document.place(written)}: the operations of "{path}" are not in this file. Bundle it into one file.'
            )
        yield from ((path, item, method) for method in filter(_VERBS.__contains__, item))


def _warn_of_lost_references(document: Document) -> None:
    references = {each["$ref"]: each for each in mappings(document.data) if isinstance(each.get("$ref"), str)}
    if lost := [reference for reference in references if not follow(document.data, {"$ref": reference})]:
        others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
        place = document.place(references[lost[0]])
        log.warning('%s: nothing in this file for "%s"%s, so some arguments are not described.', place, lost[0], others)


def _operation(root: dict[str, Any], item: dict[str, Any], method: str) -> _Operation:
    own = follow(root, item[method])
    if not isinstance(own, dict):
        return _Operation.model_validate(own)
    groups = (item.get("parameters"), own.get("parameters"), own.get("requestBody"))
    inputs = [follow(root, each) for group in groups for each in (group if isinstance(group, list) else [group])]
    shared = {key: item.get(key) for key in ("summary", "description")}
    operation = _Operation.model_validate(shared | own | {"parameters": [each for each in inputs if each]})
    if "openapi" in root:
        operation.parameters = [
            each
            for each in operation.parameters
            if each.location != "header" or each.name.lower() not in _IGNORED_HEADERS
        ]
    return operation


def _fields(path: str, method: str, operation: _Operation, input_schema: dict[str, Any]) -> dict[str, Any]:
    summary, details = (operation.summary or "").strip(), (operation.description or "").strip()
    written = details if details.startswith(summary) else f"{summary}\n\n{details}".strip()
    return {
        "name": operation.name or "_".join([method, *re.findall(r"\w+", path.replace("{", "by/"))]),
        "description": written or _in_words(method, path),
        "input_schema": input_schema,
        "tags": operation.tags,
        "read_only": method in _READ_ONLY,
        "idempotent": method in _IDEMPOTENT,
        "http": {"method": method.upper(), "path": path},
    }


def _in_words(method: str, path: str) -> str:
    """GET /sites/{site_id}/forms becomes "Get sites forms by site id."."""
    things = re.findall(r"[^\W_]+", re.sub(r"\{[^{}]*\}|\b(api|v\d+)\b", "", path))
    keys = " and ".join(re.findall(r"\{([^{}]*)\}", path)).replace("_", " ")
    return " ".join([_VERBS[method], *things, *(["by", keys] if keys else [])]) + "."


def _rank(media_type: str) -> tuple[bool, bool]:
    return not is_json(media_type), not media_type.lower().startswith((FORM, MULTIPART))


def _preferred(media_types: Iterable[str]) -> str:
    """JSON where there is a choice, and then a form."""
    return min(map(str.strip, media_types), key=_rank, default="application/json")


def _body(root: dict[str, Any], operation: _Operation) -> Body | None:
    consumes = (operation.model_extra or {}).get("consumes") or root.get("consumes")
    offered = list(map(str, consumes)) if isinstance(consumes, list) else []
    if fields := {each.name: each.slot() for each in operation.parameters if each.location == "formData"}:
        return Body(next((kind for kind in offered if kind.startswith((FORM, MULTIPART))), FORM), False, fields)
    for each in reversed(operation.parameters):
        if each.location == "body":
            media = each.content.get(kind := _preferred(each.content or offered))
            encodings = ((name, encoding.slot(name)) for name, encoding in ((media and media.encoding) or {}).items())
            return Body(kind, each.required, {name: slot for name, slot in encodings if slot})
    return None


def _arguments(root: dict[str, Any], inputs: list[_Input], budget: Budget) -> tuple[dict[str, Any], dict[str, Slot]]:
    """Their schema, and where each goes in a request."""
    slots: dict[str, Slot] = {}
    properties: dict[str, Any] = {}
    required = []
    together: dict[str, list[str]] = {}
    # An operation's own parameter replaces that of its path. The body goes last, to see which names are taken.
    distinct = {(each.name, each.location): each for each in inputs}.values()
    ordered = sorted(distinct, key=lambda each: each.location == "body")
    written = Inputs(root, [each.json_schema() for each in ordered], budget)
    for each, schema in zip(ordered, written.schemas, strict=True):
        if each.location == "body" and _can_spread(schema, properties):
            properties |= schema["properties"]
            slots |= {name: Slot("field", name) for name in schema["properties"]}
            if each.required:
                required += schema.get("required", [])
            else:
                together = _required_together(schema)
            continue
        name = f"{each.location}_{each.name}" if each.name in properties else each.name
        properties[name], slots[name] = schema, each.slot()
        if each.required or each.location == "path":
            required.append(name)
    optional = {"required": required, "dependentRequired": together, "$defs": written.definitions}
    return {"type": "object", "properties": properties} | {key: part for key, part in optional.items() if part}, slots


def _required_together(body: dict[str, Any]) -> dict[str, list[str]]:
    """An optional body needs its required fields once any field is given.

    Each field asks for the first of them, and that one for the rest, which keeps the schema short.
    """
    if not body.get("required"):
        return {}
    first, *others = map(str, body["required"])
    return {name: [first] for name in body["properties"] if name != first} | ({first: others} if others else {})


def _can_spread(body: dict[str, Any], taken: dict[str, Any]) -> bool:
    """Whether a body's fields can stand beside the parameters, which models fill in better than a nested object."""
    fields = body.get("properties")
    is_plain = body.keys().isdisjoint(("allOf", "anyOf", "oneOf")) and isinstance(body.get("required", []), list)
    return isinstance(fields, dict) and bool(fields) and is_plain and taken.keys().isdisjoint(fields)
