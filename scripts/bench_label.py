"""Do the first requests that `label` asks about teach the router more? python scripts/bench_label.py SETS

The sets' own labels stand in for the person. The requests come from train.jsonl, and top-1 is measured on the split.
"""

from argparse import ArgumentParser
from pathlib import Path
from random import Random
from statistics import mean

from skillpick import Router
from skillpick.eval.evaluation import evaluate
from skillpick.improve.label.order import questions
from skillpick.router.learn.data import TrainingData
from skillpick.skills.case import Case, read_cases

SETS = ("banking77", "clinc150", "metatool")
REQUESTS, LABELS, DRAWS = 2000, 200, 3


def top1(router: Router, pool: list[Case], tests: list[Case], *, random: bool) -> float:
    answers = {case.request: case for case in pool}
    asked = questions(router, list(answers), random=random)[:LABELS]
    training = TrainingData.of(router.catalogue, examples=[answers[question.request] for question in asked])
    return evaluate(Router(router.catalogue, training=training), tests).rates["top1"].value or 0


def main(sets: Path, split: str) -> None:
    print(f"| set | no examples | {LABELS} at random | the first {LABELS} |\n|---|---|---|---|")
    for name in SETS:
        router = Router.load(sets / name / "skills.jsonl")
        train, tests = read_cases(sets / name / "train.jsonl"), read_cases(sets / name / f"{split}.jsonl")
        pools = [Random(seed).sample(train, REQUESTS) for seed in range(DRAWS)]
        untaught = evaluate(router, tests).rates["top1"].value
        taught = (mean(top1(router, pool, tests, random=random) for pool in pools) for random in (True, False))
        print(f"| {name} | {' | '.join(f'{each:.1%}' for each in (untaught, *taught))} |")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder of public sets")
    parser.add_argument("--split", choices=("val", "test"), default="test")
    main(**vars(parser.parse_args()))
