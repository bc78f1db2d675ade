"""The two regressions that recognise a follow-up, fitted on the conversations of sgd_merged's val file."""

import json
import random
from pathlib import Path
from unittest.mock import patch

import numpy as np

from skillpick import Router
from skillpick.index.encoders import ENGLISH, load_encoder
from skillpick.index.encoders.cached import CachedEncoder
from skillpick.router.calibrate.confidence import fit_logistic
from skillpick.router.parameters import COEFFICIENTS
from skillpick.router.query.history import recent_turns
from skillpick.router.query.parsing import as_queries
from skillpick.router.retrieve.follow_ups import context_of, continuation_features, turn_features
from skillpick.router.retrieve.indexing import Indexer, segmented
from skillpick.skills.case import Case, read_cases

SCALE = 10
"""The features are cosines, which vary by about a tenth."""


def regression(positives: list[dict], negatives: list[dict]) -> dict[str, float]:
    """Both classes weigh the same."""
    design = SCALE * np.array([list(features.values()) for features in positives + negatives])
    targets = [True] * len(positives) + [False] * len(negatives)
    weights = np.where(targets, 1, len(positives) / len(negatives))
    coefficients = SCALE * fit_logistic(np.zeros(design.shape[1]), 1, design, targets, weights)
    return dict(zip(positives[0], coefficients.round(2).tolist(), strict=True))


def first_matches(router: Router, cases: list[Case]) -> list[str]:
    routes = router.route_many([case.request for case in cases], 1, [case.history for case in cases], cache=True)
    return [route.matches[0].name for route in routes]


def fit(sets: Path) -> dict:
    file, router = sets / "sgd_merged" / "val.jsonl", Router.load(sets / "sgd_merged" / "skills.jsonl")
    cases, encoder = read_cases(file), CachedEncoder(load_encoder(ENGLISH.name))
    states_subject = [json.loads(line)["first_turn"] for line in file.read_bytes().splitlines()]
    new = [case for case, first in zip(cases, states_subject, strict=True) if first]
    continuing = [case for case, first in zip(cases, states_subject, strict=True) if case.history and not first]

    ranker = Indexer(encoder, None, None).ranker(segmented(router.catalogue.skills))
    turns = [turn.text for case in continuing for turn in recent_turns(case.history)]
    texts = list(dict.fromkeys([case.request for case in cases] + turns))
    queries = dict(zip(texts, as_queries(encoder, texts), strict=True))

    def alone(case: Case) -> dict:
        return turn_features(ranker, queries[case.request], ranker.score(queries[case.request]))

    def after(case: Case, conversation: Case) -> dict:
        context = context_of(ranker, [(queries[t], weight) for t, weight in recent_turns(conversation.history)], None)
        return continuation_features(ranker, queries[case.request], ranker.score(queries[case.request]), context)

    tables = {"stands_alone": regression(list(map(alone, new)), list(map(alone, continuing)))}
    before, draw = first_matches(router, cases), random.Random(0)
    with patch.dict(COEFFICIENTS, tables):
        # Real follow-ups, against new subjects that were given the history of a conversation about another skill.
        others = [draw.choice([each for each in continuing if each.expected != case.expected]) for case in new]
        tables["continues"] = regression(list(map(after, continuing, continuing)), list(map(after, new, others)))
    with patch.dict(COEFFICIENTS, tables):
        refitted = first_matches(router, cases)

    for name, table in tables.items():
        print(f"{name:38}{'fitted':>8}{'shipped':>8}")
        print(
            "".join(f"  {each:36}{value:8.2f}{COEFFICIENTS[name][each]:8.2f}\n" for each, value in table.items()),
            end="",
        )
    top1 = [np.mean([name in c.expected for name, c in zip(each, cases, strict=True)]) for each in (refitted, before)]
    print(f"{'top1 on val':38}{top1[0]:8.3f}{top1[1]:8.3f}")
    print(f"{sum(map(str.__ne__, before, refitted))} of {len(cases)} first matches differ.")
    return tables
