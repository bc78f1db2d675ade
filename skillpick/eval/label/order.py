"""Which requests are worth a person's time."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import log
from typing import NamedTuple

from skillpick.eval.screening import Identity, identity
from skillpick.index.bundles import fingerprint
from skillpick.router.route import Match
from skillpick.router.router import LONGEST_REQUEST, Router
from skillpick.skills.case import Case

MOST_WAITING = 5000
"""More than anyone labels in a sitting. The rest get their turn as these are done."""
_CHOICES = 5


class Question(NamedTuple):
    request: str
    matches: list[Match]


def already_labelled(router: Router, cases: Iterable[Case]) -> set[Identity]:
    """The router's own lessons are among them: no request may be both an example and a test case."""
    learnt = [lesson.request for lesson in router.lessons.examples + router.lessons.calibration]
    return set(map(identity, [*learnt, *(case.request for case in cases)]))


def questions(router: Router, requests: Sequence[str], done: Collection[Identity], *, random: bool) -> list[Question]:
    """One for each distinct request that is not `done`. The order is the same after a restart."""
    keys = list(map(identity, requests))
    counts, spelling = Counter(keys), dict(zip(reversed(keys), reversed(requests), strict=True))
    shuffled = sorted((key for key in counts if len(spelling[key]) <= LONGEST_REQUEST), key=fingerprint)
    waiting = [key for key in shuffled if key not in done][:MOST_WAITING]
    # The labelled ones take part in the ordering, so that a confusion which they settled stays far back.
    weighed = waiting if random else waiting + [key for key in shuffled if key in done][:MOST_WAITING]
    routes = router.route_many([spelling[key] for key in weighed], _CHOICES, cache=True)
    matches = {key: route.matches for key, route in zip(weighed, routes, strict=True)}
    if not random:
        worth = _worth(matches, counts)
        waiting.sort(key=lambda key: -worth[key])
    return [Question(spelling[key], matches[key]) for key in waiting]


def _worth(matches: dict[Identity, list[Match]], counts: Counter[Identity]) -> dict[Identity, float]:
    """Close calls and frequent requests are worth most, and less for each better one about the same skills."""
    calls = {key: _closest_call(each) for key, each in matches.items()}
    alone = {key: closeness * (1 + log(counts[key])) for key, (closeness, _) in calls.items()}
    asked = Counter[object]()
    worth = {}
    for key in sorted(alone, key=lambda key: (-alone[key], key)):
        confusion, first = calls[key][1], matches[key][0].name
        worth[key] = alone[key] / (1 + asked[confusion] + asked[first])
        asked[confusion] += 1
        asked[first] += 1
    return worth


def _closest_call(matches: list[Match]) -> tuple[float, frozenset[str | None]]:
    """How close the two likeliest answers are, and which they are. None stands for any that is not shown."""
    chances: dict[str | None, float] = {match.name: match.confidence for match in matches}
    chances[None] = 1 - sum(chances.values())
    best, second, *_ = sorted(chances, key=lambda answer: -chances[answer])
    return 1 - (chances[best] - chances[second]), frozenset((best, second))
