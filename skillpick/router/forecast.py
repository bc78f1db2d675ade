"""One list of tools for a whole run: those that it is likely to call, changed as seldom as can be."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice

from skillpick.router.clues import Clues
from skillpick.router.parameters import Foresight, Offering
from skillpick.router.relations import Relations
from skillpick.router.router import Router


class Forecast:
    """It is told the messages in turn. Tools go by their positions, and those past the catalogue's are hidden ones.

    The list grows at its end only, until it is out of `room`. Then it starts again from what matters most.
    """

    def __init__(self, router: Router, relations: Relations, room: int) -> None:
        self._catalogue, self._relations, self._room = router.catalogue, relations, room
        self._foresees = not router.settings.top_k
        self._lasting = dict.fromkeys(self._catalogue.with_dependencies(router.policy.core))
        """The core, and what the system prompt names."""
        self.offered = dict.fromkeys(islice(self._lasting, room))
        self.changes = 0
        self._domain = defaultdict[int, float](float)
        """How much the system prompt points to each tool."""
        self._latest: list[int] | None = None
        self._called: dict[int, None] = {}
        self._step: Sequence[int] = ()

    def instructed(self, rules: Sequence[Clues]) -> None:
        """What a system prompt's rules point to is offered along with the next request, when the list may change."""
        named = self._unless_inventory(position for rule in rules for position in rule.named)
        self._lasting |= dict.fromkeys(named)
        self._offer(named)
        if self._foresees:
            implied = dict(sorted(chain.from_iterable(rule.asked.items() for rule in rules)))
            implied |= dict.fromkeys(named, 1.0)
            for position, probability in chain(implied.items(), self._spread(implied).items()):
                self._domain[position] += probability

    def asked(self, clues: Clues) -> None:
        opening, asked, related = self._latest is None, clues.asked, {}
        self._latest = list(asked)
        if self._foresees:
            asked = self._in_context(asked | {at: max(asked.get(at, 1), Foresight.intent) for at in clues.needed})
            related = self._spread(asked)
            scores = {at: asked.get(at, 0) ** Foresight.flattening + related.get(at, 0) for at in chain(asked, related)}
            likely = _best(scores, Foresight.likely_at_first if opening else Foresight.likely, Offering.most)
            least = islice(clues.asked, Offering.least if opening else 0)
            self._latest = list(dict.fromkeys(chain(clues.needed, least, likely, clues.plausible)))[: Offering.most]
        lacks_needed = any(position not in self.offered for position in clues.needed)
        if opening or lacks_needed or self._is_worth_a_change(asked, related):
            self._offer([*self._latest, *self._expected()])

    def told(self, clues: Clues) -> None:
        """The assistant's words, or a tool's result."""
        fed = self._relations.fed_by(self._step, clues.fields) if self._foresees and clues.fields else []
        self._offer([*self._unless_inventory(clues.named), *clues.asked, *fed])

    def called(self, positions: Sequence[int]) -> None:
        """A tool that was not offered changes the list anyway, so all that is likely to follow it comes too."""
        least = Foresight.likely if any(position not in self.offered for position in positions) else Foresight.certain
        self._step = [position for position in positions if position < len(self._catalogue)]
        self.keep(positions)
        for position in self._step if self._foresees else ():
            self._offer(_best(self._relations.of(position), least, Offering.most))

    def keep(self, positions: Sequence[int]) -> None:
        """Tools that were called, or that the caller insists on. They are offered even if there is no room."""
        for position in positions:
            self._called.pop(position, None)
            self._called[position] = None
        self._add(positions)

    def _in_context(self, confidences: Mapping[int, float]) -> dict[int, float]:
        """With lower odds for a tool that no recorded run called, and for one outside the system prompt's domain."""
        has_domain = sum(each >= Foresight.in_domain for each in self._domain.values()) > Foresight.few
        weighed = {}
        for position, confidence in confidences.items():
            odds = self._relations.together.novelty(position)
            if has_domain and self._domain.get(position, 0) < Foresight.in_domain:
                odds = min(odds, Foresight.unfamiliar)
            weighed[position] = confidence * odds / (confidence * odds + 1 - confidence)
        return weighed

    def _spread(self, confidences: Mapping[int, float]) -> dict[int, float]:
        """The probability that a tool is called along with these."""
        related = defaultdict[int, float](float)
        for position, confidence in confidences.items():
            for other, probability in self._relations.of(position).items() if confidence >= Offering.plausible else ():
                related[other] += confidence * probability
        return related

    def _expected(self) -> list[int]:
        """What this agent calls, whatever it is asked: by its recorded runs, and by its system prompt."""
        together = self._relations.together
        domain = {position: score * together.novelty(position) for position, score in self._domain.items()}
        usual = _best(together.usual, 0, Foresight.most_expected) if self._foresees else []
        return [*usual, *_best(domain, Foresight.in_domain, Foresight.most_expected)]

    def _is_worth_a_change(self, asked: Mapping[int, float], related: Mapping[int, float]) -> bool:
        """Any change misses the prompt cache, so the tools that are missing must together be likely to be called."""
        soon = {position: Foresight.soon * each for position, each in related.items() if each >= Foresight.likely}
        missing = (asked.get(at, 0) + soon.get(at, 0) for at in {*asked, *soon} - self.offered.keys())
        return sum(heapq.nlargest(Offering.runners_up, missing)) >= Offering.worth_a_change

    def _unless_inventory(self, positions: Iterable[int]) -> list[int]:
        """A text that names most of the tools, or more than there is room for, tells nothing about any of them."""
        named = list(dict.fromkeys(positions))
        return named if len(named) <= max(Offering.most, min(len(self._catalogue), self._room) // 2) else []

    def _offer(self, positions: Sequence[int]) -> None:
        self._add(self._catalogue.with_dependencies(positions)[: self._room])

    def _add(self, positions: Sequence[int]) -> None:
        if all(position in self.offered for position in positions):
            return
        self.changes += 1
        self.offered |= dict.fromkeys(positions)
        if len(self.offered) > self._room:
            by_rank = dict.fromkeys(chain(positions, self._lasting, self._latest or (), reversed(self._called)))
            self.offered = dict.fromkeys(islice(by_rank, max(self._room, len(set(positions)))))


def _best(scores: Mapping[int, float], least: float, most: int) -> list[int]:
    return heapq.nlargest(most, (position for position in scores if scores[position] >= least), key=scores.__getitem__)
