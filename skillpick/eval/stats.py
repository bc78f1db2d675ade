"""How much a number of cases can prove."""

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from scipy.special import bdtr, betaincinv

ALPHA = 0.05
_Z = 1.96


class Rate(NamedTuple):
    hits: int
    total: int

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Two-sided, 95%."""
        return at_least(*self, ALPHA / 2), 1 - at_least(self.total - self.hits, self.total, ALPHA / 2)


def at_least(hits: float, total: float, risk: float = ALPHA) -> float:
    """The exact (Clopper-Pearson) lower bound of a rate."""
    return float(betaincinv(hits, total - hits + 1, risk)) if hits else 0.0


class Paired(NamedTuple):
    """The same cases, before and after a change. Only those that moved are evidence."""

    cases: int
    fixed: int
    broken: int

    @property
    def change(self) -> float:
        return (self.fixed - self.broken) / max(self.cases, 1)

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided."""
        if self.fixed == self.broken:
            return 1.0
        return min(1.0, 2 * float(bdtr(min(self.fixed, self.broken), self.fixed + self.broken, 0.5)))

    @property
    def interval(self) -> tuple[float, float]:
        """Of the change, at 95%. The correction for continuity keeps it in step with the exact test."""
        cases = max(self.cases, 1)
        variance = max(self.fixed + self.broken - cases * self.change**2, 1)
        margin = (_Z * sqrt(variance) + 1) / cases
        return max(self.change - margin, -1.0), min(self.change + margin, 1.0)

    @property
    def better(self) -> bool:
        return self.fixed > self.broken and self.p_value < ALPHA

    @property
    def worse(self) -> bool:
        return self.fixed < self.broken and self.p_value < ALPHA


def paired_test(before: Iterable[bool], after: Iterable[bool]) -> Paired:
    """From whether each case was right."""
    pairs = list(zip(before, after, strict=True))
    return Paired(len(pairs), fixed=pairs.count((False, True)), broken=pairs.count((True, False)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for many tests, so that the risk of any false claim among them stays what it is for one."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
    return corrected
