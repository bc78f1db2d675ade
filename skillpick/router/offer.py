"""The policy of what a model sees: which skills a caller may have, and which of them are offered."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.index.arrays import Mask
from skillpick.router.parameters import Offering
from skillpick.router.user_only import UserOnly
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


class OfferPolicy:
    """Every door, and `eval`, offers what this says."""

    def __init__(self, catalogue: Catalogue, mode: Mode, top_k: int | None = None) -> None:
        self._catalogue, self._mode, self._top_k = catalogue, mode, top_k
        self.core = dict.fromkeys(catalogue.core if mode == "tiered" else ())
        self.depth = (top_k or Offering.most) + len(self.core)
        """How many matches `count` needs to see."""
        self.user_only = UserOnly(catalogue)
        self._mask = lru_cache(maxsize=256)(self._mask_of)

    def allowed(self, only: Names | None, *said: str) -> Mask | None:
        """The skills with one of these names or tags. A user-only skill must also be named in what the user said."""
        return self.user_only.narrowed(self.competing(only), said)

    def competing(self, only: Names | None) -> Mask | None:
        """Those that are ranked: the allowed ones, and the user-only ones that nobody named."""
        return None if only is None else self._mask(names_in(only))

    def count(self, ranked: Sequence[int], confidences: Iterable[float], intents: int) -> int:
        """How many to offer beside the core. Without `top_k`, more if the router is unsure or is asked for more."""
        if self._top_k:
            return self._top_k
        others = (each for at, each in zip(ranked, confidences, strict=False) if at not in self.core)
        return min(Offering.most, max(Offering.least, intents, sum(each >= Offering.plausible for each in others)))

    def offered(self, ranked: Iterable[int] = (), count: int = 0, among: Mask | None = None) -> list[Skill]:
        """Core skills, the best `count` others, and what these depend on. Never a skill that the caller lacks."""
        positions: Iterable[int] = range(len(self._catalogue))
        if withheld := self.user_only.positions:  # A ranking holds only those that were named.
            withheld = withheld.difference(ranked := list(ranked))
        if self._mode != "full":
            core = [position for position in self.core if among is None or among[position]]
            core = [position for position in core if position not in withheld]
            others = islice((position for position in ranked if position not in self.core), count)
            positions = self._catalogue.with_dependencies([*core, *others])
        skills = self._catalogue.skills
        return [skills[at] for at in positions if (among is None or among[at]) and at not in withheld]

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
