"""The coefficients of follow-ups. Two regressions tell a new subject, and the rest put the right skill first."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import confidence
import numpy as np
from confidence import SCOPE_PRIOR
from conversations import NEW_SUBJECT, UNRELATED, Group, groups

from skillpick.index.arrays import Floats, highest
from skillpick.router.calibrate.confidence import Confidence, design_matrix, fit_logistic
from skillpick.router.calibrate.confidence import Features as ConfidenceFeatures
from skillpick.router.learn.data import TrainingData
from skillpick.router.parameters import COEFFICIENTS, Calibration
from skillpick.router.pipeline import Pipeline, Pipelines
from skillpick.router.query.history import recent_turns
from skillpick.router.query.language import detect_language
from skillpick.router.query.parsing import as_queries
from skillpick.router.retrieve import follow_ups
from skillpick.router.retrieve.follow_ups import Features, History
from skillpick.router.retrieve.scores import EXCLUDED
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.sources import load_catalogue

CANDIDATES = 24
UNRELATED_WEIGHT = 3
"""To stay on a subject that the user has left is the worse mistake."""
L2 = {"turn": 0.1, "share": 0.5, "continues": 0.1, "action": 100, "skill": 10, "stands_alone": 0.01}


class Observation(NamedTuple):
    """A request and its history. Scores are those of the candidates, of which the first is right."""

    group: str
    tags: tuple[str, ...]
    in_scope: bool
    weight: float
    own: Floats
    turn_scores: Floats
    actions: Floats
    turn: list[Features]
    request: Features
    action: Features
    skill: dict[str, Floats]
    stands_alone: Features


def observe(group: Group) -> Iterator[Observation]:
    catalogue = load_catalogue([group.source])
    pipelines = Pipelines(catalogue, TrainingData.of(catalogue, examples=group.examples), Settings())
    cases = [case for case in group.cases if len(case.history) > 1]
    for language in dict.fromkeys(detect_language(case.request, case.history) for case in cases):
        some = [case for case in cases if detect_language(case.request, case.history) == language]
        yield from observe_with(pipelines.get(language), catalogue, group._replace(cases=some))


def observe_with(pipeline: Pipeline, catalogue: Catalogue, group: Group) -> Iterator[Observation]:
    ranker, histories = pipeline.fit.ranker, [recent_turns(case.history) for case in group.cases]
    turns = (turn for each in histories for turn in follow_ups.worth_embedding(follow_ups.skim(ranker, each, None)))
    texts = list(dict.fromkeys([*(case.request for case in group.cases), *(turn.excerpt for turn in turns)]))
    queries = dict(zip(texts, as_queries(pipeline.cached_encoder, texts), strict=True))
    for case, earlier in zip(group.cases, histories, strict=True):
        request, history = queries[case.request], History(earlier, queries.__getitem__)
        own, context = ranker.score(request), follow_ups.read(ranker, history, None)
        features = follow_ups.skill_features(ranker, request, own, context)
        promise = np.maximum(own.fused, context.scores[:, 0].max(axis=0)) + features["name"] / 4
        promise[[catalogue.position(name) for name in case.expected[:1]]] = np.inf
        best = np.resize(highest(promise, CANDIDATES), CANDIDATES)
        padding = np.where(np.arange(CANDIDATES) < len(promise), 0, EXCLUDED)
        yield Observation(
            group.name,
            case.tags,
            bool(case.expected),
            group.weight * (UNRELATED_WEIGHT if UNRELATED in case.tags else 1),
            own.fused[best] + padding,
            context.scores[:, 0, best] + padding,
            ranker.cues.actions[best],
            context.features,
            follow_ups.request_features(ranker, request, own, context),
            follow_ups.action_features(ranker, request, context),
            {name: values[best] for name, values in features.items()},
            follow_ups.text_features(ranker, request, ranker.retrieve(request)) | {"intercept": 1},
        )


def matrix(rows: list[dict]) -> Floats:
    return np.array([list(row.values()) for row in rows])


def sigmoid(log_odds: Floats) -> Floats:
    """As a column."""
    return 1 / (1 + np.exp(-log_odds[:, None]))


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def fit_ranking(seen: list[Observation], continues: Features) -> tuple[dict, Floats]:
    """Minimises the cross-entropy of `in_context`'s scores by Gauss-Newton. Also gives those scores.

    The axes are n for observations, t for turns, k for candidates and f for features.
    """
    own, turn_scores = np.array([each.own for each in seen]), np.array([each.turn_scores for each in seen])
    turn, request = np.array([matrix(each.turn) for each in seen]), matrix([each.request for each in seen])
    action = np.einsum("nf,nk->nkf", matrix([each.action for each in seen]), [each.actions for each in seen])
    bonuses = np.concatenate([action, matrix([each.skill for each in seen]).swapaxes(1, 2)], axis=2)
    weights, first = np.array([each.weight for each in seen], np.float32), seen[0]

    names = {"turn": first.turn[0], "share": first.request, "action": first.action, "skill": first.skill}
    l2 = np.array([L2[table] for table, features in names.items() for _ in features])
    coefficients, continuing = np.zeros(len(l2)), sigmoid(request @ list(continues.values()))
    bonuses *= continuing[..., None]
    for _ in range(16):
        of_turn, of_share, of_bonuses = np.split(coefficients, np.cumsum([turn.shape[2], request.shape[1]]))
        attention, if_continuing = softmax(turn @ of_turn), sigmoid(request @ of_share)
        share = continuing * if_continuing
        earlier = np.einsum("nt,ntk->nk", attention, turn_scores)
        scores = own + share * (earlier - own) + bonuses @ of_bonuses

        by_turn = ((share * attention)[..., None] * (turn_scores - earlier[:, None])).swapaxes(1, 2) @ turn
        by_share = (share * (1 - if_continuing) * (earlier - own))[..., None] * request[:, None]
        jacobian = np.concatenate([by_turn, by_share, bonuses], axis=2, dtype=np.float32) / Calibration.temperature
        probabilities = softmax(scores / Calibration.temperature).astype(np.float32)
        jacobian -= probabilities[:, None] @ jacobian
        gradient = weights @ jacobian[:, 0] - l2 * coefficients
        flat = (jacobian * np.sqrt(weights[:, None] * probabilities)[..., None]).reshape(-1, len(l2))
        coefficients += np.linalg.solve(flat.T @ flat + np.diag(l2), gradient) / 2
    values = iter(coefficients.round(3).tolist())
    return {table: {name: next(values) for name in features} for table, features in names.items()}, scores


def regression(table: str, rows: list[tuple[Features, bool, float]]) -> Features:
    features, targets, weights = map(list, zip(*rows, strict=True))
    coefficients = fit_logistic(np.zeros(len(features[0])), L2[table], matrix(features), targets, np.array(weights))
    return dict(zip(features[0], coefficients.round(3).tolist(), strict=True))


def fit_confidence(every: list[Group]) -> dict:
    """Confidence's tables with new coefficients for `from_history`, given the others as they are."""
    seen, weights = [], []
    for group in every:
        found = confidence.observe(
            group.source, [case for case in group.cases if case.history], examples=group.examples
        )
        seen += found
        weights += [group.weight] * len(found)
    shipped, column = Confidence.shipped(), ConfidenceFeatures._fields.index("from_history")
    design, tried = design_matrix(seen), np.arange(-300, 300) / 100
    in_scope, right = np.array([each[1:] for each in seen]).T
    balanced = np.where(in_scope, (1 - SCOPE_PRIOR) / in_scope.mean(), SCOPE_PRIOR / (1 - in_scope.mean()))
    tables = {}
    for name, targets, shares in (("in_scope", in_scope, balanced), ("right", right, in_scope)):
        others = np.delete(design * getattr(shipped, name), column, axis=2).sum(axis=(1, 2))
        log_odds = others + tried[:, None] * design[:, :, column].sum(axis=1)
        best = tried[(np.logaddexp(0, np.where(targets, -log_odds, log_odds)) @ (shares * weights)).argmin()]
        tables[name] = COEFFICIENTS[name] | {"from_history": dict.fromkeys(COEFFICIENTS[name]["from_history"], best)}
    return tables


