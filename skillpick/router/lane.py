"""One model's view of the catalogue: its encoder, and everything that was fitted with it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from skillpick.index.arrays import Mask, highest
from skillpick.index.bundles import cached, fingerprint
from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.bridge import Bridge
from skillpick.index.encoders.cached import CachedEncoder
from skillpick.router import traffic
from skillpick.router.confidence import Confidence, Outcome, shares, signals
from skillpick.router.conversation import recent_turns
from skillpick.router.indexing import index_skills
from skillpick.router.lessons import Labelled, Lessons
from skillpick.router.mentions import Mentions
from skillpick.router.ranker import Ranker
from skillpick.router.ranking import Ranking, Request, rank
from skillpick.router.reading import Query, read, read_whole
from skillpick.router.targets import MOST_OFFERED, Record
from skillpick.router.teaching import HeldOut, teach
from skillpick.skills.case import Message
from skillpick.skills.catalogue import Catalogue

_REMEMBERED_TURNS = 1024


@dataclass(frozen=True)
class Fit:
    ranker: Ranker
    confidence: Confidence
    record: Record


class Lane:
    def __init__(
        self,
        catalogue: Catalogue,
        lessons: Lessons,
        mentions: Mentions,
        encoder: Encoder,
        content: str,
        bridge: Callable[[], Bridge] | None = None,
    ) -> None:
        """`content` is a fingerprint of the catalogue and the lessons."""
        self.encoder = encoder
        self._caching = CachedEncoder(encoder)
        self._mentions = mentions
        # A conversation sends the same turns again with every request.
        self._turn = lru_cache(_REMEMBERED_TURNS)(lambda text: read_whole(encoder, [text])[0])
        key = fingerprint(content, encoder.fingerprint, bridge is None, method())
        self.fit = cached(Fit, key, lambda: self._fitted(catalogue, lessons, bridge))

    def rank(self, request: str, history: Sequence[Message], among: Mask | None, count: int) -> Ranking:
        turns = ((turn, self._turn(turn.text)) for turn in recent_turns(history)) if history else ()
        (reading,) = read(self.encoder, [request])
        return rank(self.fit.ranker, self._mentions, Request(reading, turns, among), count)

    def rank_many(
        self, requests: Sequence[tuple[str, Sequence[Message]]], among: Mask | None, count: int, *, cache: bool
    ) -> Iterator[Ranking]:
        for request in _read_many(self._caching if cache else self.encoder, requests, among):
            yield rank(self.fit.ranker, self._mentions, request, count)

    def _fitted(self, catalogue: Catalogue, lessons: Lessons, bridge: Callable[[], Bridge] | None) -> Fit:
        ranker, described = index_skills(catalogue, self._caching, bridge)
        ranker, counts, held_out = teach(ranker, described, lessons.examples, self._caching)
        confidence = Confidence.shipped().cross_validated([_outcome(each, ranker) for each in held_out])
        if lessons.traffic:
            sample = sorted(lessons.traffic, key=fingerprint)[: traffic.MOST_REQUESTS]
            ranker = traffic.sharpened(ranker, read_whole(self._caching, sample), counts)

        cases = lessons.calibration
        requests = _read_many(self._caching, [(case.request, case.history) for case in cases], None)
        rankings = [rank(ranker, self._mentions, request, MOST_OFFERED) for request in requests]
        outcomes = list(map(outcome, cases, rankings))
        confidence = confidence.calibrated(outcomes)
        record = Record(
            confidence=np.array([np.prod(ranking_chances(confidence, ranking)) for ranking in rankings]),
            right=np.array([each.right for each in outcomes], bool),
            needed=np.array([_needed(case, each) for case, each in zip(cases, rankings, strict=True) if case.expected]),
        )
        return Fit(ranker, confidence, record)


def ranking_chances(confidence: Confidence, ranking: Ranking) -> tuple[float, float]:
    in_scope, right = confidence.chances(ranking.signals)
    return max(in_scope, 0.99) if ranking.named else in_scope, right


def outcome(case: Labelled, ranking: Ranking) -> Outcome:
    return Outcome(ranking.signals, bool(case.expected), ranking.order[0] in case.expected)


@cache
def method() -> str:
    """A fingerprint of the code and coefficients that decide a route, so that an upgrade never meets a stale fit."""
    package = Path(__file__).parent.parent
    files = [file for pattern in ("index/**/*.py", "router/*.py", "router/*.json") for file in package.glob(pattern)]
    return fingerprint(sorted(file.read_text("utf-8") for file in files))


def _read_many(
    encoder: Encoder, requests: Sequence[tuple[str, Sequence[Message]]], among: Mask | None
) -> Iterator[Request]:
    turns = [recent_turns(history) for _, history in requests]
    texts = list({turn.text: None for each in turns for turn in each})
    queries: dict[str, Query] = dict(zip(texts, read_whole(encoder, texts), strict=True))
    for reading, each in zip(read(encoder, [request for request, _ in requests]), turns, strict=True):
        yield Request(reading, [(turn, queries[turn.text]) for turn in each], among)


def _outcome(example: HeldOut, ranker: Ranker) -> Outcome:
    query, expected, evidence = example
    best = highest(evidence.scores, 20)
    said = signals(evidence.scores[best], evidence, int(best[0]), query, 0, ranker)
    return Outcome(said, bool(expected), best[0] in expected)


def _needed(case: Labelled, ranking: Ranking) -> float:
    share = dict(zip(ranking.order, shares(ranking.scores), strict=False))
    return (min if case.needs_all else max)(share.get(position, 0.0) for position in case.expected)
