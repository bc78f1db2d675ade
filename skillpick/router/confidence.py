"""How sure a ranking is: the chance that the request is in scope, times the chance that the first match is then right.

Both are logistic regressions on the same few signals. `scripts/fit_confidence.py` fits the shipped coefficients,
and a team's own cases move them as far as their number warrants.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, log, log1p
from operator import mul
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.router.evidence import EXCLUDED, Evidence
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query

SHIPPED = Path(__file__).with_name("confidence.json")
TEMPERATURE = 0.05
RIVALS = 20
_CHANCE_SCORE = 0.1
"""A rival that is always there, so that a catalogue of one skill is not sure of everything."""

OUT_OF_SCOPE_SHARE = 0.15
"""The least that is assumed when a team has such cases at all: case files hold far fewer than traffic does."""
_FEWEST_CASES = 10
_MOST_SKILLS = 0.85
_TUNED_SCOPE, _TUNED_RIGHT = 1.0, 0.25
"""In log-odds."""


class Signals(NamedTuple):
    """About the first match."""

    values: tuple[float, ...]
    schooling: int
    known_scope: float | None = None
    """The chance that the request is in scope, where a rule knows better than the regression."""


def signals(
    scores: list[float], evidence: Evidence, first: int, query: Query, ranker: Ranker, *, named: bool = False
) -> Signals:
    """`scores` are the best ones, falling."""
    top, *rivals = scores[:RIVALS]
    choice = log((1 + len(rivals) - rivals.count(EXCLUDED)) / RIVALS)
    rivals.append(min(top, _CHANCE_SCORE))
    runner_up = max(rivals)
    margin = log1p((top - runner_up) / TEMPERATURE)
    crowd = log(sum([exp((rival - runner_up) / TEMPERATURE) for rival in rivals]))
    similarity, keywords = evidence.similarity.item(first), evidence.keywords.item(first)
    length = log(min(max(len(query.terms), 3), 60) / 10)
    # Each is scaled to vary by about one, so that one firmness suits all coefficients.
    levels = 5 * top - 2.5, 5 * similarity - 2.5, 10 * keywords, 5 * evidence.outside
    known_scope = 0.99 if named else max(0.01, 0.7 - evidence.outside) if evidence.outside > 0.5 else None
    values = 1, margin, crowd, *levels, length, 2 * evidence.from_history, choice
    return Signals(values, ranker.schooling.item(first), known_scope)


class Outcome(NamedTuple):
    signals: Signals
    in_scope: bool
    right: bool


@dataclass(frozen=True)
class Confidence:
    """Coefficients: a row for each kind of Schooling, a column for each signal."""

    in_scope: Floats
    right: Floats

    @classmethod
    def shipped(cls) -> Self:
        return cls(**{name: np.array(rows, float) for name, rows in json.loads(SHIPPED.read_bytes()).items()})

    def chances(self, said: Signals) -> tuple[float, float]:
        """That the request is in scope, and that the first match is right if it is."""
        in_scope, right = self._rows[said.schooling]
        return said.known_scope or _chance(in_scope, said.values), _chance(right, said.values)

    @cached_property
    def _rows(self) -> list[tuple[list[float], list[float]]]:
        return list(zip(self.in_scope.tolist(), self.right.tolist(), strict=True))

    def cross_validated(self, outcomes: Sequence[Outcome], taught: float, firmness: float = 60) -> Self:
        """Moved by examples. They are tidier than traffic, so the shipped coefficients keep much of their say.

        `taught` is the share of skills that have any. Among examples, a skill without them is never the right one,
        so with many such skills they say nothing true about how often a first match is.
        """
        inside = [outcome for outcome in outcomes if outcome.in_scope] if taught >= _MOST_SKILLS else []
        right = fit(self.right, inside, [outcome.right for outcome in inside], np.ones(len(inside)), firmness)
        return type(self)(self._scope_from(outcomes, firmness), right)

    def for_tuned_model(self) -> Self:
        """It scores everything a little higher, and knows the examples by heart, so none can be held out from it."""
        in_scope, right = self.in_scope.copy(), self.right.copy()
        in_scope[:, 0] -= _TUNED_SCOPE
        right[:, 0] -= _TUNED_RIGHT
        return type(self)(in_scope, right)

    def calibrated(self, outcomes: Sequence[Outcome], firmness: float = 2) -> Self:
        """Fitted to a sample of real requests, so that the product of the two chances is right on it."""
        scoped = type(self)(self._scope_from(outcomes, firmness), self.right)
        if sum(outcome.in_scope for outcome in outcomes) < _FEWEST_CASES:
            return scoped
        ceilings = np.array([scoped.chances(outcome.signals)[0] for outcome in outcomes])
        targets = [outcome.right for outcome in outcomes]
        return type(self)(scoped.in_scope, fit(self.right, outcomes, targets, _weights(outcomes), firmness, ceilings))

    def _scope_from(self, outcomes: Sequence[Outcome], firmness: float) -> Floats:
        targets = [outcome.in_scope for outcome in outcomes]
        if min(targets.count(False), targets.count(True)) < _FEWEST_CASES:
            return self.in_scope
        return fit(self.in_scope, outcomes, targets, _weights(outcomes), firmness)


def fit(
    prior: Floats,
    outcomes: Sequence[Outcome],
    targets: Sequence[bool],
    weights: Floats,
    firmness: float,
    ceilings: Floats | float = 1.0,
) -> Floats:
    """Coefficients for which `ceilings` times the chance predicts the targets, held to `prior` by `firmness`."""
    design = np.zeros((len(outcomes), *prior.shape))
    for values, (said, *_) in zip(design, outcomes, strict=True):
        values[said.schooling] = said.values
    design = design.reshape(len(outcomes), prior.size)
    coefficients = prior.flatten()
    for _ in range(40):
        chances = 1 / (1 + np.exp(-np.clip(design @ coefficients, -30, 30)))
        slope = design.T @ (weights * (np.array(targets) - ceilings * chances))
        slope -= firmness * (coefficients - prior.ravel())
        curvature = (design.T * (weights * ceilings * chances * (1 - chances))) @ design + firmness * np.eye(prior.size)
        step = np.linalg.solve(curvature, slope)
        coefficients += step / max(1, 2 * np.abs(step).max())
    return coefficients.reshape(prior.shape)


def _weights(outcomes: Sequence[Outcome]) -> Floats:
    inside = np.array([outcome.in_scope for outcome in outcomes], bool)
    if (outside := len(inside) - inside.sum()) < _FEWEST_CASES:
        return np.ones(len(inside))
    return np.where(inside, 1, max(1, OUT_OF_SCOPE_SHARE / (1 - OUT_OF_SCOPE_SHARE) * inside.sum() / outside))


def _chance(coefficients: Sequence[float], values: Sequence[float]) -> float:
    return 1 / (1 + exp(-max(sum(map(mul, coefficients, values)), -30)))


def shares(scores: Sequence[float]) -> list[float]:
    """Each score's share of the belief in the best few."""
    odds = [exp((score - scores[0]) / TEMPERATURE) for score in scores]
    total = sum(odds[:RIVALS])
    return [each / total for each in odds]


def of_matches(in_scope: float, right: float, scores: Sequence[float], count: int) -> list[float]:
    """The confidence of the first `count` matches. What the first one lacks goes to the others, by their scores."""
    first, rest = in_scope * right, in_scope * (1 - right)
    return [first, *(min(first, rest * share) for share in shares(scores[1:])[: count - 1])]
