"""Putting the skills in order, from the scores of a request, its parts, its history and the names in it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask, highest
from skillpick.router.parameters import Calibration, Hybrid, Intents, Understanding
from skillpick.router.query.parsing import ParsedRequest, Query
from skillpick.router.query.understanding import Understood
from skillpick.router.retrieve.follow_ups import History, context_of, in_context
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.restraint import Restraint
from skillpick.router.retrieve.scores import EXCLUDED, Scores


class Ranking(NamedTuple):
    order: list[int]
    scores: list[float]
    """The highest scores, falling. A skill that was promoted in `order` takes the score of its new rank."""
    query: Query
    all_scores: Scores
    intents: int = 1
    """How many of the first skills each answer a part of the request."""
    named: bool = False
    """Whether the request calls the first skill by name."""
    ceiling_of: Callable[[int], float] = lambda _: 1.0
    """The most confidence that a skill may have. Below 1, the request may not want it run."""
    clear: bool = True
    """Whether what the request asks for, apart from what it mentions, fits any skill."""

    @property
    def ceiling(self) -> float:
        """That of whichever skill is first now."""
        return min(self.ceiling_of(self.order[0]), 1.0 if self.clear else Understanding.doubted)


def rank(
    ranker: Ranker, restraint: Restraint, understood: Understood, history: History, among: Mask | None, count: int
) -> Ranking:
    """The best `count` skills: the best for the whole, then any other that a part of it asks for, then the rest."""
    wish = restraint.wish(understood, among)
    request = wish.request
    if context := context_of(ranker, request.whole, history, among):
        own, asked_for = _score(ranker, request, among, *context.scores[:, 0])
        scores = in_context(ranker, request.whole, own, context)
    else:
        own, asked_for = _score(ranker, request, among)
        scores = own
    fused = restraint.lowered(scores.fused, understood, wish)
    if named := _best_first(restraint.mentions.find(understood.calling), fused):
        fused = fused.copy()
        fused[named[0]] += fused.max() - fused[named[0]].max() + Intents.mention_margin

    best = highest(fused, max(count, Calibration.depth))
    order = best.tolist()
    promoted = [order[0], *(namesakes[0] for namesakes in named)]
    if scores.from_history:
        # Whatever the history says, the model must be offered the skill for a new subject.
        promoted += _best_of_each([own.fused])
    promoted += asked_for
    if len(promoted) > 1:
        promoted = list(dict.fromkeys(promoted))[: Intents.most]
        order = list(dict.fromkeys(promoted + order))[: len(order)]
    if among is not None:
        order = [position for position in order if among[position]]
    highest_scores, ceiling_of = fused[best].tolist()[: len(order)], partial(restraint.ceiling, understood, wish)
    return Ranking(order, highest_scores, request.whole, scores, len(promoted), bool(named), ceiling_of, wish.clear)


def _score(ranker: Ranker, request: ParsedRequest, among: Mask | None, *hints: Floats) -> tuple[Scores, list[int]]:
    """The scores of a request without its history, and the best skill of each part that asks for something.

    For a long or pasted text, a skill's score is mostly that of its best passage (MaxP).
    """
    if not request.long and not (request.edges and request.is_document):
        asked_for = _clause_intents(ranker, request.edges, among) + _clause_intents(ranker, request.parts, among)
        return ranker.score(request.whole, among, *hints), asked_for

    max_fused, max_dense = np.full((2, ranker.vectors.size), EXCLUDED, np.float32)

    def pooled(part: Query, bonus: float) -> Floats:
        retrieved = ranker.retrieve(part, among, *hints)
        reranked = ranker.rerank(retrieved, part)
        np.maximum(max_fused, reranked.fused + bonus, out=max_fused)
        np.maximum(max_dense, reranked.dense, out=max_dense)
        return retrieved.fused

    asked_for = _best_of_each(pooled(edge, Intents.edge_bonus) for edge in request.edges)
    if request.long:
        asked_for += _best_of_each(pooled(passage, 0) for passage in request.parts)
    else:
        asked_for += _clause_intents(ranker, request.parts, among)
    whole = ranker.score(request.whole, among, max_fused, *hints)
    best = max_fused if request.long else np.maximum(max_fused, whole.fused)
    fused = np.where(
        whole.fused == EXCLUDED, EXCLUDED, whole.fused + Intents.best_passage_weight * (best - whole.fused)
    )
    return whole._replace(fused=fused, dense=np.maximum(max_dense, whole.dense)), asked_for


def _clause_intents(ranker: Ranker, clauses: Sequence[Query], among: Mask | None) -> list[int]:
    if not clauses:
        return []
    return _best_of_each(ranker.retrieve(clause, among, k=Hybrid.clause_candidates).fused for clause in clauses)


def _best_of_each(parts: Iterable[Floats]) -> list[int]:
    """The best skill of each part that asks for something, the clearest first."""
    best = sorted((-float(scores.max()), int(scores.argmax())) for scores in parts)
    return [position for score, position in best if -score > Intents.min_score]


def _best_first(groups: list[list[int]], scores: Floats) -> list[list[int]]:
    """The groups without excluded skills, sorted by falling score both within and among them."""
    kept = (sorted((at for at in group if scores[at] != EXCLUDED), key=lambda at: -scores[at]) for group in groups)
    return sorted(filter(None, kept), key=lambda group: -scores[group[0]])
