"""Conversational retrieval: a request's scores are mixed with its history's, as far as it is a follow-up.

All recent turns are searched by keywords, which is cheap. Only the few that say most about the subject are embedded.
"""

from collections.abc import Callable, Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask, highest, logistic
from skillpick.index.keywords import without_stop_words
from skillpick.index.pieces import ends
from skillpick.index.terms import terms
from skillpick.router.parameters import COEFFICIENTS, Dialogue, FollowUps, Intents
from skillpick.router.query.history import WeightedTurn
from skillpick.router.query.parsing import Query
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.scores import EXCLUDED, Scores

Features = dict[str, float]

_ACTS = list(dict(Dialogue.follow_ups + Dialogue.other_acts))


class History(NamedTuple):
    turns: Sequence[WeightedTurn]
    """Newest first."""
    embed: Callable[[str], Query]


class SkimmedTurn(NamedTuple):
    excerpt: str
    """The part that is embedded, if the turn is."""
    role_weight: float
    age: int
    """How many turns came after it."""
    terms: list[str]
    keywords: Floats
    top_keywords: float


class Context(NamedTuple):
    """What the earlier turns were about."""

    skimmed: list[SkimmedTurn]
    scores: Floats
    """For each embedded turn, three rows: its fused, dense and lexical scores."""
    features: list[Features]
    """For each embedded turn."""
    vectors: Floats
    """For each embedded turn."""


def skim(ranker: Ranker, turns: Sequence[WeightedTurn], among: Mask | None) -> list[SkimmedTurn]:
    skimmed = []
    for age, (text, role_weight) in enumerate(turns):
        words = without_stop_words(terms(text))
        # A long answer shares words with many skills by chance.
        keywords = ranker.lexical(words) * min(1, FollowUps.full_terms / (len(words) or 1))
        top = float(keywords.max(initial=0, where=True if among is None else among))
        skimmed.append(SkimmedTurn(ends(text, FollowUps.embedded_characters), role_weight, age, words, keywords, top))
    return skimmed


def worth_embedding(skimmed: Sequence[SkimmedTurn]) -> list[SkimmedTurn]:
    """The turns that most likely state the subject: recent ones of the user, with words of the catalogue."""

    def promise(turn: SkimmedTurn) -> float:
        said = turn.top_keywords + FollowUps.any_term * min(len(turn.terms), FollowUps.subject_terms)
        return turn.role_weight * FollowUps.decay**turn.age * said

    return sorted(skimmed, key=promise, reverse=True)[: FollowUps.embedded]


def context_of(ranker: Ranker, request: Query, history: History, among: Mask | None) -> Context | None:
    """None if there is no history, or the request so surely stands alone that it is not worth reading."""
    if not history.turns or stands_alone(ranker, request, ranker.retrieve(request, among)) > FollowUps.surely_alone:
        return None
    return read(ranker, history, among)


def read(ranker: Ranker, history: History, among: Mask | None) -> Context:
    skimmed = skim(ranker, history.turns, among)
    scored: list[Scores] = []
    features, vectors = [], []
    for turn in worth_embedding(skimmed):
        query = history.embed(turn.excerpt)
        scored.append(ranker.score(query, among, *(each.fused for each in scored)))
        later = [each.top_keywords for each in skimmed[: turn.age] if each.role_weight == 1]
        place = {"role": log(turn.role_weight), "age": turn.age / 10, "later_keywords": max(later, default=0)}
        features.append(text_features(ranker, query, scored[-1]) | place)
        vectors.append(query.vectors[0])
    return Context(skimmed, np.array([each[:3] for each in scored]), features, np.array(vectors))


def in_context(ranker: Ranker, request: Query, own: Scores, context: Context) -> Scores:
    """A weighted mean of the request's own scores and the context's, reordered by what only a follow-up shows."""
    odds = np.exp([_weighed("turn", each) for each in context.features])
    earlier = (context.scores * (odds / odds.sum()).astype(np.float32)[:, None, None]).sum(axis=0)
    features = request_features(ranker, request, own, context)
    continues = _probability("continues", features)
    share = continues * _probability("share", features)
    mean, dense, lexical = (1 - share) * np.array(own[:3]) + share * earlier

    bonus = _weighed("action", action_features(ranker, request, context)) * ranker.cues.actions
    for name, values in skill_features(ranker, request, own, context).items():
        bonus += COEFFICIENTS["skill"][name] * values
    fused = mean + continues * bonus
    # Confidence reads the top score, which must stay on the scale that it has without a history.
    fused += mean.max() - fused.max()
    fused[own.fused == EXCLUDED] = EXCLUDED
    # It also takes a follow-up to be in scope, which holds only if the history asks for one of the skills.
    on_topic = min(max(float(earlier[0].max()) / Intents.min_score, 0), 1)
    return Scores(fused, dense, lexical, (1 - share) * own.out_of_scope, from_history=share * on_topic)


