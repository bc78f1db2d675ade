"""Array types, and the few operations that every scorer needs."""

from collections.abc import Iterable
from math import exp
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


def unit(vectors: Floats) -> Floats:
    """The vectors along the last axis at length one. A zero vector stays zero."""
    scaled: Floats = vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-12)[..., None]
    return scaled


def logistic(coefficients: Iterable[float], features: Iterable[float]) -> float:
    """The probability that a logistic regression gives. Plain Python is faster than numpy on so few numbers."""
    return 1 / (1 + exp(-max(sum(map(mul, coefficients, features)), -30)))


def highest(scores: Floats, count: int) -> Integers:
    """The positions of the `count` highest scores, best first. A tie goes to the earlier position."""
    if len(scores) <= max(count, 512):
        return (-scores).argsort(kind="stable")[:count]
    # The highest of the columns' maxima give a cutoff that at least `count` scores reach, and few more.
    columns = min(len(scores), 16 * count)
    cutoff = np.sort(scores[: len(scores) // columns * columns].reshape(-1, columns).max(axis=0))[-count]
    kept: Integers = np.concatenate([np.flatnonzero(scores > cutoff), np.flatnonzero(scores == cutoff)[:count]])
    return kept.take((-scores[kept]).argsort(kind="stable")[:count])
