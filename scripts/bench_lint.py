"""Are the pairs that lint flags the ones really confused? python scripts/bench_lint.py SETS [--split val]

A pair is really confused when the router, from descriptions alone, gives at least two of their requests, and at least
5% of them, to the other of the two. Chance is the share of all pairs that are. With `--split val`, other thresholds
are shown too.
"""

from argparse import ArgumentParser
from collections import Counter
from math import comb
from pathlib import Path
from typing import NamedTuple

from skillpick import Router
from skillpick.improve.lint.overlap import LEAST_SIMILARITY, duplicates, overlaps
from skillpick.skills.case import read_cases

SETS = ("banking77", "clinc150", "massive_zh", "metatool", "sgd_merged")
Pair = frozenset[str]


class Tally(NamedTuple):
    flagged: int
    confused: int
    both: int
    by_chance: float

    def row(self, title: str) -> str:
        precision, chance = (count / max(self.flagged, 1) for count in (self.both, self.by_chance))
        found = self.both / max(self.confused, 1)
        return f"| {title} | {self.flagged} | {precision:.0%} | {chance:.1%} | {found:.0%} of {self.confused} |"


def really_confused(router: Router, file: Path) -> set[Pair]:
    cases = [case for case in read_cases(file) if len(case.expected) == 1]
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


def main(sets: Path, split: str) -> None:
    routers = {name: Router.load(sets / name / "skills.jsonl") for name in SETS}
    confused = {name: really_confused(router, sets / name / f"{split}.jsonl") for name, router in routers.items()}
    print("| set | pairs flagged | really confused | by chance | confused pairs found |\n|---|---|---|---|---|")
    for least in (LEAST_SIMILARITY, *((0.5, 0.55, 0.6, 0.7, 0.75, 0.8) if split == "val" else ())):
        tallies = {name: tally(router, confused[name], least) for name, router in routers.items()}
        if least == LEAST_SIMILARITY:
            print("\n".join(each.row(name) for name, each in tallies.items()))
        print(Tally(*map(sum, zip(*tallies.values(), strict=True))).row(f"all, from {least}"))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder of public sets")
    parser.add_argument("--split", choices=("val", "test"), default="test")
    main(**vars(parser.parse_args()))
