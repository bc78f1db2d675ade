"""Which skills are taken for which."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from skillpick.eval.result import Result


class Confusion(NamedTuple):
    expected: str | None
    """None if no skill fits."""
    got: str | None
    """None if the router said that no skill fits."""
    requests: list[str]


def confusions(results: Iterable[Result]) -> list[Confusion]:
    """The most frequent first. A case that needs several skills misses one; it does not mistake it for another."""
    pairs = defaultdict[tuple[str | None, str | None], list[str]](list)
    for result in results:
        if not result.right and not (result.case.needs_all and result.expected):
            pairs[next(iter(result.expected), None), result.got].append(result.case.request)
    found = (Confusion(*pair, requests) for pair, requests in pairs.items())
    return sorted(found, key=lambda each: (-len(each.requests), each.expected or "", each.got or ""))
