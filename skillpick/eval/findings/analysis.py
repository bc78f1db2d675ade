"""What to fix first. The web page and the reports show this one analysis."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from skillpick.eval.evaluation import Evaluation
from skillpick.eval.findings.confusions import confusions
from skillpick.eval.result import Result


class Standing(NamedTuple):
    """How one skill fares. Each miss holds its case, and so its conversation."""

    skill: str
    cases: int
    """The number that expect it."""
    lost: Sequence[Result]
    """The misses that should have gone to it."""
    taken: Sequence[Result]
    """The misses that went to it, and should not have."""

    @property
    def loses_to(self) -> list[tuple[str | None, int]]:
        """The commonest first. None means that no skill seemed to fit."""
        return Counter(miss.got for miss in self.lost if not miss.case.needs_all).most_common()

    @property
    def takes_from(self) -> list[tuple[str | None, int]]:
        """The commonest first. None stands for requests that no skill fits."""
        return Counter(next(iter(miss.expected), None) for miss in self.taken).most_common()


class ConfusedPair(NamedTuple):
    """Two skills, with the misses in both directions. `one` loses at least as many as `other`."""

    one: str
    other: str
    one_loses: Sequence[Result]
    other_loses: Sequence[Result]


class Analysis:
    def __init__(self, evaluation: Evaluation) -> None:
        self._cases = evaluation.by_skill
        self.misses = sorted(evaluation.failures, key=lambda miss: -miss.confidence)
        """The surest mistakes come first, here and in each part of the analysis, since they do the most harm."""
        self._lost, self._taken = defaultdict[str, list[Result]](list), defaultdict[str, list[Result]](list)
        for miss in self.misses:
            for name in losers(miss):
                self._lost[name].append(miss)
            if miss.got and not (miss.case.needs_all and miss.expected):
                self._taken[miss.got].append(miss)

    def standing(self, skill: str) -> Standing:
        return Standing(skill, len(self._cases.get(skill, ())), self._lost.get(skill, ()), self._taken.get(skill, ()))

    @cached_property
    def skills(self) -> list[Standing]:
        """Those with a part in the most misses first. Of two with as many, the one that loses is likelier at fault."""
        standings = map(self.standing, self._lost.keys() | self._taken.keys())
        return sorted(standings, key=lambda it: (-len(it.lost) - len(it.taken), -len(it.lost), it.cases, it.skill))

    @cached_property
    def pairs(self) -> list[ConfusedPair]:
        """Those with the most misses between them first."""
        lost = {(expected, got): misses for expected, got, misses in confusions(self.misses) if expected and got}
        pairs: dict[frozenset[str], ConfusedPair] = {}
        for (one, other), misses in lost.items():
            pairs.setdefault(frozenset((one, other)), ConfusedPair(one, other, misses, lost.get((other, one), ())))
        return sorted(pairs.values(), key=lambda pair: -len(pair.one_loses) - len(pair.other_loses))


def losers(miss: Result) -> list[str]:
    """A case that needs several skills is lost only by those that were not offered."""
    return [name for name in miss.expected if not (miss.case.needs_all and name in miss.offered)]
