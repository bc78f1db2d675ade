"""Confidence: the probability that a request is in scope, times the probability that its first match is then right.

Both are logistic regressions on the same features. A team's own cases refit them, with the shipped ones as the prior.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, log, log1p
from typing import NamedTuple, Self

import numpy as np

from skillpick.index.arrays import Floats, logistic
from skillpick.router.parameters import COEFFICIENTS, Calibration
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.ranking import Ranking
from skillpick.router.retrieve.scores import Supervision


class Features(NamedTuple):
    """Of a ranking's first match. Each is scaled to vary by about one, so that one L2 penalty suits them all."""

    intercept: float
    margin: float  # Its lead over the runner-up.
    crowding: float  # How many others are close to the runner-up.
    fused: float
    dense: float
    lexical: float
    out_of_scope: float
    length: float  # Of the request, in terms.
    from_history: float
    choices: float  # How few skills there were to choose from.


class TopMatch(NamedTuple):
    features: Features
    supervision: int
    known_scope: float | None = None
    """The probability that the request is in scope, where a rule knows better than the regression."""

    @classmethod
    def of(cls, ranking: Ranking, ranker: Ranker) -> Self:
        first, scores, (top, *rivals) = ranking.order[0], ranking.all_scores, ranking.scores[: Calibration.depth]
        rivals.append(min(top, Calibration.chance_score))
        runner_up, outside = max(rivals), scores.out_of_scope
        features = Features(
            intercept=1,
            margin=log1p((top - runner_up) / Calibration.temperature),
            crowding=log(sum([exp((rival - runner_up) / Calibration.temperature) for rival in rivals])),
            fused=5 * top - 2.5,
            dense=5 * scores.dense.item(first) - 2.5,
            lexical=10 * scores.lexical.item(first),
            out_of_scope=5 * outside,
            length=log(min(max(len(ranking.query.terms), 3), 60) / 10),
            from_history=2 * scores.from_history,
            choices=log(len(rivals) / Calibration.depth),
        )
        known_scope = 0.99 if ranking.named else max(0.01, 0.7 - outside) if outside > 0.5 else None
        return cls(features, ranker.supervision.item(first), known_scope)


class Observation(NamedTuple):
    """A first match, and what a label says about it."""

    match: TopMatch
    in_scope: bool
    right: bool

    @classmethod
    def of(cls, ranking: Ranking, ranker: Ranker, expected: Sequence[int]) -> Self:
        return cls(TopMatch.of(ranking, ranker), bool(expected), ranking.order[0] in expected)


@dataclass(frozen=True)
class Confidence:
    """The two regressions' coefficients, with a row for each kind of Supervision and a column for each feature."""

    in_scope: Floats
    right: Floats

    @classmethod
    def shipped(cls) -> Self:
        tables = COEFFICIENTS["in_scope"], COEFFICIENTS["right"]
        kinds = [kind.name.lower() for kind in Supervision]
        return cls(*(np.array([[each[name][kind] for name in Features._fields] for kind in kinds]) for each in tables))

    def probabilities(self, match: TopMatch) -> tuple[float, float]:
        """That the request is in scope, and that the match is right if it is."""
        in_scope, right = self._rows[match.supervision]
        return match.known_scope or logistic(in_scope, match.features), logistic(right, match.features)

    @cached_property
    def _rows(self) -> list[tuple[list[float], list[float]]]:
        return list(zip(self.in_scope.tolist(), self.right.tolist(), strict=True))

    def cross_validated(self, seen: Sequence[Observation], coverage: float) -> Self:
        """Refitted on leave-one-out rankings of the examples. `coverage` is the share of skills that have any."""
        inside = [each for each in seen if each.in_scope] if coverage >= Calibration.min_coverage else []
        right = fit_logistic(self.right, Calibration.examples_l2, design_matrix(inside), [c.right for c in inside], 1)
        return type(self)(self._refitted_scope(seen, Calibration.examples_l2), right)

    def for_tuned_model(self) -> Self:
        """With lower intercepts. A tuned model has seen every example, so there are none to cross-validate on."""
        in_scope, right = self.in_scope.copy(), self.right.copy()
        in_scope[:, 0] -= Calibration.tuned_scope_offset
        right[:, 0] -= Calibration.tuned_right_offset
        return type(self)(in_scope, right)

    def calibrated(self, seen: Sequence[Observation]) -> Self:
        """Refitted on a sample of real requests, so that the product of the two probabilities is right on it."""
        scoped = type(self)(self._refitted_scope(seen, Calibration.cases_l2), self.right)
        if sum(each.in_scope for each in seen) < Calibration.min_cases:
            return scoped
        scale, targets = np.array([scoped.probabilities(each.match)[0] for each in seen]), [c.right for c in seen]
        right = fit_logistic(self.right, Calibration.cases_l2, design_matrix(seen), targets, _weights(seen), scale)
        return type(self)(scoped.in_scope, right)

    def _refitted_scope(self, seen: Sequence[Observation], l2: float) -> Floats:
        targets = [each.in_scope for each in seen]
        if min(targets.count(False), targets.count(True)) < Calibration.min_cases:
            return self.in_scope
        return fit_logistic(self.in_scope, l2, design_matrix(seen), targets, _weights(seen))


def design_matrix(seen: Sequence[Observation]) -> Floats:
    """An array (observation, supervision, feature), which is zero but for each one's own kind of supervision."""
    design = np.zeros((len(seen), len(Supervision), len(Features._fields)))
    for values, (match, *_) in zip(design, seen, strict=True):
        values[match.supervision] = match.features
    return design


def fit_logistic(
    prior: Floats, l2: float, design: Floats, targets: list[bool], weights: Floats | float, scale: Floats | float = 1
) -> Floats:
    """Logistic regression by Newton's method, with an L2 penalty towards `prior`. Predictions are times `scale`."""
    design, coefficients = design.reshape(len(design), prior.size), prior.flatten()
    for _ in range(40):
        predicted = 1 / (1 + np.exp(-np.clip(design @ coefficients, -30, 30)))
        gradient = design.T @ (weights * (np.array(targets) - scale * predicted)) - l2 * (coefficients - prior.ravel())
        hessian = (design.T * (weights * scale * predicted * (1 - predicted))) @ design + l2 * np.eye(prior.size)
        step = np.linalg.solve(hessian, gradient)
        coefficients += step / max(1, 2 * np.abs(step).max())
    return coefficients.reshape(prior.shape)


def _weights(seen: Sequence[Observation]) -> Floats:
    """Sample weights that raise the out-of-scope cases to their assumed share."""
    inside, share = np.array([each.in_scope for each in seen], bool), Calibration.out_of_scope_share
    if (outside := len(inside) - inside.sum()) < Calibration.min_cases:
        return np.ones(len(inside))
    return np.where(inside, 1, max(1, share / (1 - share) * inside.sum() / outside))


def softmax(scores: Sequence[float]) -> list[float]:
    """Of falling scores, normalised over the best few, so that the length of a ranking changes no probability."""
    odds = [exp((score - scores[0]) / Calibration.temperature) for score in scores]
    total = sum(odds[: Calibration.depth])
    return [each / total for each in odds]


def match_confidences(in_scope: float, right: float, scores: Sequence[float]) -> list[float]:
    """The confidence of each match. What the first one lacks is split among the others by softmax."""
    first, rest = in_scope * right, in_scope * (1 - right)
    return [first, *(min(first, rest * each) for each in softmax(scores[1:]))]
