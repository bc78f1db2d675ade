"""A request as vectors and terms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, unit
from skillpick.index.encoders.base import Encoder, Passage
from skillpick.index.pieces import clauses, passages, sentences, size
from skillpick.index.terms import terms

_SHORT_BYTES, _LONG_BYTES = 300, 1000
_PASSAGE_BYTES = 400
_MOST_CLAUSES = 32


class Query(NamedTuple):
    vectors: Floats
    """(depth, width)"""
    terms: list[str]


class Reading(NamedTuple):
    text: str
    whole: Query
    long: bool
    parts: list[Query]
    """Its clauses, or the passages of a long request. Each may be an ask of its own."""
    edges: list[Query]
    """The clauses of its opening and close: people paste a text, and put what they want before or after it."""


def read(encoder: Encoder, requests: Sequence[str]) -> Iterator[Reading]:
    outlines = [(_body(request), _edges(request)) for request in requests]
    vectors = encoder.read([passage for body, edges in outlines for passage in body + edges])
    for request, (body, edges) in zip(requests, outlines, strict=True):
        wholes = [_queries(passage, next(vectors)) for passage in body]
        if len(wholes) == 1:
            whole, *parts = wholes[0]
        else:
            parts = [each for each, *_ in wholes]
            whole = Query(unit(np.sum([each.vectors for each in parts], axis=0)), terms(request))
        ends = [query for edge in edges for query in _queries(edge, next(vectors))[-len(edge) :]]
        yield Reading(request, whole, len(wholes) > 1, parts, ends)


def read_whole(encoder: Encoder, texts: Sequence[str]) -> list[Query]:
    """For texts that are not taken apart, such as examples and earlier turns."""
    vectors = encoder.read([(text,) for text in texts])
    return [Query(rows[0], terms(text)) for rows, text in zip(vectors, texts, strict=True)]


def _queries(passage: Passage, rows: Floats) -> list[Query]:
    """The whole, then each clause if there are several."""
    words = [terms(clause) for clause in passage]
    if len(words) > 1:
        words.insert(0, [term for clause in words for term in clause])
    return list(map(Query, rows, words))


def _body(request: str) -> list[Passage]:
    if size(request) <= _LONG_BYTES:
        found = clauses(request)
        return [tuple(found) if len(found) <= _MOST_CLAUSES else (request,)]
    distinct = "\n".join(dict.fromkeys(sentences(request)))
    return [(passage,) for passage in dict.fromkeys(passages(distinct, _PASSAGE_BYTES))]


def _edges(request: str) -> list[Passage]:
    if size(request) <= _SHORT_BYTES:
        return []
    lines, every = request.strip().splitlines(), sentences(request)
    if len(every) < 3 or (len(lines) == 1 and size(request) <= _LONG_BYTES):
        return []
    edges = (lines[end] if size(lines[end]) <= _SHORT_BYTES else every[end] for end in (0, -1))
    return [tuple(clauses(edge)) for edge in edges if size(edge) <= _SHORT_BYTES]
