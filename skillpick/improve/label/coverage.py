"""Ordering requests so that the first few stand for the most of the others."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.index.encoders import load_encoder
from skillpick.index.encoders.cached import CachedEncoder
from skillpick.router.models import Models
from skillpick.router.query.language import is_english


class Likeness(NamedTuple):
    pairs: Floats
    """The cosine of each request to each."""
    covered: Floats
    """Of each request to the nearest one that has a label, or 0."""


def likeness(models: Models, requests: Sequence[str], labelled: Sequence[str]) -> Likeness:
    """Requests that different models read are not alike at all."""
    texts = [*requests, *labelled]
    readers = [models.for_language(english=is_english(text)) for text in texts]
    pairs, covered = np.zeros((len(requests), len(requests)), np.float32), np.zeros(len(requests), np.float32)
    for model in dict.fromkeys(readers[: len(requests)]):
        its = [index for index, each in enumerate(readers) if each == model]
        vectors = CachedEncoder(load_encoder(model)).encode([texts[index] for index in its])[:, 0]
        rows = [index for index in its if index < len(requests)]
        waiting, known = vectors[: len(rows)], vectors[len(rows) :]
        pairs[np.ix_(rows, rows)] = waiting @ waiting.T
        covered[rows] = (waiting @ known.T).max(axis=1, initial=0)
    return Likeness(pairs, covered)


def covering_order(alike: Likeness, weights: Floats) -> Iterator[int]:
    """Next is always the request whose label brings the others closest to one (greedy facility location)."""
    covered = alike.covered

    def gain(index: int) -> float:
        return float(np.maximum(alike.pairs[index] - covered, 0) @ weights)

    heap = sorted((-gain(index), index) for index in range(len(weights)))
    while heap:
        # Gains only shrink, so one that is still the best after a fresh look needs no look at the others.
        _, index = heapq.heappop(heap)
        if heap and (fresh := (-gain(index), index)) > heap[0]:
            heapq.heappush(heap, fresh)
        else:
            covered = np.maximum(covered, alike.pairs[index])
            yield index
