"""From a request to its skills in order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask, highest
from skillpick.index.encoders.base import Encoder
from skillpick.router.confidence import RIVALS, Signals, signals
from skillpick.router.conversation import Turn, recent_turns, with_history
from skillpick.router.evidence import EXCLUDED, Evidence
from skillpick.router.mentions import Mentions
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query, Reading, read, read_whole
from skillpick.skills.case import Message

_BEST_PASSAGE_WEIGHT = 0.7
_AN_ASK_FROM = 0.3
_MENTION_LEAD = 0.15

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
    own = _weigh(ranker, reading, among)
    evidence = with_history(ranker, reading.whole, own, turns, among) if turns else own
    scores = evidence.scores
    if named := mentions.find(reading.text, scores):
        scores = scores.copy()
        scores[named[0]] += scores.max() - scores[named[0]].max() + _MENTION_LEAD

    best = highest(scores, max(count, RIVALS))
    order, falling = best.tolist(), scores[best].tolist()
    said = signals(falling, evidence, order[0], reading.whole, ranker, named=bool(named))

    parts = [ranker.retrieve(part, among).scores for part in reading.clauses or reading.passages]
    if evidence.from_history:
        # Whatever the history says, a new subject must be within the model's reach.
        parts.append(own.scores)
    leaders = order[:1]
    if parts or named:
        leaders = list(dict.fromkeys([order[0], *(namesakes[0] for namesakes in named), *_leaders(parts)]))
        order = list(dict.fromkeys(leaders + order))[: len(order)]
    if among is not None:
        order = [position for position in order if among[position]]
    return Ranking(order, falling[: len(order)], said, len(leaders))


def _weigh(ranker: Ranker, reading: Reading, among: Mask | None) -> Evidence:
    whole = ranker.weigh(reading.whole, among)
    if not reading.passages:
        return whole
    scores, similarity = np.full_like(whole.scores, EXCLUDED), whole.similarity
    for passage in reading.passages:
        evidence = ranker.weigh(passage, among)
        scores, similarity = np.maximum(scores, evidence.scores), np.maximum(similarity, evidence.similarity)
    return whole._replace(scores=whole.scores + _BEST_PASSAGE_WEIGHT * (scores - whole.scores), similarity=similarity)


def _leaders(parts: list[Floats]) -> list[int]:
    """The best skill of each part that asks for something, the clearest first."""
    best = sorted((-float(scores.max()), int(scores.argmax())) for scores in parts)
    return [position for score, position in best if -score > _AN_ASK_FROM]
