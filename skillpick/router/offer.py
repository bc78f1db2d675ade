"""The policy of what a model sees: which skills a caller may have, and which of them are offered."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.index.arrays import Mask
from skillpick.router.parameters import Offering
from skillpick.router.route import Route
from skillpick.settings import Mode
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import suggestion
from skillpick.skills.skill import Skill

Names = str | Iterable[str | Skill]


def names_in(given: Names) -> tuple[str, ...]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str | Skill) else [given]
    names = tuple([each.name if isinstance(each, Skill) else each for each in items])
    if not all(isinstance(name, str) for name in names):
        raise SkillpickError(f"expected names of skills, not {given!r:.60}.")
    return names


class TurnOffer(NamedTuple):
    """What one turn of a conversation asks for, by bare name."""

    confidences: dict[str, float]
    """The best first."""
    needed: tuple[str, ...] = ()
    """Those that each answer a part of what the user asked."""
    provisional: bool = False


class OfferPolicy:
    """Every door, and `eval`, offers what this says."""

    def __init__(self, catalogue: Catalogue, mode: Mode, top_k: int | None = None) -> None:
        self._catalogue, self._mode, self._top_k = catalogue, mode, top_k
        self.core = dict.fromkeys(catalogue.core if mode == "tiered" else ())
        self.depth = (top_k or Offering.most) + len(self.core)
        """How many matches `count` needs to see."""
        self._mask = lru_cache(maxsize=256)(self._mask_of)

    def allowed(self, only: Names | None) -> Mask | None:
        """The skills with one of these names or tags."""
        return None if only is None else self._mask(names_in(only))

    def count(self, ranked: Sequence[int], confidences: Iterable[float], intents: int) -> int:
        """How many to offer beside the core. Without `top_k`, more if the router is unsure or is asked for more."""
        if self._top_k:
            return self._top_k
        others = (each for at, each in zip(ranked, confidences, strict=False) if at not in self.core)
        return min(Offering.most, max(Offering.least, intents, sum(each >= Offering.plausible for each in others)))

    def for_turn(self, route: Route, *, by_user: bool) -> TurnOffer:
        """From a route with `depth` matches."""
        ranked = [self._catalogue.position(match.name) for match in route.matches]
        confidences = {match.skill.bare_name: match.confidence for match in route.matches}
        others = {name: confidences[name] for at, name in zip(ranked, confidences, strict=True) if at not in self.core}
        if by_user:
            count = self.count(ranked, confidences.values(), route.intents)
        else:
            count = sum(each >= Offering.hinted for each in others.values())
        offered = {skill.bare_name: others.get(skill.bare_name, 0) for skill in self.offered(ranked, count)}
        needed = tuple(islice(confidences, min(route.intents, count))) if by_user else ()
        return TurnOffer(offered, needed, route.provisional)

    def offered(self, ranked: Iterable[int] = (), count: int = 0, among: Mask | None = None) -> list[Skill]:
        """Core skills, the best `count` others, and what these depend on. Never a skill that the caller lacks."""
        positions: Iterable[int] = range(len(self._catalogue))
        if self._mode != "full":
            core = [position for position in self.core if among is None or among[position]]
            others = islice((position for position in ranked if position not in self.core), count)
            positions = self._catalogue.with_dependencies([*core, *others])
        skills = self._catalogue.skills
        return [skills[position] for position in positions if among is None or among[position]]

    def _mask_of(self, only: tuple[str, ...]) -> Mask:
        mask = np.zeros(len(self._catalogue), bool)
        for name in only:
            mask[self._tagged.get(name, [])] = True
            if name in self._catalogue:
                mask[self._catalogue.position(name, "only")] = True
            elif name not in self._tagged and name not in self._catalogue.hidden:
                known = [*self._tagged, *(skill.name for skill in self._catalogue)]
                raise SkillpickError(f'only: there is no skill or tag "{name}".{suggestion(name, known)}')
        return mask

    @cached_property
    def _tagged(self) -> dict[str, list[int]]:
        tagged = defaultdict(list)
        for position, skill in enumerate(self._catalogue):
            for tag in skill.tags:
                tagged[tag].append(position)
        return dict(tagged)


class ConversationOffer:
    """One list for a whole conversation. It depends on nothing but the turns so far, so any replica gives the same.

    It grows at its end only, until it is out of `room`. Then it starts again from what matters most.
    """

    def __init__(self, core: Sequence[str], known: Collection[str], room: int) -> None:
        self.names = dict.fromkeys(core[:room])
        self._core, self._known, self._room = core, known, room
        self._called: list[str] = []
        self._latest: Iterable[str] = ()

    def offer(self, turn: TurnOffer) -> None:
        """What the user's turn asks for."""
        first, self._latest = not self._latest, turn.confidences
        best = heapq.nlargest(Offering.runners_up, turn.confidences.items(), key=itemgetter(1))
        missed = sum(confidence for name, confidence in best if name not in self.names)
        if first or missed >= Offering.worth_a_change or any(name not in self.names for name in turn.needed):
            self.suggest(turn)

    def suggest(self, turn: TurnOffer) -> None:
        """What the assistant's words or a tool's result point to."""
        self._add(list(islice(turn.confidences, self._room)))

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
