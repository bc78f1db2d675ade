"""What a ranking would offer in any mode and for any k, and what that costs in tokens."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from skillpick.router.offer import OfferPolicy
from skillpick.router.router import Router
from skillpick.settings import Mode
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.writers import Toolbox


class Offers:
    def __init__(self, catalogue: Catalogue, mode: Mode) -> None:
        self._policy = OfferPolicy(catalogue, mode)
        # Shared by all cases: a list for each would take memory by cases times skills.
        self._everything = dict.fromkeys(self._names((), 0)) if mode == "full" else None

    def __call__(self, ranked: Iterable[int], k: int) -> Collection[str]:
        if self._everything and self._policy.user_only.positions.isdisjoint(ranked := list(ranked)):
            return self._everything
        return self._names(ranked, k)

    def _names(self, ranked: Iterable[int], k: int) -> list[str]:
        return [skill.name for skill in self._policy.offered(ranked, k, None)]


class Tokens:
    """Of the skills' definitions in OpenAI's form, by the encoder's tokenizer."""

    def __init__(self, router: Router) -> None:
        self._router = router

    @cached_property
    def each(self) -> dict[str, int]:
        skills = self._router.catalogue.skills
        toolbox = Toolbox(skills)
        return {skill.name: self._router.count_tokens(toolbox.write([skill], "openai")[0]) for skill in skills}

    @cached_property
    def total(self) -> int:
        return sum(self.each.values())

    def mean(self, offers: Sequence[Collection[str]]) -> float:
        each, total = self.each, self.total
        return sum(total if len(one) == len(each) else sum(map(each.__getitem__, one)) for one in offers) / len(offers)

    def saved(self, mean: float) -> float:
        return 1 - mean / self.total
