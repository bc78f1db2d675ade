"""Which skills are taken for which."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple

from skillpick.eval.evaluation import Evaluation
from skillpick.eval.result import Result


class Confusion(NamedTuple):
    expected: str | None
    """None if no skill fits."""
    got: str | None
    """None if the router said that no skill fits."""
    misses: list[Result]

    @property
    def requests(self) -> list[str]:
        return [miss.case.request for miss in self.misses]

    def to_dict(self) -> dict[str, Any]:
        return {"expected": self.expected, "got": self.got, "requests": self.requests}


def confusions(results: Iterable[Result]) -> list[Confusion]:
    """The most frequent first. A case that needs several skills misses one; it does not mistake it for another."""
    pairs = defaultdict[tuple[str | None, str | None], list[Result]](list)
    for result in results:
        if not result.right and not (result.case.needs_all and result.expected):
            pairs[next(iter(result.expected), None), result.got].append(result)
    found = (Confusion(*pair, misses) for pair, misses in pairs.items())
    return sorted(found, key=lambda each: (-len(each.misses), each.expected or "", each.got or ""))


class WeakDescription(NamedTuple):
    skill: str
    description: str
    requests: int
    lost: int
    taken_by: list[dict[str, Any]]
    """Each `skill` that came first instead, or None if no skill seemed to fit, with the `requests` that it took."""
    takes: int
    """The number of other requests that it took."""


def weak_descriptions(evaluation: Evaluation) -> list[WeakDescription]:
    """The skills that lose the largest share of their requests first.

    Few requests make many ties, which go to the skill with the lowest mean reciprocal rank.
    """
    catalogue, found = evaluation.router.catalogue, []
    takes = Counter(got for _, got, misses in confusions(evaluation.failures) for _ in misses)
    for name, results in evaluation.by_skill.items():
        if not (taken := confusions(results)):
            continue
        position, lost = catalogue.position(name), sum(len(each.misses) for each in taken)
        rank = fmean(1 / (1 + each.ranked.index(position)) if position in each.ranked else 0 for each in results)
        taken_by = [{"skill": each.got, "requests": each.requests} for each in taken]
        row = WeakDescription(name, catalogue[name].description, len(results), lost, taken_by, takes[name])
        found.append(((-lost / len(results), rank), row))
    return [row for _, row in sorted(found, key=lambda each: each[0])]