def stands_alone(ranker: Ranker, query: Query, retrieved: Scores) -> float:
    """The probability that the text states its own subject."""
    return _probability("stands_alone", text_features(ranker, query, retrieved) | {"intercept": 1})


def text_features(ranker: Ranker, query: Query, scores: Scores) -> Features:
    top = scores.fused.argmax()
    return {
        "top_score": scores.fused.item(top),
        "top_keywords": min(scores.lexical.item(top), FollowUps.max_keywords),
        "like_follow_up": float(ranker.rescaled(np.vecdot(ranker.cues.follow_ups, query.vectors[0]).max())),
        "length": log1p(min(len(query.terms), FollowUps.max_length)) / 5,
    }


def request_features(ranker: Ranker, request: Query, own: Scores, context: Context) -> Features:
    """These decide whether the request continues the subject and, if it does, the history's share of the scores."""
    turns, lead = context.scores[:, 0], float(_leads(own.fused).max())
    few = max(0, log(FollowUps.many_skills / np.count_nonzero(own.fused != EXCLUDED)))
    return {
        **text_features(ranker, request, own),
        **_acts(ranker, "request", request.vectors[0]),
        "score_of_history_skill": float(own.fused[turns.argmax(axis=1)].max()),
        "history_score_of_skill": float(turns[:, own.fused.argmax()].max()),
        "lead": lead,
        "few_skills": few / 5,
        "lead_among_few": few * lead,
        "like_history": float(ranker.rescaled(np.vecdot(context.vectors, request.vectors[0]).max())),
        "was_asked": context.skimmed[0].excerpt.rstrip().endswith(("?", "？")) / 5,
        "history_top_score": float(turns.max()),
        "intercept": 1,
    }


def action_features(ranker: Ranker, request: Query, context: Context) -> Features:
    """These decide between skills of one subject: "what else is there?" looks up, and "yes, that's correct" acts."""
    earlier = _acts(ranker, "history", context.vectors.mean(axis=0))
    return _acts(ranker, "request", request.vectors[0]) | earlier | {"intercept": 1}


def skill_features(ranker: Ranker, request: Query, own: Scores, context: Context) -> dict[str, Floats]:
    """Keywords come from descriptions alone, so an example such as "send it over" cannot raise them."""
    latest = context.skimmed[: FollowUps.naming_turns]
    earlier = [term for turn in latest for term in turn.terms if term not in request.terms]
    named, named_earlier = map(ranker.cues.name_coverage, (request.terms, earlier))
    named *= (own.fused != EXCLUDED) * np.float32(min(1, FollowUps.short_terms / (len(request.terms) or 1)))
    weighted = [turn.role_weight * FollowUps.decay**turn.age * turn.keywords for turn in context.skimmed]
    return {
        "request_keywords": np.minimum(own.lexical, FollowUps.max_keywords),
        "last_turn_keywords": weighted[0],
        "history_keywords": np.sum(weighted, axis=0),
        "name": named,
        # "Book the first one" has half of book_flight, and "I found 3 flights" has the other half.
        "completed_name": 4 * named * named_earlier,
        # The skill that has just served loses its lead when the request names another.
        "lead_of_unnamed": 3 * _leads(context.scores[:, 0].mean(axis=0)) * (named.max() - named),
    }


def _leads(scores: Floats) -> Floats:
    """How far each of the best few skills is ahead of the last of them."""
    last = max(scores.item(highest(scores, FollowUps.neighbours)[-1]), 0)
    leads: Floats = np.maximum(scores - last, 0)
    return leads


def _acts(ranker: Ranker, whose: str, vector: Floats) -> Features:
    likeness = ranker.rescaled(np.vecdot(ranker.cues.acts, vector)).tolist()
    return {f"{whose}_{act}": each for act, each in zip(_ACTS, likeness, strict=True)}


def _weighed(table: str, features: Features) -> float:
    return float(sum(coefficient * features[name] for name, coefficient in COEFFICIENTS[table].items()))


def _probability(table: str, features: Features) -> float:
    return logistic([1], [_weighed(table, features)])
