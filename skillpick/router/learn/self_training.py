"""Self-training on unlabelled requests: soft k-means from the skills' own vectors, then pseudo-labelling.

Each step is damped, since traffic is skewed, repetitive and partly off topic.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from skillpick.index.arrays import Floats, Integers, highest, unit
from skillpick.router.learn.samples import Sample
from skillpick.router.parameters import SelfTraining
from skillpick.router.query.parsing import Query
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.scores import Supervision


class _Traffic:
    """The requests, each with its best few skills. Scores and weights are arrays (request, candidate)."""

    def __init__(self, ranker: Ranker, requests: Sequence[Query]) -> None:
        self.candidates, self.scores = map(np.array, zip(*(_best(ranker, query) for query in requests), strict=True))
        self._vectors, self._skills = np.array([query.vectors[0] for query in requests]), ranker.vectors.size

    def cosines(self, centroids: Floats) -> Floats:
        return np.stack([np.vecdot(centroids[column], self._vectors) for column in self.candidates.T], axis=1)

    def totals(self, weights: Floats) -> Floats:
        """For each skill, the sum of its weights, as a column."""
        return np.bincount(self.candidates.ravel(), weights.ravel(), self._skills).astype(np.float32)[:, None]

    def sums(self, weights: Floats) -> Floats:
        """For each skill, the weighted sum of its requests' vectors."""
        order = self.candidates.argsort(axis=None, kind="stable")
        skills, starts = np.unique(self.candidates.take(order), return_index=True)
        sums = np.zeros((self._skills, self._vectors.shape[1]), weights.dtype)
        for skill, entries in zip(skills, np.split(order, starts[1:]), strict=True):
            sums[skill] = weights.take(entries) @ self._vectors[entries // weights.shape[1]]
        return sums


def self_train(ranker: Ranker, requests: Sequence[Query], counts: Floats) -> tuple[Ranker, list[Sample]]:
    """The ranker with its centroids moved, and pseudo-labels for the requests that it is then sure of.

    `counts` has the number of examples of each skill: the more it has, the less it moves.
    """
    start, traffic = ranker.vectors.main, _Traffic(ranker, requests)
    overall_rate, skill_rates, may_label = _learning_rates(traffic)
    if not overall_rate:
        return ranker, []
    first = ranker.rescaled(traffic.cosines(start))
    relevance = _ramp(first, SelfTraining.relevance)

    def rescored(vectors: Floats, step: float) -> Floats:
        changed: Floats = traffic.scores + step * (ranker.rescaled(traffic.cosines(vectors)) - first)
        return changed

    vectors, bias = start, np.zeros(len(start), np.float32)
    for _ in range(SelfTraining.rounds):
        assignment = _softmax(rescored(vectors, SelfTraining.step) + bias[traffic.candidates])
        positive, negative = assignment**3 * relevance, (1 - assignment) * relevance
        sizes = traffic.totals(positive)
        negative_weights = SelfTraining.negative_weight * sizes / (traffic.totals(negative) + 1)
        update = traffic.sums(positive - negative * negative_weights[traffic.candidates, 0])
        update = update * SelfTraining.max_weight / np.maximum(sizes, SelfTraining.max_weight)
        target = unit((SelfTraining.prior_weight + counts[:, None]) * start + update)
        vectors = unit(start + skill_rates * (target - start)).astype(np.float32)
        imbalance = np.log((sizes[:, 0] + 1) / (sizes.mean() + 1))
        bias = np.clip(bias - SelfTraining.temperature * imbalance, -SelfTraining.max_bias, SelfTraining.max_bias)

    vectors = unit(start + overall_rate * (vectors - start))
    moved = (overall_rate * skill_rates[:, 0] > 0.5) & (ranker.supervision == Supervision.DESCRIPTION)
    supervision = np.where(moved, Supervision.TRAFFIC, ranker.supervision)
    labelled = _pseudo_labels(requests, traffic.candidates, rescored(vectors, 1)) if may_label else []
    return replace(ranker, vectors=ranker.vectors.with_main(vectors), supervision=supervision), labelled


def _learning_rates(traffic: _Traffic) -> tuple[float, Floats, bool]:
    """How far all centroids may move, how far each may, and whether to pseudo-label. All grow with coverage.

    A skill that the traffic never asks for would drift into a neighbour's requests, or lose its own to that neighbour.
    """
    scores = traffic.scores
    assignment = _softmax(scores)
    plausible = traffic.totals(assignment * _ramp(scores, SelfTraining.plausible))
    clear = traffic.totals(assignment**3 * _ramp(scores, SelfTraining.relevance))
    unrivalled = _softmax(scores, SelfTraining.certain_temperature) > SelfTraining.certain_probability
    certain = traffic.totals(unrivalled * _ramp(scores, SelfTraining.certain)) + 1e-3

    # What counts as enough requests for a skill is a fraction of what a well-served skill has.
    winsorised_mean = np.minimum(plausible, 2 * np.quantile(plausible, 0.9)).mean()
    some = _coverage(plausible, 1 + winsorised_mean / 4, SelfTraining.some_coverage)
    full = _coverage(clear, 0.05 + float(np.quantile(clear, 0.8)) / 8, SelfTraining.full_coverage)
    shrinkage = (1 - full) * np.quantile(certain, 0.75) / 10
    return some, certain / (certain + shrinkage), some * full > SelfTraining.label_coverage


def _coverage(sizes: Floats, enough: float, span: tuple[float, float]) -> float:
    """The share of the skills that have about `enough` requests or more, scaled from 0 to 1 over the span."""
    return float(_ramp(np.mean(sizes / (sizes + enough), axis=0), span)[0])


def _pseudo_labels(requests: Sequence[Query], candidates: Integers, scores: Floats) -> list[Sample]:
    clear = _softmax(scores).max(axis=1) > SelfTraining.label_probability
    by_skill = defaultdict[int, list[Sample]](list)
    for index in np.flatnonzero(clear & (scores.max(axis=1) > SelfTraining.label_score)).tolist():
        skill = int(candidates[index, scores[index].argmax()])
        by_skill[skill].append(Sample(requests[index], (skill,)))
    return [sample for samples in by_skill.values() for sample in samples[: SelfTraining.labels_per_skill]]


def _best(ranker: Ranker, query: Query) -> tuple[Integers, Floats]:
    scores = ranker.score(query).fused
    best = highest(scores, SelfTraining.candidates)
    return best, scores[best]


def _softmax(scores: Floats, temperature: float = SelfTraining.temperature) -> Floats:
    odds = np.exp(np.maximum((scores - scores.max(axis=1, keepdims=True)) / temperature, -20))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


def _ramp(values: Floats, span: tuple[float, float]) -> Floats:
    return np.clip((values - span[0]) / (span[1] - span[0]), 0, 1)
