"""The FAISS index: exact while it is small, and approximate from the size at which that pays."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from skillpick.index.arrays import Bytes, Floats, Integers, Mask, highest

MOST_EXACT = 2000
"""Vectors. Past them, FAISS scans product-quantised codes of 2 bits a dimension, and its finds are rescored exactly."""
_TRAINING_VECTORS, _TRAINING_ROUNDS = 1024, 4
_SEARCHES_ONCE = ContextVar("searches_once", default=False)


@contextmanager
def searching_once() -> Iterator[None]:
    """In here, search is exact and needs no FAISS, whose import takes longer than any one request does."""
    token = _SEARCHES_ONCE.set(True)
    try:
        yield
    finally:
        _SEARCHES_ONCE.reset(token)


@dataclass(frozen=True)
class VectorIndex:
    """Documents with a main vector and any number of further ones. A document scores as its nearest vector."""

    vectors: Floats
    """The main ones in the order of their documents, then the further ones."""
    owners: Integers
    """The document of each vector."""
    size: int
    quantised: Bytes
    """The serialised approximate index. Empty while the search is exact."""

    @classmethod
    def of(cls, vectors: Floats, owners: Integers, *, exact: bool = False) -> Self:
        """An `exact` one is slower to search when it is large, but takes no time to build."""
        approximate = not exact and len(vectors) > MOST_EXACT and vectors.shape[1] % 2 == 0
        quantised = _quantised(vectors) if approximate else np.empty(0, np.uint8)
        return cls(vectors, owners, int(owners.max()) + 1, quantised)

    @property
    def main(self) -> Floats:
        return self.vectors[: self.size]

    def with_main(self, main: Floats) -> Self:
        vectors = np.concatenate([main, self.vectors[self.size :]], dtype=np.float32)
        return self.of(vectors, self.owners, exact=not len(self.quantised))

    def similarities(self, query: Floats, k: int, among: Mask | None, *hints: Floats) -> Floats:
        """The cosine to each document.

        With quantisation, only to those `among` the nearest `k` vectors and to half as many that each of the `hints`
        scores highest. The others then get the lowest of these.
        """
        # One query a call: FAISS then stays on this thread, and rounds alike whatever else is being routed.
        if _SEARCHES_ONCE.get():
            cosines, rows = np.vecdot(self.vectors, query), np.arange(len(self.vectors))
            found: Floats = cosines[: self.size].copy()
        elif len(self.quantised):
            hinted = [highest(each if among is None else np.where(among, each, -np.inf), k // 2) for each in hints]
            rows = np.concatenate([self._nearest(query, k, among), *hinted])
            cosines = np.vecdot(self.vectors.take(rows, axis=0), query)
            found = np.full(self.size, cosines.min())
        else:
            _, cosines, rows = self._faiss.range_search(query[None], -np.inf)
            found = cosines[: self.size].copy()
        np.maximum.at(found, self.owners.take(rows), cosines)
        return found

    def _nearest(self, query: Floats, k: int, among: Mask | None) -> Integers:
        """The rows of the nearest `k` vectors of the documents `among`."""
        if among is None:
            return self._scan(query, k)
        # FAISS cannot filter a scan before 1.16, and macOS 14 has no later wheel. So we fetch more, and filter that.
        allowed = among.take(self.owners)
        count = int(np.count_nonzero(allowed))
        fetched = 2 * k * len(allowed) // max(count, 1)
        while fetched < count:
            rows = self._scan(query, fetched)
            if len(kept := rows[allowed.take(rows)]) >= k:
                return kept[:k]
            fetched *= 4
        # Measuring them all now costs no more than another scan.
        rows = np.flatnonzero(allowed)
        return rows.take(highest(np.vecdot(self.vectors.take(rows, axis=0), query), k))

    def _scan(self, query: Floats, count: int) -> Integers:
        rows: Integers = self._faiss.search(query[None], count)[1]
        return rows[rows >= 0]

    @cached_property
    def _faiss(self) -> Any:
        import faiss

        if len(self.quantised):
            return faiss.deserialize_index(self.quantised)
        index = faiss.IndexFlatIP(self.vectors.shape[1])
        index.add(self.vectors)
        return index


def _quantised(vectors: Floats) -> Bytes:
    """A PQ scan misses less than a graph or inverted lists do, and it is built fast enough to follow each edit."""
    import faiss

    width = vectors.shape[1]
    index = faiss.IndexPQFastScan(width, width // 2, 4, faiss.METRIC_INNER_PRODUCT)
    index.pq.cp.niter = _TRAINING_ROUNDS
    index.train(vectors[:: len(vectors) // _TRAINING_VECTORS])
    index.add(vectors)
    return np.asarray(faiss.serialize_index(index))
