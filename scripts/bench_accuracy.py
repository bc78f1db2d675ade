"""Measures the default configuration on the public sets, and prints the tables of docs/benchmarks.md.

    python scripts/bench_accuracy.py [--on val] SETS [TABLE ...]

The table `tuned` needs the torch extra.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

from skillpick import Router
from skillpick.eval import metrics
from skillpick.eval.evaluation import evaluate
from skillpick.eval.result import Result
from skillpick.router.learn.data import TrainingData
from skillpick.router.learn.fine_tuning import write_tuned_model
from skillpick.router.retrieve import ranking
from skillpick.skills.case import Case, read_cases

FARM = Path(__file__).parent.parent / "examples" / "farm"
WITH_TRAIN = ["clinc150", "banking77", "metatool", "massive_zh"]
Table = Iterator[list[str]]


@dataclass
class Sets:
    folder: Path
    split: str

    def file(self, name: str, part: str) -> Path:
        return self.folder / name / f"{part}.jsonl"

    def cases(self, name: str, part: str | None = None) -> list[Case]:
        return read_cases(self.file(name, part or self.split))

    def having_split(self, *names: str) -> list[str]:
        return [name for name in names if self.file(name, self.split).exists()]

    def router(self, name: str, **parts: str) -> Router:
        return Router.load(self.file(name, "skills"), **{key: self.file(name, part) for key, part in parts.items()})

    def taught(self, name: str, **training: list) -> Router:
        catalogue = self.router(name).catalogue
        return Router(catalogue, training=TrainingData.of(catalogue, **training))

    def results(self, name: str, router: Router) -> list[Result]:
        return evaluate(router, self.cases(name)).results


def percent(results: list[Result], *names: str) -> str:
    rates = metrics.rates(results)
    values = [rates[name].value for name in names or ("top1", "recall_at_k")]
    return " / ".join("-" if value is None else f"{100 * value:.1f}" for value in values)


def descriptions(sets: Sets) -> Table:
    names = sets.having_split("clinc150", "banking77", "metatool", "bfcl_live", "seal_tools", "massive_zh")
    yield ["", *names]
    yield ["top1 / recall at 5", *(percent(sets.results(name, sets.router(name))) for name in names)]


def learning(sets: Sets) -> Table:
    yield ["top1 / recall at 5", *WITH_TRAIN]
    for title, parts in {
        "no examples, train as traffic": {"traffic": "train"},
        "ten examples a skill": {"examples": "train10"},
        "ten examples, and train as traffic": {"examples": "train10", "traffic": "train"},
        "all of train as examples": {"examples": "train"},
    }.items():
        yield [title, *(percent(sets.results(name, sets.router(name, **parts))) for name in WITH_TRAIN)]


def tuned(sets: Sets) -> Table:
    yield ["ten examples a skill, tuned", "top1 / recall at 5", "ece", "seconds to tune"]
    for name in WITH_TRAIN:
        plain = sets.router(name, examples="train10")
        with TemporaryDirectory() as folder:
            start = perf_counter()
            write_tuned_model(plain.catalogue, plain.settings, Path(folder))
            seconds = perf_counter() - start
            results = sets.results(name, Router(plain.catalogue, plain.settings.model_copy(update={"model": folder})))
        yield [name, percent(results), f"{metrics.ece(results):.3f}", f"{seconds:.0f}"]


def half_taught(sets: Sets) -> Table:
    yield ["top1", "skills without examples: before", "after", "skills with ten: before", "after", "ece after"]
    for name in WITH_TRAIN:
        plain = sets.router(name)
        taught = {skill.name for skill in plain.catalogue.skills[::2]}
        examples = [case for case in sets.cases(name, "train10") if taught.issuperset(case.expected)]
        both = [sets.results(name, router) for router in (plain, sets.taught(name, examples=examples))]
        halves = [
            [each for each in results if each.expected and (each.expected[0] in taught) == has]
            for has in (False, True)
            for results in both
        ]
        yield [name, *(percent(half, "top1") for half in halves), f"{metrics.ece(both[1]):.3f}"]


def bad_traffic(sets: Sets) -> Table:
    yield [
        "top1",
        "none",
        "a tenth of the skills",
        "half of them",
        "5 requests, 2,000 ways",
        "off topic",
        "3/4 off topic",
    ]
    for name in WITH_TRAIN[:3]:
        train = [case for case in sets.cases(name, "train") if case.expected]
        skills = [skill.name for skill in sets.router(name).catalogue]
        foreign = [case.request for case in sets.cases("banking77" if name == "metatool" else "metatool", "val")]
        kinds = [
            [],
            *([case.request for case in train if case.expected[0] in skills[::step]] for step in (10, 2)),
            [f"{train[index % 5 * 997].request} #{index}" for index in range(2000)],
            foreign,
            foreign + [case.request for case in train[:: 3 * len(train) // len(foreign)]],
        ]
        yield [name, *(percent(sets.results(name, sets.taught(name, traffic=kind)), "top1") for kind in kinds)]


def confidence(sets: Sets) -> Table:
    yield ["", "ece", "accuracy", "none_recall", "select_precision", "coverage", "right but `none`"]
    runs = [(name, {}) for name in sets.having_split(*WITH_TRAIN, "bfcl_live", "seal_tools", "sgd_merged")]
    runs += [(name, {"examples": "train10"}) for name in WITH_TRAIN]
    runs += [(name, {"traffic": "train"}) for name in WITH_TRAIN[:2]]
    if sets.split != "val":
        runs += [(name, {"examples": "train10", "calibrate": "val"}) for name in WITH_TRAIN[:3]]
    for name, parts in runs:
        results = sets.results(name, sets.router(name, **parts))
        refused = [each.top1 and each.decision == "none" for each in results if each.expected]
        yield [
            ", ".join([name, *(f"{key} {part}" for key, part in parts.items())]),
            f"{metrics.ece(results):.3f}",
            *(percent(results, rate) for rate in ("accuracy", "none_recall", "select_precision", "coverage")),
            f"{100 * sum(refused) / len(refused):.1f}",
        ]


def targets(sets: Sets) -> Table:
    yield ["", "selects right, for 95%", "coverage", "right skill offered, for 98%", "skills offered"]
    for name in WITH_TRAIN[:3]:
        files = {"examples": sets.file(name, "train10"), "calibrate": sets.file(name, "val")}
        router = Router.load(sets.file(name, "skills"), target_precision=0.95, target_recall=0.98, **files)
        results = [each for each in sets.results(name, router) if each.expected]
        offered = sum(len(each.offered) for each in results) / len(results)
        yield [
            name,
            *(percent(results, rate) for rate in ("select_precision", "coverage", "recall_at_k")),
            f"{offered:.1f}",
        ]


def conversations(sets: Sets) -> Table:
    yield ["top1 / recall at 5", "all turns", "turns that change the subject"]
    router, cases = sets.router("sgd_merged"), sets.cases("sgd_merged")
    first = [json.loads(line)["first_turn"] for line in sets.file("sgd_merged", sets.split).read_bytes().splitlines()]
    alone = [case.model_copy(update={"history": ()}) for case in cases]
    for title, some in {"last message alone": alone, "with history": cases}.items():
        results = evaluate(router, some).results
        yield [title, percent(results), percent([each for each, new in zip(results, first, strict=True) if new])]


def several_asks(sets: Sets) -> Table:
    yield ["every needed skill among 5", "the request as a whole", "and its clauses"]
    for name in ("metatool", "seal_tools"):
        router, cases = sets.router(name), sets.cases(name, "multi")
        with patch.object(ranking, "_best_of_each", return_value=[]):
            before = evaluate(router, cases).results
        yield [name, percent(before, "recall_at_k"), percent(evaluate(router, cases).results, "recall_at_k")]


def long_tasks(sets: Sets) -> Table:
    yield ["top1 / every needed skill among 10 / share of them among 10", "without", "with"]
    for name, field, empty in (("skillsbench", "body", ""), ("livemcpbench", "input_schema", None)):
        whole, row = sets.router(name), [f"{name}, `{field}`"]
        for router in (Router.load([skill.revised(**{field: empty}) for skill in whole.catalogue]), whole):
            router = Router(router.catalogue, router.settings.model_copy(update={"top_k": 10}))
            results = evaluate(router, sets.cases(name, "test")).results
            share = sum(len({*each.expected} & {*each.offered}) / len(each.expected) for each in results) / len(results)
            row.append(f"{percent(results)} / {100 * share:.1f}")
        yield row


def chinese_skills(sets: Sets) -> Table:
    yield ["top1 / recall at 5", "alone", "with 20 Chinese skills", "English requests for those"]
    for name in WITH_TRAIN[:3]:
        plain, mixed = sets.router(name), Router.load(sets.file(name, "skills"), FARM / "skills.yaml")
        theirs = evaluate(mixed, read_cases(FARM / "cases.jsonl")).results
        yield [name, percent(sets.results(name, plain)), percent(sets.results(name, mixed)), percent(theirs)]


TABLES = {
    table.__name__: table
    for table in (
        descriptions,
        learning,
        tuned,
        half_taught,
        bad_traffic,
        confidence,
        targets,
        conversations,
        several_asks,
        long_tasks,
        chinese_skills,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("tables", nargs="*", help=", ".join(TABLES))
    parser.add_argument("--on", choices=["val", "test"], default="test", help="choose methods on val only")
    arguments = parser.parse_args()
    for title in arguments.tables or TABLES:
        print(f"\n{title}\n")
        for number, row in enumerate(TABLES[title](Sets(arguments.sets, arguments.on))):
            print(f"| {' | '.join(row)} |" + ("" if number else "\n" + "|---" * len(row) + "|"), flush=True)


if __name__ == "__main__":
    main()
