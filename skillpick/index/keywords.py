"""Keyword search: one inverted index, weighted as BM25 or as TF-IDF."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import log1p, sqrt
from typing import NamedTuple, Self

import numpy as np

from skillpick.index.arrays import Bytes, Floats, Integers
from skillpick.index.language import ENGLISH_SMALL_WORDS
from skillpick.index.terms import terms

SMALL_TERMS = frozenset(terms(" ".join(ENGLISH_SMALL_WORDS)))
_K1, _B = 1.5, 0.75


class _Counts(NamedTuple):
    """How often each term is in each document, sorted by term."""

    vocabulary: list[str]
    term: Integers
    document: Integers
    times: Floats
    size: int

    @classmethod
    def of(cls, documents: Iterable[Iterable[str]]) -> Self:
        ids: dict[str, int] = {}
        found, times, distinct = array("i"), array("i"), []
        for document in map(Counter, documents):
            found.extend([ids.setdefault(term, len(ids)) for term in document])
            times.extend(document.values())
            distinct.append(len(document))
        order = np.argsort(found, kind="stable")
        owners = np.arange(len(distinct)).repeat(distinct)
        return cls(list(ids), np.array(found)[order], owners[order], np.array(times, float)[order], len(distinct))


@dataclass(frozen=True)
class KeywordIndex:
    vocabulary: Bytes
    starts: Integers
    documents: Integers
    weights: Floats
    rarity: Floats
    size: int

    @classmethod
    def bm25(cls, documents: Iterable[Iterable[str]]) -> Self:
        """An index to read with `total`. Small words are left out."""
        counts = _Counts.of((term for term in document if term not in SMALL_TERMS) for document in documents)
        lengths = np.bincount(counts.document, counts.times)[counts.document]
        usual_length = counts.times.sum() / max(1, len(np.unique(counts.document)))
        spread = np.bincount(counts.term)
        rarity = np.log1p((counts.size - spread + 0.5) / (spread + 0.5))
        saturated = counts.times / (counts.times + _K1 * (1 - _B + _B * lengths / usual_length))
        return cls._of(counts, rarity[counts.term] * saturated, rarity)

    @classmethod
    def tf_idf(cls, documents: Iterable[Iterable[str]]) -> Self:
        """An index to read with `cosine`."""
        counts = _Counts.of(documents)
        rarity = 1 + np.log((1 + counts.size) / (1 + np.bincount(counts.term)))
        weights = rarity[counts.term]
        weights /= np.sqrt(np.bincount(counts.document, weights**2))[counts.document]
        return cls._of(counts, weights * rarity[counts.term], rarity)

    def total(self, query: Collection[str]) -> Floats:
        """For each document, the sum of its weights for the terms of the query."""
        return self._sum(self._find(query))

    def relative(self, query: Collection[str]) -> Floats:
        """`total` on one scale for long and short queries, in large and small indexes: a unique term scores up to 1."""
        length = len(set(query) - SMALL_TERMS) or 1
        return self.total(query) / (sqrt(length) * log1p(self.size / 1.5))

    def cosine(self, query: Collection[str]) -> Floats:
        found = self._find(query)
        return self._sum(found) / (sum(rarity * rarity for _, rarity in found) ** 0.5 or 1)

    def _find(self, query: Collection[str]) -> list[tuple[slice, float]]:
        return list(filter(None, map(self._postings.get, dict.fromkeys(query))))

    def _sum(self, found: list[tuple[slice, float]]) -> Floats:
        if not found:
            return np.zeros(self.size, np.float32)
        documents = np.concatenate([self.documents[span] for span, _ in found])
        weights = np.concatenate([self.weights[span] for span, _ in found])
        return np.bincount(documents, weights, self.size).astype(np.float32)

    @cached_property
    def _postings(self) -> dict[str, tuple[slice, float]]:
        starts = self.starts.tolist()
        entries = zip(map(slice, starts, starts[1:]), self.rarity.tolist(), strict=True)
        return dict(zip(self.vocabulary.tobytes().decode().split("\n"), entries, strict=False))

    @classmethod
    def _of(cls, counts: _Counts, weights: Floats, rarity: Floats) -> Self:
        vocabulary = np.frombuffer("\n".join(counts.vocabulary).encode(), np.uint8)
        starts = np.searchsorted(counts.term, np.arange(len(counts.vocabulary) + 1))
        return cls(vocabulary, starts, counts.document, weights, rarity, counts.size)
