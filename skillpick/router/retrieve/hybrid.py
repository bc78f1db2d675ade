"""Hybrid retrieval: dense similarity plus BM25, reranked by a regression if there are examples."""

from dataclasses import dataclass

import numpy as np

from skillpick.index.arrays import Floats, Integers, Mask
from skillpick.index.keywords import KeywordIndex
from skillpick.index.vectors import VectorIndex
from skillpick.router.learn.kernel_ridge import KernelRidge
from skillpick.router.parameters import Hybrid
from skillpick.router.query.parsing import Query
from skillpick.router.retrieve.cues import Cues
from skillpick.router.retrieve.scores import EXCLUDED, Scores


@dataclass(frozen=True)
class Ranker:
    vectors: VectorIndex
    keywords: KeywordIndex
    bodies: KeywordIndex | None
    baseline: float
    """The model's mean cosine between unrelated texts: about 0 for MiniLM, 0.75 for E5."""
    cues: Cues
    supervision: Integers
    reranker: KernelRidge | None = None

    def score(self, query: Query, among: Mask | None = None, *hints: Floats) -> Scores:
        return self.rerank(self.retrieve(query, among, *hints), query)

    def rerank(self, scores: Scores, query: Query) -> Scores:
        return self.reranker.rerank(scores, query) if self.reranker else scores

    def retrieve(self, query: Query, among: Mask | None = None, *hints: Floats, k: int = Hybrid.candidates) -> Scores:
        """The first-stage scores, of which approximate search measures the nearest `k` vectors.

        `hints` are scores that the result will be mixed with. Their best skills are measured too, however far away.
        """
        lexical = self.lexical(query.terms)
        dense = self.rescaled(self.vectors.similarities(query.vectors[0], k, among, lexical, *hints))
        # Scores are fused, not ranks: a rank hides that the runner-up was far behind, and confidence needs that gap.
        fused = dense + lexical
        if among is not None:
            fused[~among] = EXCLUDED
        return Scores(fused, dense, lexical)

    def lexical(self, terms: list[str]) -> Floats:
        """The keyword scores, on the scale of cosines."""
        bm25 = self.keywords.total(terms)
        lexical: Floats = Hybrid.bm25_ceiling * np.tanh(bm25 * (Hybrid.bm25_weight / Hybrid.bm25_ceiling))
        if self.bodies:
            lexical += Hybrid.body_weight * self.bodies.relative(terms)
        return lexical

    def rescaled(self, cosines: Floats) -> Floats:
        """The cosines with the baseline moved to 0, so that one set of parameters suits every model."""
        return (cosines - self.baseline) / (1 - self.baseline)
