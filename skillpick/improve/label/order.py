"""Which requests are worth a person's time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from skillpick.improve.label.coverage import covering_order, likeness
from skillpick.index.cache import fingerprint
from skillpick.router.models import Models
from skillpick.router.query.identity import identity
from skillpick.router.route import Match
from skillpick.router.router import LONGEST_REQUEST, Router

MOST_WAITING = 5000
"""More than anyone labels in a sitting. The rest get their turn as these are done."""
_CHOICES = 5
_CONFIDENCE_DISCOUNT = 0.5


class Question(NamedTuple):
    request: str
    matches: list[Match]


def questions(
    router: Router,
    requests: Sequence[str],
    labelled: Iterable[str] = (),
    tests: Iterable[str] = (),
    guesses: Iterable[str] = (),
    *,
    random: bool,
) -> list[Question]:
    """One for each distinct request without a label. No request may become both an example and a test case.

    A model's label of one of the `guesses` counts as none.
    """
    guessed = set(map(identity, guesses))
    examples = (each for each in router.training.examples if not (each.by_model and identity(each.request) in guessed))
    taught = list(dict.fromkeys([*labelled, *(example.request for example in examples)]))
    done = set(map(identity, [*taught, *tests, *(case.request for case in router.training.calibration)]))
    keys = list(map(identity, requests))
    counts, wordings = Counter(keys), dict(sorted(zip(keys, requests, strict=True)))
    open_keys = (key for key in counts if key not in done and len(wordings[key]) <= LONGEST_REQUEST)
    waiting = sorted(open_keys, key=fingerprint)[:MOST_WAITING]

    texts = [wordings[key] for key in waiting]
    routes = router.route_many(texts, _CHOICES, cache=True)
    asked = [Question(text, route.matches) for text, route in zip(texts, routes, strict=True)]
    if random or not asked:
        return asked
    # Asking by doubt alone finds oddities, which teach no more than requests drawn at random.
    doubt = 1 - _CONFIDENCE_DISCOUNT * np.array([each.matches[0].confidence for each in asked], np.float32)
    weights = doubt * (1 + np.log([counts[key] for key in waiting], dtype=np.float32))
    alike = likeness(Models.of(router.catalogue, router.settings), texts, taught[:: 1 + len(taught) // MOST_WAITING])
    return [asked[index] for index in covering_order(alike, weights)]
