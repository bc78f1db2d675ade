"""Are the pairs of skills that `skillpick lint` flags the ones that are really confused?

A pair is really confused when the router, from descriptions alone, gives at least two of their requests, and at least
5% of them, to the other of the two. Chance is the share of all pairs that are. With `--on val`, other thresholds are
shown too.
"""

from collections import Counter
from math import comb
from typing import NamedTuple

from bench.shared.data import OnSplit, Sets, SetsFolder, Split
from bench.shared.tables import Table, print_table
from skillpick import Router
from skillpick.improve.lint.overlap import LEAST_SIMILARITY, duplicates, overlaps
from skillpick.skills.case import Case

SETS = ("banking77", "clinc150", "massive_zh", "metatool", "sgd_merged")
Pair = frozenset[str]


class Tally(NamedTuple):
    flagged: int
    confused: int
    both: int
    by_chance: float

    def row(self, title: str) -> list[object]:
        precision, chance = (count / max(self.flagged, 1) for count in (self.both, self.by_chance))
        found = self.both / max(self.confused, 1)
        return [title, self.flagged, f"{precision:.0%}", f"{chance:.1%}", f"{found:.0%} of {self.confused}"]


def really_confused(router: Router, cases: list[Case]) -> set[Pair]:
    cases = [case for case in cases if len(case.expected) == 1]
    routes = router.route_many([case.request for case in cases], histories=[case.history for case in cases], cache=True)
    asked = Counter(case.expected[0] for case in cases)
    given = Counter(Pair({case.expected[0], route.matches[0].name}) for case, route in zip(cases, routes, strict=True))
    return {
        pair
        for pair, count in given.items()
        if len(pair) == 2 and count >= max(2, 0.05 * sum(asked[name] for name in pair))
    }


def tally(router: Router, confused: set[Pair], least: float) -> Tally:
    findings = [*duplicates(router.catalogue), *overlaps(router, least)]
    flagged = {Pair({each.skills[0].name, other.name}) for each in findings for other in each.skills[1:]}
    chance = len(confused) / comb(len(router.catalogue), 2)
    return Tally(len(flagged), len(confused), len(flagged & confused), chance * len(flagged))


def tallies(sets: Sets) -> Table:
    yield ["set", "pairs flagged", "really confused", "by chance", "confused pairs found"]
    routers = {name: sets.router(name) for name in SETS}
    confused = {name: really_confused(router, sets.cases(name)) for name, router in routers.items()}
    for least in (LEAST_SIMILARITY, *((0.5, 0.55, 0.6, 0.7, 0.75, 0.8) if sets.split == "val" else ())):
        by_set = {name: tally(router, confused[name], least) for name, router in routers.items()}
        if least == LEAST_SIMILARITY:
            yield from (each.row(name) for name, each in by_set.items())
        yield Tally(*map(sum, zip(*by_set.values(), strict=True))).row(f"all, from {least}")


def main(sets: SetsFolder, on: OnSplit = Split.test) -> None:
    print_table(tallies(Sets(sets, on)))
