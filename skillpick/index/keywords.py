"""Keyword search: one inverted index, weighted as BM25 or as TF-IDF."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import log1p, sqrt
from sys import intern
from typing import Self

import numpy as np

from skillpick.index.arrays import Bytes, Floats, Integers
from skillpick.index.terms import STOP_WORDS, terms

STOP_TERMS = frozenset(terms(" ".join(STOP_WORDS)))
_K1, _B = 1.5, 0.75  # BM25's usual values.


def without_stop_words(found: Iterable[str]) -> list[str]:
    return [term for term in found if term not in STOP_TERMS]


@dataclass(frozen=True)
class Counts:
    """How often each term is in each document."""

    vocabulary: Bytes
    terms: Integers
    """Positions in the vocabulary, document after document."""
    times: Integers
    distinct: Integers
    """How many of `terms` each document has."""

    @classmethod
    def of(cls, documents: Iterable[Iterable[str]]) -> Self:
        ids: dict[str, int] = {}
        found, times, distinct = array("i"), array("i"), array("i")
        for document in map(Counter, documents):
            found.extend([ids.setdefault(term, len(ids)) for term in document])
            times.extend(document.values())
            distinct.append(len(document))
        return cls(_packed(ids), np.array(found), np.array(times), np.array(distinct))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        ids = defaultdict[str, int](count().__next__)
        found = [np.fromiter(map(ids.__getitem__, part.words), np.int32)[part.terms] for part in parts]
        times, distinct = [part.times for part in parts], [part.distinct for part in parts]
        return cls(_packed(ids), np.concatenate(found), np.concatenate(times), np.concatenate(distinct))

    @cached_property
    def words(self) -> list[str]:
        return list(map(intern, _unpacked(self.vocabulary)))

    @cached_property
    def documents(self) -> Integers:
        """The document of each of `terms`."""
        return np.arange(len(self.distinct)).repeat(self.distinct)


@dataclass(frozen=True)
class KeywordIndex:
    vocabulary: Bytes
    starts: Integers
    documents: Integers
    weights: Floats
    idf: Floats
    size: int

    @classmethod
    def bm25(cls, counts: Counts) -> Self:
        """An index to read with `total`."""
        lengths = np.bincount(counts.documents, counts.times)[counts.documents]
        mean_length = counts.times.sum() / max(1, np.count_nonzero(counts.distinct))
        frequency = np.bincount(counts.terms)
        idf = np.log1p((len(counts.distinct) - frequency + 0.5) / (frequency + 0.5))
        saturated = counts.times / (counts.times + _K1 * (1 - _B + _B * lengths / mean_length))
        return cls._of(counts, idf[counts.terms] * saturated, idf)

    @classmethod
    def tf_idf(cls, counts: Counts) -> Self:
        """An index to read with `cosine`."""
        idf = 1 + np.log((1 + len(counts.distinct)) / (1 + np.bincount(counts.terms)))
        weights = idf[counts.terms]
        weights /= np.sqrt(np.bincount(counts.documents, weights**2))[counts.documents]
        return cls._of(counts, weights * idf[counts.terms], idf)

    def knows(self, word: str) -> bool:
        return all(term in self._postings for term in terms(word))

    def total(self, query: Collection[str]) -> Floats:
        """For each document, the sum of its weights for the terms of the query."""
        return self._sum(self._find(query))

    def relative(self, query: Collection[str]) -> Floats:
        """`total` on one scale for long and short queries, in large and small indexes: a unique term scores up to 1."""
        length = len(set(query) - STOP_TERMS) or 1
        return self.total(query) / (sqrt(length) * log1p(self.size / 1.5))

    def cosine(self, query: Collection[str]) -> Floats:
        found = self._find(query)
        return self._sum(found) / (sum(idf * idf for _, idf in found) ** 0.5 or 1)

    def _find(self, query: Collection[str]) -> list[tuple[slice, float]]:
        (starts, idf), found = self._as_lists, map(self._postings.get, dict.fromkeys(query))
        return [(slice(starts[term], starts[term + 1]), idf[term]) for term in found if term is not None]

    def _sum(self, found: list[tuple[slice, float]]) -> Floats:
        if not found:
            return np.zeros(self.size, np.float32)
        documents = np.concatenate([self.documents[span] for span, _ in found])
        weights = np.concatenate([self.weights[span] for span, _ in found])
        return np.bincount(documents, weights, self.size).astype(np.float32)

    @cached_property
    def _postings(self) -> dict[str, int]:
        """Which list of postings each term has."""
        return dict(zip(_unpacked(self.vocabulary), count()))

    @cached_property
    def _as_lists(self) -> tuple[list[int], list[float]]:
        return self.starts.tolist(), self.idf.tolist()

    @classmethod
    def _of(cls, counts: Counts, weights: Floats, idf: Floats) -> Self:
        # numpy sorts by radix if the integers have 16 bits or fewer.
        by_term = np.argsort(counts.terms.astype(np.min_scalar_type(len(idf))), kind="stable")
        starts = np.searchsorted(counts.terms[by_term], np.arange(len(idf) + 1))
        return cls(counts.vocabulary, starts, counts.documents[by_term], weights[by_term], idf, len(counts.distinct))


def _packed(vocabulary: Iterable[str]) -> Bytes:
    return np.frombuffer("".join(f"{term}\n" for term in vocabulary).encode(), np.uint8)


def _unpacked(vocabulary: Bytes) -> list[str]:
    return vocabulary.tobytes().decode().split("\n")[:-1]
