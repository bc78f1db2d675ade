"""What a case is, and files of cases."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    FailFast,
    Field,
    InstanceOf,
    ValidationError,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from skillpick.errors import SkillpickError, explain
from skillpick.skills.fields import Text, Texts, near_misses, nearest
from skillpick.skills.files import SUFFIXES, read_document
from skillpick.skills.files.collector import collector_paused
from skillpick.skills.files.csv_text import parse_csv
from skillpick.skills.files.document import Document, read_text
from skillpick.skills.files.json_text import parse_json_lines
from skillpick.skills.files.table import Columns
from skillpick.skills.messages import first_of, is_role, read_messages
from skillpick.skills.run import ChatMessage, Turn, turns_of

log = logging.getLogger("skillpick")

STARTER_TAG = "starter"

_CONTENT = frozenset({"content"})
_SIGNS_OF_A_LOG = frozenset({"response", "resourceSpans", "run_type", "output", "uuid", "sessionId"})
_TURNS_OF_HISTORY = 3
"""The router reads no further back."""


def _plain_text(content: Any) -> Any:
    if not isinstance(content, list | tuple):
        return "" if content is None else content
    texts = (
        part.get("text") or _plain_text(part.get("content")) if isinstance(part, dict) else part for part in content
    )
    return "\n".join(text for text in texts if text and isinstance(text, str))


def _lower_case(value: object) -> object:
    return value.strip().lower() or None if isinstance(value, str) else value


def _other_key_for_text(message: dict[str, Any]) -> str | None:
    guesses = (key for key in message if key in ("text", "message", "parts") or nearest(str(key), _CONTENT))
    return next(guesses, None)


class Message(BaseModel):
    """A turn of a chat in OpenAI's or Anthropic's form, reduced to its text."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    role: Annotated[Text, BeforeValidator(_lower_case)] = Field(
        description='Who spoke, such as "user", "assistant" or "tool".'
    )
    content: Annotated[str, BeforeValidator(_plain_text)] = Field(
        default="", description="What they said: a text, or a list of parts."
    )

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

    request: Text = Field(description="What the user said.")
    expected: Texts = Field(description="The right skills. If there are none, no skill fits.")
    needs_all: bool = Field(default=False, description="Whether all of them must be offered, not just one come first.")
    history: Annotated[tuple[Message, ...], FailFast()] = Field(
        default=(), description="The chat messages before the request."
    )
    arguments: dict[str, Any] | None = Field(default=None, description="What the skill should be called with.")
    labelled_by: Annotated[Literal["person", "model"] | None, BeforeValidator(_lower_case)] = Field(
        default=None, description="Who chose the skills."
    )
    tags: Texts = Field(default=(), description="Groups of cases, which may have floors of their own.")

    place: SkipJsonSchema[str] = Field(default="", exclude=True, repr=False)
    """`file:line`, for messages."""
    from_run: SkipJsonSchema[str] = Field(default="", exclude=True, repr=False)
    """For a turn of a run, what identifies that run."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        for complaint in near_misses(fields, _FIELDS):
            raise ValueError(complaint)
        if "expected" not in fields:
            raise ValueError('"expected" is missing. Name the right skill, or leave it empty when no skill fits')
        for message in fields["history"] if isinstance(fields.get("history"), list) else ():
            if isinstance(message, dict) and "content" not in message and (key := _other_key_for_text(message)):
                raise ValueError(f'a message of "history" has its text under "{key}". Put it under "content"')
        return {key: value for key, value in fields.items() if value is not None or key == "expected"}


@dataclass(frozen=True)
class Run:
    """A conversation with its tool calls. Two are the same if the same requests led to the same calls."""

    id: str
    place: str = field(compare=False)
    written: list[Any] = field(compare=False, repr=False)

    def succeeded(self) -> set[str]:
        """The tools of the calls that did not fail."""
        return {call.name for turn in turns_of(read_messages(self.written)) for call in turn.calls if not call.failed}

    def messages(self) -> Iterator[ChatMessage]:
        """The words and the calls of one answer are one message."""
        for message in self.written:
            said = [each for each in read_messages(message) if not each.call or each.role == "tool" or each.call.name]
            if said:
                role = "user" if said[-1].role == "note" else said[-1].role
                text = _plain_text(first_of(message, "content", "output") or said[-1].text)
                called = (each.call.name for each in said if each.call and each.role == "assistant")
                yield ChatMessage(role, (text if isinstance(text, str) else str(text)).strip(), tuple(called))


class RunCase(Case):
    """A turn of a run."""

    run: InstanceOf[Run] = Field(exclude=True, repr=False)


_FIELDS = frozenset(Case.model_fields) - {"place", "from_run"}
_COLUMNS = Columns(
    "request", _FIELDS, also_needed=("expected",), names=("expected", "tags"), json=("history", "arguments")
)


@collector_paused()
def read_cases(path: str | PathLike[str]) -> list[Case]:
    """The cases of a JSON Lines, JSON, YAML, CSV or Excel file. A run stands for the cases that its turns give."""
    cases = []
    for row, place in _rows(read_document(Path(path), _COLUMNS)):
        if _is_run(row):
            cases += _cases_of(row, place)
        else:
            cases.append(_case(row, place))
    return cases


def without_starters(cases: Iterable[Case]) -> list[Case]:
    """The rows that `init` writes only show the format, and `label` adds to the file that holds them."""
    return [case for case in cases if not (STARTER_TAG in case.tags and case.labelled_by == "model")]


def case_rows(turns: Sequence[Turn]) -> Iterator[dict[str, Any]]:
    """The fields of a case for each request that led to a call, unless the call failed."""
    for number, turn in enumerate(turns):
        expected = list(dict.fromkeys(call.name for call in turn.calls if not call.failed))
        if not (turn.request and expected):
            continue
        history = [
            {"role": role, "content": text}
            for earlier in turns[max(number - _TURNS_OF_HISTORY, 0) : number]
            for role, text in (("user", earlier.request), ("assistant", earlier.answer))
            if text
        ]
        fields = {"request": turn.request, "expected": expected, "needs_all": len(expected) > 1, "history": history}
        yield {key: value for key, value in fields.items() if value} | {"labelled_by": "model"}


@collector_paused()
def read_traffic(path: str | PathLike[str]) -> list[str]:
    """The requests of a case file, whose labels are not read, or of any other file, one a line."""
    file, columns = Path(path), Columns("request", _FIELDS)
    if file.suffix.lower() in SUFFIXES:
        document = read_document(file, columns)
    else:
        text = read_text(file)
        lines = [request for line in text.split("\n") if (request := line.strip())]
        # A log or a pipe of JSON Lines, and a table that Excel saved as text, show what they are in their first line.
        if lines and lines[0].startswith('{"') and ('"request"' in lines[0] or '"messages"' in lines[0]):
            document = parse_json_lines(text, file)
        elif lines and "\t" in lines[0] and columns.count_in(lines[0].split("\t")):
            document = parse_csv(text, file, columns)
        else:
            return lines
    requests = []
    for row, place in _rows(document):
        if _is_run(row):
            requests += [turn.request for turn in _turns(row, place) if turn.request]
        else:
            requests.append(_case({"request": row.get("request"), "expected": ()}, place).request)
    return requests


def _is_run(row: dict[str, Any]) -> bool:
    return "messages" in row and row.keys().isdisjoint(("request", "expected"))


def _cases_of(run: dict[str, Any], place: str) -> list[Case]:
    rows = list(case_rows(_turns(run, place)))
    shared = {key: value for key, value in run.items() if key != "messages" and value is not None}
    key = sha256(ascii([(row["request"], row["expected"]) for row in rows]).encode()).hexdigest()[:16]
    shared |= {"from_run": key, "run": Run(key, place, run["messages"])}
    return [_case(fields | shared, place, RunCase) for fields in rows]


def _turns(run: dict[str, Any], place: str) -> list[Turn]:
    messages = run["messages"]
    if not (isinstance(messages, list) and (read := list(read_messages(messages)))):
        raise SkillpickError(f'{place}: "messages" should be a list of chat messages, not {messages!r:.60}.')
    for message in messages:
        if (role := first_of(message, "role")) and not is_role(role):
            raise SkillpickError(
                f'{place}: there is no role {role!r:.60}. Write "system", "user", "assistant" or "tool".'
            )
    return turns_of(read)


def _rows(document: Document) -> list[tuple[dict[str, Any], str]]:
    file = document.file
    for sheet in document.unread:
        titles = [{title.casefold() for title in row} for row in sheet.document.data]
        if "expected" in titles[0]:
            raise sheet
        if not any({"name", "description"} <= row for row in titles):
            log.warning("Passed over %s", sheet)
    rows = document.data or []
    if isinstance(rows, dict):
        rows = rows.get("cases", [rows])
    if not isinstance(rows, list):
        raise SkillpickError(f'{file}: expected a list of cases, each with a "request", not {rows!r:.60}.')
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise SkillpickError(f'{file}: entry {number} should be a case with a "request", not {row!r:.60}.')
    return [(row, document.place(row)) for row in rows]


def _case(row: dict[str, Any], place: str, kind: type[Case] = Case) -> Case:
    if "expected" not in row and not _SIGNS_OF_A_LOG.isdisjoint(row):
        raise SkillpickError(
            f'{place}: "expected" is missing. If this is a log, turn it into cases with: skillpick import LOG'
        )
    if "request" in row and row["request"] in (None, ""):
        raise SkillpickError(f'{place}: "request" is empty or missing. Write what the user said, or remove the case.')
    try:
        return kind.model_validate(row | {"place": place})
    except ValidationError as error:
        raise SkillpickError(f"{place}: {explain(error)}") from None
