"""How much a number of cases can prove."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, count
from math import exp, lgamma, log, log1p, sqrt
from typing import NamedTuple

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
    """The exact (Clopper-Pearson) lower bound of a rate: the one at which so many hits have the probability `risk`."""
    rate, step = hits / (total + 1), 1.0
    # Newton's method on the logarithms, in which the tail is concave, so that it always converges.
    while rate and abs(step) > 1e-10:
        log_tail, slope = _binomial_tail(hits, total, rate)
        step = (log(risk) - log_tail) / slope
        rate *= exp(step)
    return rate


def _binomial_tail(hits: float, total: float, rate: float) -> tuple[float, float]:
    """The log of the probability of `hits` or more, and its slope against the log of `rate`.

    That is the regularised incomplete beta function, here by its continued fraction (DLMF 8.17.22, Lentz's method).
    """
    a, b = hits, total - hits + 1
    fraction, c, d = 1.0, 1.0, 0.0
    for step in count(1):
        m = step // 2
        term = rate * (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) / ((a + step - 1) * (a + step))
        c, d = 1 + term / c, 1 / (1 + term * d)
        fraction *= c * d
        if step % 2 and abs(c * d - 1) < 1e-14:
            break
    log_beta = lgamma(a) + lgamma(b) - lgamma(a + b)
    return a * log(rate) + b * log1p(-rate) - log_beta - log(a * fraction), a * fraction / (1 - rate)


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
        moved, fewer = self.fixed + self.broken, min(self.fixed, self.broken)
        binomials = accumulate(range(fewer), lambda last, k: last * (moved - k) // (k + 1), initial=1)
        return 2 * sum(binomials) / (1 << moved)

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
