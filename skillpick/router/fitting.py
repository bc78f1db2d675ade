"""Everything that is computed once for a catalogue, its lessons and a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from skillpick.index.arrays import highest
from skillpick.index.bundles import fingerprint
from skillpick.index.encoders.base import Encoder
from skillpick.router.confidence import RIVALS, Confidence, Outcome, shares, signals
from skillpick.router.conversation import stands_alone
from skillpick.router.indexing import UNRELATED_TEXTS, Indexer
from skillpick.router.learner import OUTSIDE, Row
from skillpick.router.lessons import Labelled, Lessons
from skillpick.router.mentions import Mentions
from skillpick.router.ranker import Ranker
from skillpick.router.ranking import Ranking, rank, read_requests
from skillpick.router.reading import read_whole
from skillpick.router.shelves import Shelf
from skillpick.router.targets import MOST_OFFERED, Record
from skillpick.router.teaching import HeldOut, Teacher

_MOST_TRAFFIC = 30_000


@dataclass(frozen=True)
class Fit:
    ranker: Ranker
    confidence: Confidence
    record: Record


def fit(shelves: Sequence[Shelf], lessons: Lessons, mentions: Mentions, indexer: Indexer, *, tuned: bool) -> Fit:
    ranker, encoder = indexer.ranker(shelves), indexer.encoder
    skills = [skill for shelf in shelves for skill in shelf.skills]
    examples = _rows(lessons.examples, ranker, encoder)
    teacher = Teacher(skills, indexer.described, read_whole(encoder, UNRELATED_TEXTS), examples)
    ranker, held_out = teacher.teach(ranker)
    if tuned:
        confidence = Confidence.shipped().for_tuned_model()
    else:
        taught = len({position for row in examples for position in row.skills}) / len(skills)
        confidence = Confidence.shipped().cross_validated([_held_out(each, ranker) for each in held_out], taught)
    if traffic := sorted(lessons.traffic, key=fingerprint)[:_MOST_TRAFFIC]:
        ranker = teacher.sharpen(ranker, read_whole(encoder, traffic))

    cases = lessons.calibration
    requests = read_requests(encoder, [(case.request, case.history) for case in cases])
    rankings = [rank(ranker, mentions, request, None, MOST_OFFERED) for request in requests]
    outcomes = list(map(outcome, cases, rankings))
    confidence = confidence.calibrated(outcomes)
    record = Record(
        confidence=np.array([np.prod(confidence.chances(ranking.signals)) for ranking in rankings]),
        right=np.array([each.right for each in outcomes], bool),
        needed=np.array([_needed(case, each) for case, each in zip(cases, rankings, strict=True) if case.expected]),
    )
    return Fit(ranker, confidence, record)


def outcome(case: Labelled, ranking: Ranking) -> Outcome:
    return Outcome(ranking.signals, bool(case.expected), ranking.order[0] in case.expected)


@cache
def method() -> str:
    """A fingerprint of the code and coefficients that decide a route, so that an upgrade never meets a stale fit."""
    package = Path(__file__).parent.parent
    files = [file for pattern in ("index/**/*.py", "router/*.py", "router/*.json") for file in package.glob(pattern)]
    return fingerprint(sorted(file.read_text("utf-8") for file in files))


def _rows(examples: Sequence[Labelled], ranker: Ranker, encoder: Encoder) -> list[Row]:
    queries = read_whole(encoder, [example.request for example in examples])
    return [
        Row(query, example.expected or (OUTSIDE,))
        for query, example in zip(queries, examples, strict=True)
        # "Yes, please" is no example of the skill that its conversation was about.
        if not example.history or stands_alone(ranker, query, ranker.retrieve(query).scores) > 0.5
    ]


def _held_out(example: HeldOut, ranker: Ranker) -> Outcome:
    row, evidence = example
    best = highest(evidence.scores, RIVALS)
    said = signals(evidence.scores[best].tolist(), evidence, int(best[0]), row.query, ranker)
    return Outcome(said, bool(row.skills), best[0] in row.skills)


def _needed(case: Labelled, ranking: Ranking) -> float:
    share = dict(zip(ranking.order, shares(ranking.scores), strict=False))
    return (min if case.needs_all else max)(share.get(position, 0.0) for position in case.expected)
