"""Do the requests that `skillpick label` asks about first teach the router more than others?

Of 2,000 requests from a set's train file, 200 become examples. The set's own labels stand in for the person.
"""

from random import Random
from statistics import fmean

from bench.shared.data import OnSplit, Row, Sets, SetsFolder, Split
from bench.shared.tables import Table, print_table
from skillpick.improve.label.order import questions

SETS = ("banking77", "clinc150", "metatool")
REQUESTS, LABELS, DRAWS = 2000, 200, 3


def top1(sets: Sets, name: str, **settings: object) -> float:
    return sets.evaluated(name, **settings).shares["top1"] or 0


def labelled(sets: Sets, name: str, pool: list[Row], *, random: bool) -> list[Row]:
    answers = {case["request"]: case for case in pool}
    return [answers[each.request] for each in questions(sets.router(name), list(answers), random=random)[:LABELS]]


def gains(sets: Sets) -> Table:
    yield ["set", "no examples", f"{LABELS} at random", f"the first {LABELS}"]
    for name in SETS:
        train = sets.rows(name, "train")
        pools = [Random(seed).sample(train, min(REQUESTS, len(train))) for seed in range(DRAWS)]
        means = (
            fmean(top1(sets, name, examples=labelled(sets, name, pool, random=random)) for pool in pools)
            for random in (True, False)
        )
        yield [name, *(f"{each:.1%}" for each in (top1(sets, name), *means))]


def main(sets: SetsFolder, on: OnSplit = Split.test) -> None:
    print_table(gains(Sets(sets, on)))
