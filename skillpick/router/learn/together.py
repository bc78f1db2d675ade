"""Which skills are called together, counted over recorded runs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from skillpick.router.parameters import Foresight


class CalledTogether:
    def __init__(self, runs: Sequence[Sequence[int]]) -> None:
        """From the skills that each run called."""
        self._count, self._runs_of = len(runs), defaultdict[int, list[Sequence[int]]](list)
        for run in runs:
            for position in run:
                self._runs_of[position].append(run)

    def given(self, position: int, prior: Mapping[int, float]) -> dict[int, float]:
        """For other skills, the probability that a run which calls this one calls them too, smoothed by `prior`."""
        runs = self._runs_of.get(position, ())
        counts = Counter(other for run in runs for other in run if other != position)
        weight, lift = Foresight.prior_runs, Foresight.learnt
        others, total = dict.fromkeys([*prior, *counts]), len(runs) + weight
        return {other: (lift * counts[other] + weight * prior.get(other, 0)) / total for other in others}

    def novelty(self, position: int) -> float:
        """What a skill's odds are multiplied by. The more runs there are that never called it, the lower they get."""
        if position in self._runs_of:
            return 1
        return max(Foresight.unfamiliar, Foresight.novel_runs / (self._count + Foresight.novel_runs))

    @cached_property
    def usual(self) -> dict[int, float]:
        """The share of runs that call a skill, for those that many do, whatever they are about."""
        shares = {at: len(runs) / (self._count + Foresight.prior_runs) for at, runs in self._runs_of.items()}
        return {position: share for position, share in shares.items() if share >= Foresight.usual}
