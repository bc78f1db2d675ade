"""A request as vectors and terms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, unit
from skillpick.index.encoders.base import Encoder, Passage
from skillpick.index.pieces import clauses, passages, sentences, size
from skillpick.index.terms import terms

_LONG_REQUEST_BYTES = 1000
_PASSAGE_BYTES = 400
_MOST_CLAUSES = 32


class Query(NamedTuple):
    vectors: Floats
    """(depth, width)"""
    terms: list[str]


class Reading(NamedTuple):
    text: str
    whole: Query
    passages: list[Query]
    """Of a long request."""
    clauses: list[Query]
    """Each may be an ask of its own."""


def read(encoder: Encoder, requests: Sequence[str]) -> Iterator[Reading]:
    outlines = [_outline(request) for request in requests]
    vectors = encoder.read([passage for outline in outlines for passage in outline])
    for request, outline in zip(requests, outlines, strict=True):
        wholes, parts = [], []
        for passage in outline:
            rows, words = next(vectors), [terms(clause) for clause in passage]
            if len(passage) > 1:
                parts += list(map(Query, rows[1:], words))
                words = [[term for clause in words for term in clause]]
            wholes.append(Query(rows[0], words[0]))
        if len(wholes) == 1:
            yield Reading(request, wholes[0], [], parts if len(parts) <= _MOST_CLAUSES else [])
        else:
            whole = Query(unit(np.sum([each.vectors for each in wholes], axis=0)), terms(request))
            yield Reading(request, whole, wholes, [])


def read_whole(encoder: Encoder, texts: Sequence[str]) -> list[Query]:
    """For texts that are not taken apart, such as examples and earlier turns."""
    vectors = encoder.read([(text,) for text in texts])
    return [Query(rows[0], terms(text)) for rows, text in zip(vectors, texts, strict=True)]


def _outline(request: str) -> list[Passage]:
    if size(request) <= _LONG_REQUEST_BYTES:
        return [tuple(clauses(request))]
    # People paste a log or a document, and put what they want before or after it.
    first, *rest = dict.fromkeys(sentences(request))
    parts = [first, "\n".join(rest[:-1]), *rest[-1:]]
    return [(passage,) for part in parts for passage in passages(part, _PASSAGE_BYTES)]
