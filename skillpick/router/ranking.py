"""From a request to its skills in order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask, highest
from skillpick.index.encoders.base import Encoder
from skillpick.index.pieces import size
from skillpick.router.confidence import RIVALS, Signals, signals
from skillpick.router.conversation import Turn, recent_turns, subject_of, with_history
from skillpick.router.evidence import EXCLUDED, Evidence
from skillpick.router.mentions import Mentions
from skillpick.router.ranker import GLANCE, Ranker
from skillpick.router.reading import Query, Reading, read, read_whole
from skillpick.skills.case import Message

_BEST_PASSAGE_WEIGHT = 0.7
_AN_ASK_FROM = 0.3
_MOST_ASKS = 10
_EDGE_LEAD, _MENTION_LEAD = 0.1, 0.15
_PASTED_BYTES = 600

Asked = tuple[str, Sequence[Message]]


class Request(NamedTuple):
    reading: Reading
    turns: Sequence[tuple[Turn, Query]]


class Ranking(NamedTuple):
    order: list[int]
    scores: list[float]
    """For each place in `order`, never rising."""
    signals: Signals
    asks: int
    """How many of the first skills each answer a part of the request."""


def read_requests(encoder: Encoder, asked: Sequence[Asked]) -> Iterator[Request]:
    turns = [recent_turns(history) for _, history in asked]
    texts = list({turn.text: None for each in turns for turn in each})
    queries = dict(zip(texts, read_whole(encoder, texts), strict=True))
    for reading, each in zip(read(encoder, [request for request, _ in asked]), turns, strict=True):
        yield Request(reading, [(turn, queries[turn.text]) for turn in each])


def rank(ranker: Ranker, mentions: Mentions, request: Request, among: Mask | None, count: int) -> Ranking:
    """The best `count` skills: the best for the whole, then any other that a part of it asks for, then the rest."""
    reading, turns = request
    if turns:
        subject = subject_of(ranker, turns, among)
        own, asked_for = _weigh(ranker, reading, among, subject.scores)
        evidence = with_history(ranker, reading.whole, own, subject)
    else:
        own, asked_for = _weigh(ranker, reading, among)
        evidence = own
    scores = evidence.scores
    if named := mentions.find(reading.text, scores):
        scores = scores.copy()
        scores[named[0]] += scores.max() - scores[named[0]].max() + _MENTION_LEAD

    best = highest(scores, max(count, RIVALS))
    order, falling = best.tolist(), scores[best].tolist()
    said = signals(falling, evidence, order[0], reading.whole, ranker, named=bool(named))

    leaders = [order[0], *(namesakes[0] for namesakes in named)]
    if evidence.from_history:
        # Whatever the history says, a new subject must be within the model's reach.
        leaders += _leaders([own.scores])
    leaders += asked_for
    if len(leaders) > 1:
        leaders = list(dict.fromkeys(leaders))[:_MOST_ASKS]
        order = list(dict.fromkeys(leaders + order))[: len(order)]
    if among is not None:
        order = [position for position in order if among[position]]
    return Ranking(order, falling[: len(order)], said, len(leaders))


def _weigh(ranker: Ranker, reading: Reading, among: Mask | None, *beside: Floats) -> tuple[Evidence, list[int]]:
    """The evidence for a request by itself, and the best skill of each part of it that asks for something."""
    if not reading.long and not (reading.edges and size(reading.text) > _PASTED_BYTES):
        leaders = _glance(ranker, reading.edges, among) + _glance(ranker, reading.parts, among)
        return ranker.weigh(reading.whole, among, *beside), leaders

    peaks, similarity = np.full((2, ranker.vectors.size), EXCLUDED, np.float32)

    def weighed(part: Query, lead: float) -> Floats:
        retrieved = ranker.retrieve(part, among, *beside)
        evidence = ranker.revise(retrieved, part)
        np.maximum(peaks, evidence.scores + lead, out=peaks)
        np.maximum(similarity, evidence.similarity, out=similarity)
        return retrieved.scores

    leaders = _leaders(weighed(edge, _EDGE_LEAD) for edge in reading.edges)
    if reading.long:
        leaders += _leaders(weighed(passage, 0) for passage in reading.parts)
    else:
        leaders += _glance(ranker, reading.parts, among)
    whole = ranker.weigh(reading.whole, among, peaks, *beside)
    best = peaks if reading.long else np.maximum(peaks, whole.scores)
    scores = np.where(whole.scores == EXCLUDED, EXCLUDED, whole.scores + _BEST_PASSAGE_WEIGHT * (best - whole.scores))
    return whole._replace(scores=scores, similarity=np.maximum(similarity, whole.similarity)), leaders


def _glance(ranker: Ranker, clauses: Sequence[Query], among: Mask | None) -> list[int]:
    return _leaders(ranker.retrieve(clause, among, reach=GLANCE).scores for clause in clauses) if clauses else []


def _leaders(parts: Iterable[Floats]) -> list[int]:
    """The best skill of each part that asks for something, the clearest first."""
    best = sorted((-float(scores.max()), int(scores.argmax())) for scores in parts)
    return [position for score, position in best if -score > _AN_ASK_FROM]
