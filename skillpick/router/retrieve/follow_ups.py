"""Conversational retrieval: a request's scores are mixed with its history's, as far as it is a follow-up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask, logistic
from skillpick.router.parameters import COEFFICIENTS, FollowUps
from skillpick.router.query.parsing import Query
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.scores import EXCLUDED, Scores

TurnQueries = Sequence[tuple[Query, float]]
"""The earlier turns with their weights, newest first."""


class Context(NamedTuple):
    """What the earlier turns were about."""

    scores: Floats
    """Three rows: the weighted means of their fused, dense and lexical scores."""
    weight: float
    vectors: Floats


def context_of(ranker: Ranker, history: TurnQueries, among: Mask | None) -> Context:
    """Averages the turns' scores. A turn counts as far as it states a subject and no later turn does."""
    scored: list[Scores] = []
    for query, _ in reversed(history):
        scored.insert(0, ranker.score(query, among, *(each.fused for each in scored)))
    mean, total, discount = np.zeros((3, ranker.vectors.size), np.float32), 0.0, 1.0
    for (query, role_weight), scores in zip(history, scored, strict=True):
        weight = role_weight * stands_alone(ranker, query, scores)
        mean += discount * weight * np.array(scores[:3])
        total += discount * weight
        discount *= 1 - FollowUps.decay * weight
    mean /= total
    mean[0] = np.maximum(mean[0], mean[0].max() - FollowUps.max_penalty)
    return Context(mean, total, np.array([query.vectors[0] for query, _ in history]))


def in_context(ranker: Ranker, query: Query, own: Scores, context: Context) -> Scores:
    """A weighted mean of the request's own scores and the context's."""
    continues = _probability("continues", continuation_features(ranker, query, own, context))
    odds = FollowUps.history_weight * continues * context.weight / (context.weight + FollowUps.smoothing)
    fused, dense, lexical = (np.array(own[:3]) + odds * context.scores) / (1 + odds)
    fused[own.fused == EXCLUDED] = EXCLUDED
    return Scores(fused, dense, lexical, own.out_of_scope / (1 + odds), from_history=odds / (1 + odds))


def stands_alone(ranker: Ranker, query: Query, own: Scores) -> float:
    """The probability that the text states its own subject."""
    return _probability("stands_alone", turn_features(ranker, query, own))


def turn_features(ranker: Ranker, query: Query, own: Scores) -> dict[str, float]:
    return {"top_score": own.fused.max(), "like_follow_up": _nearest(ranker, query, ranker.follow_ups), "intercept": 1}


def continuation_features(ranker: Ranker, query: Query, own: Scores, context: Context) -> dict[str, float]:
    return turn_features(ranker, query, own) | {
        "like_history": _nearest(ranker, query, context.vectors),
        "score_of_history_skill": own.fused[context.scores[0].argmax()],
    }


def _nearest(ranker: Ranker, query: Query, vectors: Floats) -> float:
    return float(ranker.rescaled(np.vecdot(vectors, query.vectors[0])).max())


def _probability(regression: str, features: dict[str, float]) -> float:
    coefficients = COEFFICIENTS[regression]
    return logistic(coefficients.values(), map(features.__getitem__, coefficients))
