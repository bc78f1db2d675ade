"""Scoring every skill for one query."""

from dataclasses import dataclass

import numpy as np

from skillpick.index.arrays import Floats, Integers, Mask
from skillpick.index.keywords import KeywordIndex
from skillpick.index.vectors import VectorIndex
from skillpick.router.evidence import EXCLUDED, Evidence
from skillpick.router.learner import Learner
from skillpick.router.reading import Query

_KEYWORD_WEIGHT = 0.03
_KEYWORD_CEILING = 0.8
_BODY_WEIGHT = 0.2
REACH, GLANCE = 256, 64
"""How many vectors of a large index are sought: for a ranking, and for its first skill alone."""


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

    def weigh(self, query: Query, among: Mask | None = None, *beside: Floats) -> Evidence:
        return self.revise(self.retrieve(query, among, *beside), query)

    def revise(self, evidence: Evidence, query: Query) -> Evidence:
        return self.learner.revise(evidence, query) if self.learner else evidence

    def retrieve(self, query: Query, among: Mask | None = None, *beside: Floats, reach: int = REACH) -> Evidence:
        """The evidence before the learner has its say.

        `beside` are scores that it will be mixed with. Their best skills are measured, however far from the query.
        """
        # They level off, since a long request shares many words with a long description by chance.
        keywords = _KEYWORD_CEILING * np.tanh(self.keywords.total(query.terms) * (_KEYWORD_WEIGHT / _KEYWORD_CEILING))
        if self.bodies:
            keywords += _BODY_WEIGHT * self.bodies.relative(query.terms)
        similarity = self.similarity(self.vectors.similarities(query.vectors[0], reach, among, keywords, *beside))
        # Scores are fused, not ranks: a rank hides that the runner-up was far behind, and confidence needs that gap.
        scores = similarity + keywords
        if among is not None:
            scores[~among] = EXCLUDED
        return Evidence(scores, similarity, keywords)

    def similarity(self, cosines: Floats) -> Floats:
        """On one scale for every model."""
        return (cosines - self.unrelated) / (1 - self.unrelated)
