"""The metrics of any group of results."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillpick.eval.result import Result
from skillpick.eval.stats import Rate

BINS = 10


def rates(results: Sequence[Result]) -> dict[str, Rate]:
    """The metrics that are a share of some cases."""
    in_scope = [result for result in results if result.expected]
    labelled = [result for result in results if not result.avoided]
    selected = [result.top1 for result in labelled if result.decision == "select"]
    return {
        "accuracy": _share([result.right for result in results]),
        "top1": _share([result.top1 for result in in_scope]),
        "recall_at_k": _share([result.recalled for result in in_scope]),
        "select_precision": _share(selected),
        "coverage": Rate(len(selected), len(labelled)),
        "none_recall": _share([result.right for result in labelled if not result.expected]),
    }


class Bin(NamedTuple):
    """Cases of about the same confidence: its mean, and how often their first match was right."""

    confidence: float
    top1: float
    cases: int


def reliability(results: Iterable[Result]) -> list[Bin]:
    bins = defaultdict[int, list[Result]](list)
    for result in results:
        if not result.avoided:
            bins[min(int(result.confidence * BINS), BINS - 1)].append(result)
    return [
        Bin(sum(each.confidence for each in held) / len(held), sum(each.top1 for each in held) / len(held), len(held))
        for _, held in sorted(bins.items())
    ]


def ece(results: Sequence[Result]) -> float:
    bins = reliability(results)
    return sum(abs(each.confidence - each.top1) * each.cases for each in bins) / (sum(each.cases for each in bins) or 1)


def by_skill(results: Iterable[Result]) -> dict[str, list[Result]]:
    """A case belongs to every skill that it expects."""
    return _grouped((name, result) for result in results for name in result.expected)


def by_tag(results: Iterable[Result]) -> dict[str, list[Result]]:
    """By the tags of the cases."""
    return _grouped((tag, result) for result in results for tag in set(result.case.tags))


def _grouped(members: Iterable[tuple[str, Result]]) -> dict[str, list[Result]]:
    groups = defaultdict[str, list[Result]](list)
    for name, result in members:
        groups[name].append(result)
    return dict(sorted(groups.items()))


def _share(outcomes: Sequence[bool]) -> Rate:
    return Rate(sum(outcomes), len(outcomes))
