"""From a request to its skills in order."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask, highest
from skillpick.router.confidence import Signals, signals
from skillpick.router.conversation import Turn, stands_alone, with_history
from skillpick.router.evidence import EXCLUDED, Evidence
from skillpick.router.mentions import Mentions
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query, Reading

_BEST_PASSAGE_WEIGHT = 0.7
_AN_ASK_FROM = 0.25
_MENTION_LEAD = 0.15


class Ranking(NamedTuple):
    order: list[int]
    scores: list[float]
    """Of the skills in `order`, never rising."""
    signals: Signals
    asks: int
    """How many of the first skills each answer a part of the request."""
    named: bool
    """Whether the request calls the first skill by name."""


class Request(NamedTuple):
    reading: Reading
    turns: Iterable[tuple[Turn, Query]] = ()
    among: Mask | None = None


def rank(ranker: Ranker, mentions: Mentions, request: Request, count: int) -> Ranking:
    reading, turns, among = request
    evidence = _weigh(ranker, reading, among)
    scores, from_history = evidence.scores, 0.0
    if turns:
        weighed = ((turn, query, ranker.weigh(query, among)) for turn, query in turns)
        earlier = ((turn, theirs.scores, stands_alone(theirs, query)) for turn, query, theirs in weighed)
        scores, from_history = with_history(scores, stands_alone(evidence, reading.whole), earlier)
        scores[evidence.scores == EXCLUDED] = EXCLUDED

    named = _named(mentions, reading.text, evidence.scores)
    first = named[0][0] if named else int(scores.argmax())
    if named:
        scores = scores.copy()
        scores[named[0]] += scores.max() - scores[first] + _MENTION_LEAD
    best = highest(scores, max(count, 20))
    said = signals(scores[best], evidence, first, reading.whole, from_history, ranker)

    leaders = [first, *(namesakes[0] for namesakes in named)]
    if from_history:
        # Whatever the history says, a new subject must be within the model's reach.
        leaders += _leaders([evidence.scores])
    if parts := reading.clauses or reading.passages:
        partial = [ranker.retrieve(part, among).scores for part in parts]
        leaders += _leaders(partial)
    leaders = list(dict.fromkeys(leaders))
    order = best.tolist() if len(leaders) == 1 else list(dict.fromkeys(leaders + best.tolist()))
    if among is not None:
        order = [position for position in order if among[position]]
    falling = scores[best].tolist()
    return Ranking(order[:count], (falling + falling[-1:] * len(leaders))[:count], said, len(leaders), bool(named))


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


def _named(mentions: Mentions, request: str, scores: Floats) -> list[list[int]]:
    """For each name, the skills of the caller that go by it. The best fit comes first, in each list and of them."""

    def fit(position: int) -> float:
        return -float(scores[position])

    found = [whole] if (whole := mentions.whole(request)) else mentions.within(request)
    allowed = (sorted((each for each in namesakes if scores[each] != EXCLUDED), key=fit) for namesakes in found)
    return sorted(filter(None, allowed), key=lambda namesakes: fit(namesakes[0]))
