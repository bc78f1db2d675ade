"""Learning from unlabelled requests: each skill's vector moves towards the requests that it attracts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from skillpick.index.arrays import Floats, Integers, highest, unit
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query

MOST_REQUESTS = 30_000
_CANDIDATES = 12
_ROUNDS = 10
_TEMPERATURE = 0.03
_INERTIA = 3.0
_MOST_PULL = 20.0
_FREEDOM = 0.7
"""How far a request follows the moving vectors rather than its first scores."""
_RELATED = (0.2, 0.35)
_CLEARLY_RELATED = (0.35, 0.5)
_COVERAGE = (0.35, 0.6)


def sharpened(ranker: Ranker, traffic: Sequence[Query], examples: Floats) -> Ranker:
    """Soft k-means that starts from the skills' own vectors. `examples` counts them for each skill."""
    start = ranker.vectors.main
    requests = np.array([query.vectors[0] for query in traffic])
    candidates, scores = map(np.array, zip(*(_best(ranker, query) for query in traffic), strict=True))

    def similarities(vectors: Floats) -> Floats:
        return ranker.similarity(np.stack([np.vecdot(vectors[column], requests) for column in candidates.T], axis=1))

    def totals(shares: Floats) -> Floats:
        return np.bincount(candidates.ravel(), shares.ravel(), len(start)).astype(np.float32)

    first = similarities(start)
    trust = _trust(totals(_softmax(scores) * _ramp(scores, _CLEARLY_RELATED)))
    # Off-topic requests must go somewhere in k-means. Here they count for nothing.
    related = _ramp(first, _RELATED)
    vectors = start
    for _ in range(_ROUNDS if trust else 0):
        shares = _softmax(scores + _FREEDOM * (similarities(vectors) - first)) * related
        pull = _sums(shares, candidates, requests, len(start))
        pull *= _MOST_PULL / np.maximum(totals(shares), _MOST_PULL)[:, None]
        vectors = unit((_INERTIA + examples[:, None]) * start + pull).astype(np.float32)
    moved = unit(start + trust * (vectors - start))
    return replace(ranker, vectors=replace(ranker.vectors, main=moved))


def _trust(received: Floats) -> float:
    """Traffic that reaches few skills would hand them their neighbours' requests, so it moves little or nothing."""
    usual = np.minimum(received, 2 * np.quantile(received, 0.9)).mean()
    return float(_ramp(np.mean(received / (received + 1 + usual / 4), keepdims=True), _COVERAGE)[0])


def _best(ranker: Ranker, query: Query) -> tuple[Integers, Floats]:
    scores = ranker.weigh(query).scores
    best = highest(scores, _CANDIDATES)
    return best, scores[best]


def _sums(shares: Floats, candidates: Integers, requests: Floats, skills: int) -> Floats:
    from scipy.sparse import csr_array

    starts = np.arange(0, shares.size + 1, shares.shape[1])
    sums: Floats = csr_array((shares.ravel(), candidates.ravel(), starts), (len(requests), skills)).T @ requests
    return sums


def _softmax(scores: Floats) -> Floats:
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / _TEMPERATURE)
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def _ramp(values: Floats, span: tuple[float, float]) -> Floats:
    return np.clip((values - span[0]) / (span[1] - span[0]), 0, 1)
