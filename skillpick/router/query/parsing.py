"""Query parsing: a request is split into clauses or passages, and each becomes vectors and terms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, unit
from skillpick.index.encoders.base import Encoder, Passage
from skillpick.index.keywords import KeywordIndex
from skillpick.index.pieces import clauses, passages, sentences, size
from skillpick.index.terms import terms
from skillpick.router.parameters import Parsing
from skillpick.router.query.skimming import skimmed


class Query(NamedTuple):
    vectors: Floats
    """(depth, width)"""
    terms: list[str]


class ParsedRequest(NamedTuple):
    text: str
    whole: Query
    long: bool
    parts: list[Query]
    """Its clauses, or the passages of a long request. Each may be an intent of its own."""
    edges: list[Query]
    """The clauses of its first and last lines, where people say what they want done with a pasted text."""

    @property
    def is_document(self) -> bool:
        return size(self.text) > Parsing.pasted_bytes


class Outline(NamedTuple):
    """The passages of a request that the encoder must read."""

    text: str
    body: list[Passage]
    edges: list[Passage]

    @property
    def passages(self) -> list[Passage]:
        return self.body + self.edges


def outline(request: str, keywords: KeywordIndex) -> Outline:
    return Outline(request, _body(request, keywords), _edges(request))


def parsed(pieces: Outline, vectors: Iterator[Floats]) -> ParsedRequest:
    """Takes the vectors of each of its passages."""
    wholes = [_queries(passage, next(vectors)) for passage in pieces.body]
    if len(wholes) == 1:
        whole, *parts = wholes[0]
    else:
        parts = [each for each, *_ in wholes]
        whole = Query(unit(np.sum([each.vectors for each in parts], axis=0)), terms(pieces.text))
    ends = [query for edge in pieces.edges for query in _queries(edge, next(vectors))[-len(edge) :]]
    return ParsedRequest(pieces.text, whole, len(wholes) > 1, parts, ends)


def as_queries(encoder: Encoder, texts: Sequence[str]) -> list[Query]:
    """One query for each text, which is not split. This is for examples and earlier turns."""
    vectors = encoder.read([(text,) for text in texts])
    return [Query(rows[0], terms(text)) for rows, text in zip(vectors, texts, strict=True)]


def _queries(passage: Passage, rows: Floats) -> list[Query]:
    """The whole, then each clause if there are several."""
    words = [terms(clause) for clause in passage]
    if len(words) > 1:
        words.insert(0, [term for clause in words for term in clause])
    return list(map(Query, rows, words))


def _body(request: str, keywords: KeywordIndex) -> list[Passage]:
    if size(request) <= Parsing.long_bytes:
        found = clauses(request)
        return [tuple(found) if len(found) <= Parsing.max_clauses else (request,)]
    distinct = "\n".join(dict.fromkeys(sentences(request)))
    every = list(dict.fromkeys(passages(distinct, Parsing.passage_bytes)))
    return [(passage,) for passage in skimmed(every, keywords)]


def _edges(request: str) -> list[Passage]:
    if size(request) <= Parsing.short_bytes:
        return []
    lines, every = request.strip().splitlines(), sentences(request)
    if len(every) < 3 or (len(lines) == 1 and size(request) <= Parsing.long_bytes):
        return []
    edges = (lines[end] if size(lines[end]) <= Parsing.short_bytes else every[end] for end in (0, -1))
    return [tuple(clauses(edge)) for edge in edges if size(edge) <= Parsing.short_bytes]
