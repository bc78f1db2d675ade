"""Adding examples to a ranker, and finding out how it does on examples that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, unit
from skillpick.index.encoders.base import Encoder
from skillpick.router.conversation import stands_alone
from skillpick.router.evidence import Evidence
from skillpick.router.indexing import unrelated
from skillpick.router.learner import OUTSIDE, Row, learn
from skillpick.router.lessons import Labelled
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query, read_whole

_DESCRIPTION_WEIGHT = 2.0
"""In examples."""
_MOST_UNTAUGHT = 500
_MOST_HELD_OUT = 600


class HeldOut(NamedTuple):
    """An example as the ranker would see it, had it been taught all the others."""

    query: Query
    expected: tuple[int, ...]
    evidence: Evidence


class Taught(NamedTuple):
    ranker: Ranker
    counts: Floats
    held_out: list[HeldOut]


def teach(ranker: Ranker, described: Sequence[Query], examples: Sequence[Labelled], encoder: Encoder) -> Taught:
    queries = read_whole(encoder, [example.request for example in examples])
    rows = [
        Row(query, example.expected or (OUTSIDE,))
        for query, example in zip(queries, examples, strict=True)
        # "Yes, please" is no example of the skill that its conversation was about.
        if not example.history or stands_alone(ranker.retrieve(query), query) > 0.5
    ]
    counts, sums = np.zeros(len(described)), _DESCRIPTION_WEIGHT * ranker.vectors.main
    if not rows:
        return Taught(ranker, counts, [])
    for row in rows:
        for position in set(row.labels) - {OUTSIDE}:
            counts[position] += 1
            sums[position] += row.query.vectors[0]

    untaught = np.flatnonzero(counts == 0)
    background = [described[position] for position in untaught[:: 1 + len(untaught) // _MOST_UNTAUGHT]]
    others = [Row(described[position], (position,)) for position in np.flatnonzero(counts).tolist()]
    others += [Row(query, ()) for query in background + unrelated(encoder)]
    sample = np.random.default_rng(0).permutation(len(rows))[:_MOST_HELD_OUT].tolist()
    learner, predictions = learn(rows + others, counts, sample)
    ranker = replace(ranker, vectors=replace(ranker.vectors, main=unit(sums)), learner=learner)

    def held_out(row: Row, predicted: Floats) -> HeldOut:
        own, vector = [label for label in row.labels if label != OUTSIDE], row.query.vectors[0]
        evidence = ranker.retrieve(row.query)
        evidence.similarity[own] = ranker.similarity(unit(sums[own] - vector) @ vector)
        evidence.scores[own] = evidence.similarity[own] + evidence.keywords[own]
        return HeldOut(row.query, tuple(own), learner.blend(evidence, lambda rows: predicted[rows]))

    return Taught(
        ranker, counts, [held_out(rows[index], each) for index, each in zip(sample, predictions, strict=True)]
    )
