"""The tools to offer at each step of an agent's run. The proxy, the adapters and `eval` all ask here."""

import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count

from cachetools import LRUCache

from skillpick.router.clues import Clues, Utterance, clues_in, utterances
from skillpick.router.forecast import Forecast
from skillpick.router.parameters import Offering
from skillpick.router.relations import Relations
from skillpick.router.router import Router
from skillpick.settings import Settings
from skillpick.skills.messages import without_notes
from skillpick.skills.run import ChatMessage

MAX_TOOLS = 128
"""The most that OpenAI takes in one request."""

# Each request repeats the turns before it. One cache for all policies bounds the memory of a proxy with many lists.
_READ = LRUCache[int, Clues](1_500_000, lambda each: 10 + sum(map(len, each[:-1])))
_LOCK, _SERIALS = threading.Lock(), count()


def needs_no_routing(tools: int, settings: Settings, room: int) -> bool:
    """Whether a list of so many tools goes on whole, whatever is asked."""
    return settings.mode == "full" or tools <= min(settings.top_k or Offering.most, room)


class RunPolicy:
    """Safe to share between threads. `hidden` names tools that the router lacks, but that a run may have called."""

    def __init__(self, router: Router, hidden: Collection[str] = ()) -> None:
        self.router, self._serial, self._relations = router, next(_SERIALS), Relations(router)
        bare = [skill.bare_name for skill in router.catalogue]
        uses = Counter(bare)
        self.names = [name if uses[name] == 1 else router.catalogue.skills[at].name for at, name in enumerate(bare)]
        """Of the catalogue's skills, in its order. They are the bare names, unless two skills share one."""
        self._known = [*self.names, *sorted(hidden)]
        self._positions = dict(zip(self._known, count()))

    def offer(self, messages: Sequence[ChatMessage], insisted: Iterable[str] = (), room: int = MAX_TOOLS) -> list[str]:
        """The names to offer next, with those that the caller insists on. They depend on nothing but the arguments.

        As the messages grow, the list grows at its end only, until it is out of `room`. It holds every skill if the
        user has written nothing, if there are few, or once holding the others back would cost more than it saves.
        """
        kept, everything = self._found(insisted), range(len(self.names))
        fits = len({*kept, *everything}) <= room
        is_silent = not any(message.role == "user" and without_notes(message.text) for message in messages)
        forecast = Forecast(self.router, self._relations, room)
        is_whole = needs_no_routing(len(everything), self.router.settings, room) or (is_silent and fits)
        called = self._found(name for message in messages for name in message.called)
        if is_whole or not self._follow(forecast, messages, fits):
            offered: Iterable[int] = dict.fromkeys(chain(forecast.offered, everything, called, kept))
        else:
            forecast.keep(kept)
            offered = forecast.offered
        # A provider may refuse a conversation that has called a tool which the list lacks.
        said = (message.text for message in messages if message.role == "user")
        withheld = self.router.policy.user_only.withheld(said).difference(called, kept)
        return [self._known[position] for position in offered if position not in withheld]

    def unread(self, messages: Sequence[ChatMessage]) -> Iterator[Utterance]:
        """What `offer` would have to route. A server can `read` these one by one, and `offer` is then quick."""
        for utterance in chain.from_iterable(utterances(messages)):
            if not (clues := self._remembered(utterance)) or clues.provisional:
                yield utterance

    def read(self, utterance: Utterance) -> Clues:
        if not (clues := self._remembered(utterance)):
            clues = clues_in(utterance, self.router, self._relations)
            with _LOCK:
                _READ[hash((self._serial, utterance))] = clues
        return clues

    def _follow(self, forecast: Forecast, messages: Sequence[ChatMessage], fits: bool) -> bool:
        """Tells it each message. Gives up, with False, where the whole list should go on, if that `fits`."""
        characters = changes = 0
        for message, said in zip(messages, utterances(messages), strict=True):
            read = list(map(self.read, said))
            if message.role == "system":
                forecast.instructed(read)
            elif read:
                (forecast.asked if message.role == "user" else forecast.told)(*read)
            if message.called:
                forecast.called(self._found(message.called))
            characters += len(message.text)
            is_dear = fits and forecast.changes > changes and self._is_dear(forecast, characters)
            if is_dear or (fits and any(each.provisional for each in read)):
                return False
            changes = forecast.changes
        return True

    def _is_dear(self, forecast: Forecast, characters: int) -> bool:
        """Whether one more change, which reads the whole prompt afresh, would cost more than the tools held back.

        It is asked only as the list changes, since the cache is missed then anyway.
        """
        if self.router.settings.top_k:
            return False
        offered = sum(size for position, size in enumerate(self._sizes) if position in forecast.offered)
        return characters + offered >= sum(self._sizes) - offered

    @cached_property
    def _sizes(self) -> list[int]:
        """Of the definitions, in characters."""
        return [len(f"{skill.name} {skill.description} {skill.input_schema}") + 60 for skill in self.router.catalogue]

    def _found(self, names: Iterable[str]) -> list[int]:
        return [self._positions[name] for name in names if name in self._positions]

    def _remembered(self, utterance: Utterance) -> Clues | None:
        with _LOCK:
            clues = _READ.get(hash((self._serial, utterance)))
        outdated = clues and clues.provisional and self.router.ready_for(utterance.text, utterance.history)
        return None if outdated else clues
