"""Logs that give one message at a time."""

from collections.abc import Iterable, Iterator

from skillpick.improve.logs.exchanges import Exchange
from skillpick.skills.messages import Said

_MOST_OPEN = 1000


class Threads:
    """The conversations that may still go on, the one that has been quiet longest first."""

    def __init__(self) -> None:
        self._open: dict[str, list[Said]] = {}

    def add(self, thread: str, messages: Iterable[Said]) -> Iterator[Exchange]:
        """Gives the conversation that had to make room, if one did."""
        self._open[thread] = self._open.pop(thread, [])
        self._open[thread] += messages
        if len(self._open) > _MOST_OPEN:
            yield from self.close(next(iter(self._open)))

    def is_asking(self, thread: str) -> bool:
        """Whether its last message is the user's."""
        return any(said.role == "user" for said in self._open.get(thread, [])[-1:])

    def close(self, thread: str) -> Iterator[Exchange]:
        if messages := self._open.pop(thread, None):
            yield Exchange(messages)

    def close_all(self) -> Iterator[Exchange]:
        for thread in list(self._open):
            yield from self.close(thread)
