"""YAML, read as the JSON that it stands for.

The data is built straight from the parser's events. PyYAML's own tree of nodes takes ten times the memory.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

from yaml import (
    AliasEvent,
    CBaseLoader,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    MarkedYAMLError,
    ScalarEvent,
    SequenceEndEvent,
)
from yaml.reader import ReaderError

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import Document, Flawed
from skillpick.skills.files.yaml_scalars import is_known, scalar, type_flags
from skillpick.skills.files.yaml_slips import OPENAPI, cut_at_comma, cut_value, is_read_in_openapi

MAX_DEPTH = 100
MAX_GROWTH = 20
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_HINTS = {
    r"(?m)^ *\t": " Indent with spaces, not tabs.",
    "\N{NO-BREAK SPACE}": " Replace the no-break space with a plain one.",
    r"^```": " Remove the code fence.",
    r"\w: [^\"'{\[\n]*: ": " Put quotes around a value that holds a colon.",
}


def parse_yaml(text: str, file: Path) -> Document:
    """Several documents in one file are read as a list."""
    builder = _Builder(text)
    try:
        documents = builder.documents()
    except MarkedYAMLError as error:
        raise SkillpickError(_complaint(builder.flaw or error, text, file)) from None
    except ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise SkillpickError(f"{file}:{line}: not valid YAML: {error.reason}.") from None
    document = Document(file, documents[0] if len(documents) == 1 else documents or None, builder.lines)
    if builder.flaw:
        raise Flawed(_complaint(builder.flaw, text, file), document)
    return document


def _complaint(error: MarkedYAMLError, text: str, file: Path) -> str:
    line = error.problem_mark.line if error.problem_mark else 0
    if isinstance(error, _Slip):
        return f"{file}:{line + 1}: {error.problem}."
    start = error.context_mark.line if error.context_mark else line
    since = f", in what starts on line {start + 1}" if start != line else ""
    culprit = "\n".join(text.split("\n", line + 1)[max(start - 1, 0) : line + 1])
    hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, culprit)), "")
    cause = _TOO_DEEP if error.problem == "exceeded maximum nesting depth" else error.problem  # libyaml reads ahead.
    return f"{file}:{line + 1}: not valid YAML: {cause}{since}.{hint}"


class _Slip(MarkedYAMLError):
    """Valid YAML that would lose part of a text."""


class _Anchored(NamedTuple):
    value: Any
    size: int
    levels: int


class _Builder:
    def __init__(self, text: str) -> None:
        self.lines: dict[int, int] = {}
        self.flaw: MarkedYAMLError | None = None
        """The first thing that other programs may accept, and we do not."""
        self._text, self._is_openapi = text, bool(OPENAPI.search(text))
        self._path = [""]
        """The keys that lead to the value being read."""
        self._next: Any = CBaseLoader(text).get_event
        self._anchors: dict[str, _Anchored] = {}
        self._keys: dict[str, str] = {}
        self._size, self._allowance = 0, MAX_GROWTH * len(text) + 1_000_000
        self._deepest = 0

    def documents(self) -> list[Any]:
        starts = (event for event in iter(self._next, None) if type(event) is DocumentStartEvent)
        return [data for _ in starts if (data := self._value(self._next(), 0)) is not None]

    def _value(self, event: Any, depth: int) -> Any:
        if event.anchor is None:
            return self._built(event, depth)
        if type(event) is AliasEvent:
            return self._repeated(event, depth)
        size, deepest, self._deepest = self._size, self._deepest, depth
        value = self._built(event, depth)
        self._anchors[event.anchor] = _Anchored(value, self._size - size, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return value

    def _repeated(self, alias: AliasEvent, depth: int) -> Any:
        if not (anchored := self._anchors.get(str(alias.anchor))):
            raise _refusal(f"the alias *{alias.anchor:.60} stands for nothing that has ended before it", alias)
        self._size += anchored.size
        self._deepest = max(self._deepest, depth + anchored.levels)
        if self._size > self._allowance:
            raise _refusal(f"its aliases expand past the limit of {MAX_GROWTH} times its size", alias)
        if self._deepest > MAX_DEPTH:
            raise _refusal(f"its aliases are {_TOO_DEEP}", alias)
        return anchored.value

    def _built(self, event: Any, depth: int) -> Any:
        if is_foreign := event.tag and not is_known(event.tag):
            self._note(f"the tag {event.tag:.60} means nothing here; write the value itself", event)
        if type(event) is ScalarEvent:
            self._size += len(event.value) + 1
            try:
                # It may stand for anything, a list of skills included.
                return [] if is_foreign else scalar(event)
            except ValueError:
                raise _refusal(f"{event.value!r:.60} does not fit its !!tag", event) from None
        if depth >= MAX_DEPTH:
            raise _refusal(_TOO_DEEP, event)
        self._size += 1
        self._deepest = max(self._deepest, depth + 1)
        if type(event) is MappingStartEvent:
            return self._mapping(event, depth + 1)
        items = []
        while type(item := self._next()) is not SequenceEndEvent:
            items.append(self._value(item, depth + 1))
            self._check_whole(item, event)
        return items

    def _mapping(self, start: Any, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merge = previous = None
        while type(event := self._next()) is not MappingEndEvent:
            if (key := self._key(event, depth)) in mapping:
                self._note(f'the key "{key:.60}" is written twice', event)
            if start.flow_style and mapping and _is_plain(event):
                self._note_slip(cut_at_comma(self._text, event, previous), event)
            self._path.append(key)
            mapping[key] = self._value(value := self._next(), depth)
            self._check_whole(value, start)
            self._path.pop()
            previous = key if start.flow_style and _is_plain(value) else None
            if key == "<<" and _is_plain(event):
                merge = event
        if merge:
            mapping = _merged(mapping, merge)
        if "arguments" not in self._path:
            type_flags(mapping)
        self.lines[id(mapping)] = start.start_mark.line + 1
        return mapping

    def _key(self, event: Any, depth: int) -> str:
        if type(event) is ScalarEvent and event.anchor is None:
            self._size += len(event.value)
            return self._keys.setdefault(event.value, event.value)  # One text for all the keys that are alike.
        if isinstance(value := self._value(event, depth), dict | list):
            self._note("a key must be text; put quotes around a value that starts with {", event)
            return ""
        return str(getattr(event, "value", value))

    def _check_whole(self, value: Any, parent: Any) -> None:
        if _is_plain(value):
            self._note_slip(cut_value(self._text, value, self._path, parent.start_mark.column), value)

    def _note_slip(self, cause: str | None, event: Any) -> None:
        if cause and not self.flaw and (not self._is_openapi or is_read_in_openapi(self._path[1:])):
            self.flaw = _Slip(problem=cause, problem_mark=event.end_mark)

    def _note(self, cause: str, event: Any) -> None:
        self.flaw = self.flaw or _refusal(cause, event)


def _is_plain(event: Any) -> bool:
    return type(event) is ScalarEvent and not event.style


def _merged(mapping: dict[str, Any], key: ScalarEvent) -> dict[str, Any]:
    """Its own keys win, and then those of the earlier mappings after `<<`."""
    others = mapping.pop("<<")
    merged: dict[str, Any] = {}
    for other in reversed(others) if isinstance(others, list) else [others]:
        if not isinstance(other, dict):
            raise _refusal("<< takes a mapping, or a list of them", key)
        merged |= other
    return merged | mapping


def _refusal(cause: str, event: Any) -> MarkedYAMLError:
    return MarkedYAMLError(problem=cause, problem_mark=event.start_mark)