def fit(sets: Path) -> dict:
    every = list(groups(sets))
    seen = [each for group in every for each in observe(group)]
    stands_alone = regression("stands_alone", [(e.stands_alone, NEW_SUBJECT in e.tags, e.weight) for e in seen])
    # A new subject in a real conversation is often the next step of the old one, so it is no example of either kind.
    clear = [each for each in seen if UNRELATED in each.tags or NEW_SUBJECT not in each.tags]
    continues = regression("continues", [(e.request, UNRELATED not in e.tags, e.weight) for e in clear])
    seen = [each for each in seen if each.in_scope]
    tables, scores = fit_ranking(seen, continues)
    right, alone = scores.argmax(axis=1) == 0, np.array([each.own.argmax() == 0 for each in seen])
    new_subject = np.array([NEW_SUBJECT in each.tags for each in seen])
    print(f"{'top1 of turns with a history':32}{'all':>8}{'new subject':>14}{'...read alone':>14}")
    for name in dict.fromkeys(each.group for each in seen):
        inside = np.array([each.group == name for each in seen])
        changes = [f"{each[chosen].mean():14.3f}" for each in (right, alone) if (chosen := inside & new_subject).any()]
        print(f"{name:32}{right[inside].mean():8.3f}{''.join(changes)}")
    tables = {"stands_alone": stands_alone, "continues": continues} | tables
    with patch.dict(COEFFICIENTS, tables):
        return tables | fit_confidence(every)
