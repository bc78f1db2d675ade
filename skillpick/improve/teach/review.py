"""Cross-validating the written requests: which may fit a neighbour better, and which skills are still confused."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from skillpick.improve.teach.teaching import Teaching, Written, check_id
from skillpick.router.route import Match

_FOLDS = 2
_LEAST_CONFIDENCE = 0.5
"""Of another skill, for a request to be doubted."""
_LEAST_LOST = 0.1
"""The share of its requests that a skill loses, to count as confused."""
_RIVALS = 3


class _Miss(NamedTuple):
    """A written request that a router gave to another skill, when it had not learnt that request."""

    name: str
    request: str
    taker: Match


def most_confused(skills: int) -> int:
    """How many may get further requests, after so many skills were taught."""
    return ceil(skills / 3)


def most_doubted(skills: int) -> int:
    """How many requests may be looked at again, likewise."""
    return skills and skills + 10


def review(teaching: Teaching) -> None:
    """Notes the work of the second round in the ledger.

    The router drops nothing itself. Even its surest misses are mostly good requests near a border, which teach the
    most, so dropping them lowers accuracy. It only picks those that the model is to label.
    """
    written, fresh, keys = teaching.written(), set(teaching.left().unreviewed), teaching.keys
    # What passed an earlier review stays, unless a skill that is new since then takes it. And no number of requests
    # tells apart two skills with one definition.
    missed = [
        miss
        for miss in _misses(teaching, written)
        if {miss.name, miss.taker.name} & fresh and keys[miss.name] != keys[miss.taker.name]
    ]
    missed.sort(key=lambda miss: -miss.taker.confidence)
    entries = teaching.examples.ledger.skills
    confused = _confusions([miss for miss in missed if miss.name and not entries[miss.name].rivals], written)

    with teaching.editing():
        entries = teaching.examples.ledger.skills
        for name in entries.keys() & fresh:
            entries[name].stage = "done"
        for name in entries.keys() & list(confused)[: most_confused(len(fresh))]:
            entries[name].stage, entries[name].rivals = "confused", confused[name]
        for name, request, taker in missed[: most_doubted(len(fresh))]:
            if name in entries and taker.confidence >= _LEAST_CONFIDENCE:
                entries[name].doubted.append(check_id(name, request))


def _misses(teaching: Teaching, written: Written) -> Iterator[_Miss]:
    for fold in range(_FOLDS):
        held = [(name, request) for name, requests in written.items() for request in requests[fold::_FOLDS]]
        rest = {name: [r for at, r in enumerate(each) if at % _FOLDS != fold] for name, each in written.items()}
        routes = teaching.router(rest).route_many([request for _, request in held], 1, cache=True)
        for (name, request), route in zip(held, routes, strict=True):
            if route.matches[0].name != name:
                yield _Miss(name, request, route.matches[0])


def _confusions(missed: Sequence[_Miss], written: Written) -> dict[str, list[str]]:
    """The skills that lose a good share of their requests, worst first, each with those that take the most."""
    takers = defaultdict[str, Counter[str]](Counter)
    for miss in missed:
        takers[miss.name][miss.taker.name] += 1
    lost = {name: counts.total() / len(written[name]) for name, counts in takers.items()}
    worst = sorted((name for name in lost if lost[name] >= _LEAST_LOST), key=lambda name: (-lost[name], name))
    return {name: [rival for rival, _ in takers[name].most_common(_RIVALS)] for name in worst}
