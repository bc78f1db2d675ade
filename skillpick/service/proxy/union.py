"""One list for a whole conversation. It depends on nothing but the turns so far, so any replica gives the same."""

import heapq
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from operator import itemgetter

from skillpick.service.proxy.picker import Picks

_WORTH_A_CHANGE = 0.15
"""A longer list misses the prompt cache, so a turn's runners-up get in only if together they are this likely."""
_BEST = 5
"""How many of its matches count for that. A vague follow-up has a long tail, which would always add up."""


class Union:
    """It grows at its end only, until it is out of `room`. Then it starts again from what matters most."""

    def __init__(self, core: Sequence[str], known: Collection[str], room: int) -> None:
        self.names = dict.fromkeys(core[:room])
        self._core, self._known, self._room = core, known, room
        self._called: list[str] = []
        self._latest: Iterable[str] = ()

    def offer(self, picks: Picks) -> None:
        """What the user's turn asks for."""
        first, self._latest = not self._latest, picks.confidences
        best = heapq.nlargest(_BEST, picks.confidences.items(), key=itemgetter(1))
        missed = sum(confidence for name, confidence in best if name not in self.names)
        if first or missed >= _WORTH_A_CHANGE or any(name not in self.names for name in picks.needed):
            self.suggest(picks)

    def suggest(self, picks: Picks) -> None:
        self._add(list(islice(picks.confidences, self._room)))

    def keep(self, names: Iterable[str]) -> None:
        """Tools that were called, or that the caller insists on."""
        kept = [name for name in names if name in self._known]
        self._called += kept
        self._add(kept)

    def _add(self, names: list[str]) -> None:
        self.names.update(dict.fromkeys(names))
        if len(self.names) > self._room:
            by_rank = dict.fromkeys([*names, *self._core, *self._latest, *reversed(self._called)])
            self.names = dict.fromkeys(islice(by_rank, max(self._room, len(set(names)))))
