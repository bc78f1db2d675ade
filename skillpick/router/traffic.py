"""Learning from unlabelled requests: each skill's vector moves towards the requests that are clearly its own.

It is soft k-means from the skills' own vectors, with guards, since traffic is skewed, repetitive and off topic.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Integers, highest, unit
from skillpick.router.evidence import Schooling
from skillpick.router.learner import Row
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query

_CANDIDATES = 12
_ROUNDS = 15
_TEMPERATURE = 0.035
_FREEDOM = 0.8
"""How far a request follows the moving vectors rather than its first scores."""
_RELATED = (0.15, 0.8)
"""Off-topic requests must go somewhere in k-means. Over this span of similarity, they go from no weight to full."""
_INERTIA, _MOST_PULL = 1.5, 20.0
"""In requests. The cap keeps a popular skill anchored to its description."""
_REPULSION = 0.25
"""A skill also moves away from the nearby requests that are not its own."""
_BALANCE = 0.02
"""The most that a skill with few requests is favoured, and one with many held back."""
_SOME_COVERAGE, _FULL_COVERAGE = (0.38, 0.62), (0.65, 0.73)
_SURE_BELIEF, _SURE_SCORE, _MOST_GUESSES = 0.7, 0.4, 40


@dataclass(frozen=True)
class _Traffic:
    """Values about it are arrays (request, candidate)."""

    vectors: Floats
    candidates: Integers
    skills: int

    def cosines(self, skills: Floats) -> Floats:
        return np.stack([np.vecdot(skills[column], self.vectors) for column in self.candidates.T], axis=1)

    def totals(self, weights: Floats) -> Floats:
        """For each skill, as a column."""
        return np.bincount(self.candidates.ravel(), weights.ravel(), self.skills).astype(np.float32)[:, None]

    def sums(self, weights: Floats) -> Floats:
        """For each skill, its requests' vectors by these weights."""
        from scipy.sparse import csr_array

        starts = np.arange(0, weights.size + 1, weights.shape[1])
        matrix = csr_array((weights.ravel(), self.candidates.ravel(), starts), (len(weights), self.skills))
        sums: Floats = matrix.T @ self.vectors
        return sums


class _Licence(NamedTuple):
    trust: float
    """How far the catalogue as a whole may move."""
    mobility: Floats
    """How far each skill may."""
    may_guess: bool


def sharpened(ranker: Ranker, requests: Sequence[Query], examples: Floats) -> tuple[Ranker, list[Row]]:
    """The ranker, and the requests that it is now sure enough of to learn from.

    `examples` counts them for each skill: the more it has, the less it moves.
    """
    start = ranker.vectors.main
    candidates, scores = map(np.array, zip(*(_best(ranker, query) for query in requests), strict=True))
    traffic = _Traffic(np.array([query.vectors[0] for query in requests]), candidates, len(start))
    first = ranker.similarity(traffic.cosines(start))
    related = _ramp(first, _RELATED)
    licence = _licence(traffic, scores)
    if not licence.trust:
        return ranker, []

    def rescored(vectors: Floats, freedom: float) -> Floats:
        changed: Floats = scores + freedom * (ranker.similarity(traffic.cosines(vectors)) - first)
        return changed

    vectors, boost = start, np.zeros(len(start), np.float32)
    for _ in range(_ROUNDS):
        belief = _softmax(rescored(vectors, _FREEDOM) + boost[candidates], _TEMPERATURE)
        own, nearby = belief**3 * related, (1 - belief) * related
        received = traffic.totals(own)
        pull = traffic.sums(own) - _REPULSION * traffic.sums(nearby) * received / (traffic.totals(nearby) + 1)
        target = unit((_INERTIA + examples[:, None]) * start + pull * _MOST_PULL / np.maximum(received, _MOST_PULL))
        vectors = unit(start + licence.mobility * (target - start)).astype(np.float32)
        crowding = np.log((received[:, 0] + 1) / (received.mean() + 1))
        boost = np.clip(boost - _TEMPERATURE * crowding, -_BALANCE, _BALANCE)

    vectors = unit(start + licence.trust * (vectors - start))
    moved = (licence.trust * licence.mobility[:, 0] > 0.5) & (ranker.schooling == Schooling.DESCRIPTION)
    schooling = np.where(moved, Schooling.TRAFFIC, ranker.schooling)
    guesses = _guesses(requests, candidates, rescored(vectors, 1)) if licence.may_guess else []
    return replace(ranker, vectors=ranker.vectors.with_main(vectors), schooling=schooling), guesses


def _licence(traffic: _Traffic, scores: Floats) -> _Licence:
    """The fewer skills the traffic reaches, the less may move.

    A skill that it never asks for would drift into a neighbour's requests, or lose its own to a neighbour that has
    come to sound like a request.
    """
    belief = _softmax(scores, _TEMPERATURE)
    loosely = traffic.totals(belief * _ramp(scores, (0.35, 0.5)))
    clearly = traffic.totals(belief**3 * _ramp(scores, _RELATED))
    certainly = traffic.totals((_softmax(scores, 0.02) > 0.9) * _ramp(scores, (0.35, 0.6))) + 1e-3

    usual = np.minimum(loosely, 2 * np.quantile(loosely, 0.9)).mean()
    trust = _covered(loosely, 1 + usual / 4, _SOME_COVERAGE)
    whole = _covered(clearly, 0.05 + float(np.quantile(clearly, 0.8)) / 8, _FULL_COVERAGE)
    doubt = (1 - whole) * np.quantile(certainly, 0.75) / 10
    return _Licence(trust, certainly / (certainly + doubt), may_guess=trust * whole > 0.9)


def _covered(received: Floats, enough: float, span: tuple[float, float]) -> float:
    """The share of the skills that received about `enough` or more, as a place within the span."""
    return float(_ramp(np.mean(received / (received + enough), axis=0), span)[0])


def _guesses(requests: Sequence[Query], candidates: Integers, scores: Floats) -> list[Row]:
    sure = (_softmax(scores, _TEMPERATURE).max(axis=1) > _SURE_BELIEF) & (scores.max(axis=1) > _SURE_SCORE)
    guesses = defaultdict[int, list[Row]](list)
    for index in np.flatnonzero(sure).tolist():
        skill = int(candidates[index, scores[index].argmax()])
        guesses[skill].append(Row(requests[index], (skill,)))
    return [row for rows in guesses.values() for row in rows[:_MOST_GUESSES]]


def _best(ranker: Ranker, query: Query) -> tuple[Integers, Floats]:
    scores = ranker.weigh(query).scores
    best = highest(scores, _CANDIDATES)
    return best, scores[best]


def _softmax(scores: Floats, temperature: float) -> Floats:
    odds = np.exp(np.maximum((scores - scores.max(axis=1, keepdims=True)) / temperature, -20))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def _ramp(values: Floats, span: tuple[float, float]) -> Floats:
    return np.clip((values - span[0]) / (span[1] - span[0]), 0, 1)
