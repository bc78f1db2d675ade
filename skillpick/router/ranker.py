"""Scoring every skill for one query."""

from dataclasses import dataclass

import numpy as np

from skillpick.index.arrays import Floats, Integers, Mask, highest
from skillpick.index.keywords import KeywordIndex
from skillpick.index.vectors import VectorIndex
from skillpick.router.evidence import EXCLUDED, Evidence
from skillpick.router.learner import Learner
from skillpick.router.reading import Query

_KEYWORD_WEIGHT = 0.03
_KEYWORD_CEILING, _BODY_CEILING = 0.8, 0.15
_KEYWORD_CANDIDATES = 32


@dataclass(frozen=True)
class Ranker:
    vectors: VectorIndex
    keywords: KeywordIndex
    bodies: KeywordIndex | None
    """Apart from the other keywords, so that a long body cannot drown a description."""
    unrelated: float
    """The model's cosine between unrelated texts: about 0 for MiniLM, 0.75 for E5."""
    follow_ups: Floats
    """The vectors of some typical ones."""
    schooling: Integers
    learner: Learner | None = None

    def weigh(self, query: Query, among: Mask | None = None) -> Evidence:
        evidence = self.retrieve(query, among)
        return self.learner.revise(evidence, query) if self.learner else evidence

    def retrieve(self, query: Query, among: Mask | None = None) -> Evidence:
        """The evidence before the learner has its say."""
        keywords = _levelled(self.keywords.total(query.terms), _KEYWORD_CEILING)
        if self.bodies:
            keywords += _levelled(self.bodies.total(query.terms), _BODY_CEILING)
        also = None
        if not self.vectors.exhaustive:
            also = highest(keywords if among is None else keywords * among, _KEYWORD_CANDIDATES)
        similarity = self.similarity(self.vectors.similarities(query.vectors[0], among, also))
        # Scores are fused, not ranks: a rank hides that the runner-up was far behind, and confidence needs that gap.
        scores = similarity + keywords
        if among is not None:
            scores[~among] = EXCLUDED
        return Evidence(scores, similarity, keywords)

    def similarity(self, cosines: Floats) -> Floats:
        """On one scale for every model."""
        return (cosines - self.unrelated) / (1 - self.unrelated)


def _levelled(bm25: Floats, ceiling: float) -> Floats:
    """On the scale of similarity. It levels off, since a long request shares many words with a long text by chance."""
    levelled: Floats = ceiling * np.tanh(bm25 * (_KEYWORD_WEIGHT / ceiling))
    return levelled
