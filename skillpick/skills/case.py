"""What a case is, and files of cases."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, FailFast, Field, ValidationError, model_validator

from skillpick.errors import SkillpickError, explain
from skillpick.skills.fields import Text, Texts, near_misses
from skillpick.skills.files import SUFFIXES, read_document
from skillpick.skills.files.collector import collector_paused
from skillpick.skills.files.document import read_text
from skillpick.skills.files.table import Columns


def _plain_text(content: Any) -> Any:
    if not isinstance(content, list | tuple):
        return "" if content is None else content
    texts = (
        part.get("text") or _plain_text(part.get("content")) if isinstance(part, dict) else part for part in content
    )
    return "\n".join(text for text in texts if text and isinstance(text, str))


def _lower_case(value: object) -> object:
    return value.strip().lower() or None if isinstance(value, str) else value


class Message(BaseModel):
    """A turn of a chat in OpenAI's or Anthropic's form, reduced to its text."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    role: Annotated[Text, BeforeValidator(_lower_case)]
    content: Annotated[str, BeforeValidator(_plain_text)] = ""

    @model_validator(mode="before")
    @classmethod
    def _tool_results_are_the_tools(cls, fields: Any) -> Any:
        """Anthropic's form sends them in the user's name."""
        parts = fields.get("content") if isinstance(fields, dict) else None
        if isinstance(parts, list) and {isinstance(p, dict) and p.get("type") == "tool_result" for p in parts} == {
            True
        }:
            return fields | {"role": "tool"}
        return fields


class Case(BaseModel):
    """A request and the skills that are right for it. With none expected, no skill fits."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    request: Text
    expected: Texts
    needs_all: bool = False
    history: Annotated[tuple[Message, ...], FailFast()] = ()
    arguments: dict[str, Any] | None = None
    labelled_by: Annotated[Literal["person", "model"] | None, BeforeValidator(_lower_case)] = None
    tags: Texts = ()

    place: str = Field(default="", exclude=True, repr=False)
    """`file:line`, for messages."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        for complaint in near_misses(fields, _FIELDS):
            raise ValueError(complaint)
        if "expected" not in fields:
            raise ValueError('"expected" is missing. Name the right skill, or leave it empty when no skill fits')
        return {key: value for key, value in fields.items() if value is not None or key == "expected"}


_FIELDS = frozenset(Case.model_fields) - {"place"}
_COLUMNS = Columns(
    "request", _FIELDS, also_needed=("expected",), names=("expected", "tags"), json=("history", "arguments")
)


@collector_paused()
def read_cases(path: str | PathLike[str]) -> list[Case]:
    """The cases of a JSON Lines, JSON, YAML or CSV file."""
    return [_case(row, place) for row, place in _rows(Path(path), _COLUMNS)]


@collector_paused()
def read_traffic(path: str | PathLike[str]) -> list[str]:
    """The requests of a case file, whose labels are not read, or of any other file, one a line."""
    file = Path(path)
    if file.suffix.lower() not in SUFFIXES:
        return [request for line in read_text(file).split("\n") if (request := line.strip())]
    rows = _rows(file, Columns("request", _FIELDS))
    return [_case({"request": row.get("request"), "expected": ()}, place).request for row, place in rows]


def _rows(file: Path, columns: Columns) -> list[tuple[dict[str, Any], str]]:
    document = read_document(file, columns)
    rows = document.data or []
    if isinstance(rows, dict):
        rows = rows.get("cases", [rows])
    if not isinstance(rows, list):
        raise SkillpickError(f'{file}: expected a list of cases, each with a "request", not {rows!r:.60}.')
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise SkillpickError(f'{file}: entry {number} should be a case with a "request", not {row!r:.60}.')
    return [(row, document.place(row)) for row in rows]


def _case(row: dict[str, Any], place: str) -> Case:
    try:
        return Case.model_validate(row | {"place": place})
    except ValidationError as error:
        raise SkillpickError(f"{place}: {explain(error)}") from None
