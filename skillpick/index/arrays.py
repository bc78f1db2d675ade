"""Array types, and the two operations that every scorer needs."""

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


def highest(scores: Floats, count: int) -> Integers:
    """The positions of the `count` highest scores, best first. A tie goes to the earlier position."""
    if len(scores) <= max(count, 512):
        return (-scores).argsort(kind="stable")[:count]
    # The highest of the columns' peaks are a bar that at least as many scores reach, and few more.
    columns = min(len(scores), 16 * count)
    bar = np.sort(scores[: len(scores) // columns * columns].reshape(-1, columns).max(axis=0))[-count]
    contenders: Integers = np.concatenate([np.flatnonzero(scores > bar), np.flatnonzero(scores == bar)[:count]])
    return contenders.take((-scores[contenders]).argsort(kind="stable")[:count])
