"""What the three dialects share. A *round* is one call to the upstream, and its answer is a list of *parts*."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple

from msgspec import DecodeError

from skillpick.service.proxy.splice.events import Event, Framer, Json, events_in

MALFORMED = (DecodeError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What reading JSON of another shape raises."""


class Call(NamedTuple):
    id: str
    name: str
    arguments: Any
    """An object, or the JSON text of one."""


class Step(Enum):
    """What becomes of an event."""

    SHOW = auto()
    WAIT = auto()
    """It says nothing by itself. It goes out before the next event that does, or not at all if a search comes first."""
    END = auto()
    """It ends a round, so it goes out only with the last."""
    FAIL = auto()


class Splice(ABC):
    """One answer to the client. Until a model searches, a stream passes as it is, and few of its events are parsed."""

    index: ClassVar[str | None] = None
    """The key by which an event names its part."""

    def __init__(self, search: str, *, stored: bool = False) -> None:
        """`search` is the search tool's name, and `stored` says that the upstream keeps its answers."""
        self.search, self._stored = search, stored
        self._earlier: list[Json] = []
        self._spent: Json = {}
        self._round = 0
        self.last_id: str | None = None
        """The id under which the upstream keeps the latest round of a stream, if it gave one."""
        self._first: Json | None = None
        """The first event that the client got."""
        self._places: dict[tuple[int, int], int] = {}
        self._begin()

    def _begin(self) -> None:
        self.searching = self.ended = self.failed = False
        self._only_searched = False
        self._framer, self._blocks = Framer(), list[bytes]()
        self._waiting: list[tuple[Event, Json]] = []
        self._ending: list[tuple[Event, Json | None]] = []
        self._hidden: set[int] = set()

    @property
    def touched(self) -> bool:
        """Whether the answer differs from what the upstream sent."""
        return self.searching or self._round > 0

    @property
    def holds_opening(self) -> bool:
        return self._first is None and bool(self._waiting)

    def searches(self, answer: Json) -> tuple[list[Call], bool]:
        """The searches in a round's answer, and whether they are all that it calls."""
        calls = self.calls(self.parts(answer))
        searches = [call for call in calls if call.name == self.search]
        self.searching |= bool(searches)
        self._only_searched = bool(searches) and len(searches) == len(calls)
        return searches, self._only_searched

    def next_round(self, answer: Json, *, keep: bool = True) -> None:
        """`keep` says whether what the model said before its search is part of the whole answer."""
        self._earlier += self._visible(self.parts(answer)) if keep else []
        self._spent = added(self._spent, answer.get("usage"))
        self._round += 1
        self._begin()

    def whole(self, answer: Json) -> Json:
        """From the last round's answer."""
        return self._with_usage(self._rebuilt(answer, [*self._earlier, *self._visible(self.parts(answer))]))

    def feed(self, piece: bytes) -> bytes:
        """What the client can have of a stream, now that this piece has come."""
        self._blocks.append(block := self._framer.whole_events(piece))
        if self._first and not (self.touched or self._waiting or self._may_matter(block)):
            return block
        return b"".join(out for event in events_in(block) for out in self._take(event))

    def drain(self) -> bytes:
        """The same for a last event that no blank line follows."""
        return self.feed(b"\n\n") if self._framer.rest.strip() else b""

    def streamed(self) -> Json:
        """This round's answer, as it would have been without streaming."""
        return self._assembled([event.data for event in events_in(b"".join(self._blocks)) if event.data])

    def opening(self) -> bytes:
        """The events that wait and belong to no part, for a client that should not wait longer."""
        opening = [each for each in self._waiting if self.index not in each[1]]
        self._waiting = [each for each in self._waiting if self.index in each[1]]
        return b"".join(self._out(*each) for each in opening)

    def close(self) -> bytes:
        """All that was held back of the last round."""
        held, self._waiting, self._ending = [*self._waiting, *self._ending], [], []
        return b"".join(self._out(*each) for each in held)

    def _take(self, event: Event) -> Iterator[bytes]:
        if event.data is None and b"[DONE]" not in event.raw:
            yield event.raw
            return
        try:
            steps = (
                [(Step.END, None)] if event.data is None else list[tuple[Step, Json | None]](self._steps(event.data))
            )
        except MALFORMED:
            yield event.raw
            return
        for step, data in steps:
            self.ended |= step is Step.END
            self.failed |= step is Step.FAIL
            if step is Step.WAIT and data:
                self._waiting.append((event, data))
            elif step is Step.END and self.searching:
                self._ending.append((event, data))
            else:
                waiting, self._waiting = self._waiting, []
                yield from (self._out(*each) for each in [*waiting, (event, data)])

    def _out(self, event: Event, data: Json | None) -> bytes:
        if data is None:
            return event.raw
        if self.index and isinstance(index := data.get(self.index), int):
            place = self._places.setdefault((self._round, index), len(self._places))
            data = data | {self.index: place} if self.touched else data
        data = self._continuing(data)
        self._first = self._first or data
        return event.saying(data)

    def _is_search(self, part: Json) -> bool:
        return any(call.name == self.search for call in self.calls([part]))

    def _is_hidden(self, data: Json, part: Json | None) -> bool:
        """Whether an event belongs to a search. `part` is the one that it brings, if any."""
        index = data.get(self.index or "")
        if part and self._is_search(part):
            self.searching = True
            self._hidden.update([] if index is None else [index])
            return True
        return index in self._hidden

    def _visible(self, parts: list[Json]) -> list[Json]:
        return [part for part in parts if not self._is_search(part)]

    def _with_usage(self, data: Json) -> Json:
        return data | {"usage": added(self._spent, data["usage"])} if self._spent and data.get("usage") else data

    @abstractmethod
    def parts(self, answer: Json) -> list[Json]: ...

    @abstractmethod
    def calls(self, parts: Sequence[Json]) -> list[Call]:
        """Those that the upstream leaves for its caller to answer."""

    @abstractmethod
    def answered(self, parts: list[Json], results: Mapping[str, str]) -> list[Json]:
        """What a round adds to the conversation: its parts, and the results of its calls, which are given by id."""

    @abstractmethod
    def error(self, problem: Json) -> Json:
        """The event that ends a stream with this error."""

    @abstractmethod
    def _may_matter(self, block: bytes) -> bool:
        """Whether these events must be parsed although nothing has been hidden. It runs on all of every stream."""

    @abstractmethod
    def _rebuilt(self, answer: Json, parts: list[Json]) -> Json:
        """The answer with these parts."""

    @abstractmethod
    def _assembled(self, events: list[Json]) -> Json: ...

    @abstractmethod
    def _steps(self, data: Json) -> Iterator[tuple[Step, Json]]:
        """What is left of an event without the searches. It sets `searching` when it meets one."""

    @abstractmethod
    def _continuing(self, data: Json) -> Json:
        """An event that is going out, made to fit those that the client has."""


def added(first: Any, second: Any) -> Any:
    """Two reports of usage as one."""
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: added(first.get(key), second.get(key)) for key in first | second}
    if {type(first), type(second)} <= {int, float} or type(first) is type(second) is list:
        return first + second
    return first if second is None else second


def without(data: Json, *keys: str) -> Json:
    return {key: value for key, value in data.items() if key not in keys}
