"""Measures the default settings on the public sets, and prints the tables of accuracy in docs/benchmarks.md.

The table `tuned` needs the torch extra.
"""

from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, BadParameter

from bench.shared.data import ROOT, OnSplit, Sets, SetsFolder, Split
from bench.shared.processes import seconds, skillpick
from bench.shared.tables import Table, print_table
from skillpick import Router
from skillpick.eval import metrics
from skillpick.eval.evaluation import evaluate
from skillpick.eval.result import Result
from skillpick.skills.case import read_cases

FARM = ROOT / "examples" / "farm"
ENGLISH_WITH_TRAIN = ["clinc150", "banking77", "metatool"]
WITH_TRAIN = [*ENGLISH_WITH_TRAIN, "massive_zh"]


def percent(results: Iterable[Result], *names: str) -> str:
    """The metrics of these names, or else top1 and recall."""
    rates = metrics.rates(list(results))
    values = [rates[name].value for name in names or ("top1", "recall_at_k")]
    return " / ".join("-" if value is None else f"{100 * value:.1f}" for value in values)


def ece(results: list[Result]) -> str:
    return f"{metrics.ece(results):.3f}"


def descriptions(sets: Sets) -> Table:
    names = sets.having_split("clinc150", "banking77", "metatool", "bfcl_live", "seal_tools", "massive_zh")
    yield ["", *names]
    yield ["top1 / recall at 5", *(percent(sets.evaluated(name).results) for name in names)]


def learning(sets: Sets) -> Table:
    yield ["top1 / recall at 5", *WITH_TRAIN]
    for title, parts in {
        "no examples, train as traffic": {"traffic": "train"},
        "ten examples a skill": {"examples": "train10"},
        "ten examples, and train as traffic": {"examples": "train10", "traffic": "train"},
        "all of train as examples": {"examples": "train"},
    }.items():
        yield [title, *(percent(sets.evaluated(name, **parts).results) for name in WITH_TRAIN)]


def bad_traffic(sets: Sets) -> Table:
    kinds = ["a tenth of the skills", "half of them", "5 requests, 2,000 ways", "off topic", "3/4 off topic"]
    yield ["top1", "no traffic", *kinds]
    for name in ENGLISH_WITH_TRAIN:
        train = [case for case in sets.rows(name, "train") if case["expected"]]
        skills = [skill["name"] for skill in sets.rows(name, "skills")]
        foreign = sets.rows("banking77" if name == "metatool" else "metatool", "val")
        traffics = [
            *([case for case in train if case["expected"][0] in skills[::step]] for step in (10, 2)),
            [{"request": f"{train[n % 5 * 997 % len(train)]['request']} #{n}"} for n in range(2000)],
            foreign,
            foreign + train[:: 3 * len(train) // len(foreign)],
        ]
        runs = [sets.evaluated(name), *(sets.evaluated(name, traffic=traffic) for traffic in traffics)]
        yield [name, *(percent(run.results, "top1") for run in runs)]


def tuned(sets: Sets) -> Table:
    yield ["ten examples a skill, tuned", "top1 / recall at 5", "ece", "seconds to tune"]
    for name in WITH_TRAIN:
        with TemporaryDirectory() as model:
            files = "-c", sets.file(name, "skills"), "--examples", sets.file(name, "train10")
            taken = seconds(partial(skillpick, "tune", model, *files))
            results = sets.evaluated(name, examples="train10", model=model).results
        yield [name, percent(results), ece(results), f"{taken:.0f}"]


def confidence(sets: Sets) -> Table:
    rates = ["accuracy", "none_recall", "select_precision", "coverage"]
    yield ["", "ece", *rates, "right but `none`"]
    runs = [
        (name, dict[str, str]()) for name in sets.having_split(*WITH_TRAIN, "bfcl_live", "seal_tools", "sgd_merged")
    ]
    runs += [(name, {"examples": "train10"}) for name in WITH_TRAIN]
    runs += [(name, {"traffic": "train"}) for name in ("clinc150", "banking77")]
    if sets.split != "val":
        runs += [(name, {"examples": "train10", "calibrate": "val"}) for name in ENGLISH_WITH_TRAIN]
    for name, parts in runs:
        results = sets.evaluated(name, **parts).results
        turned_away = fmean(each.top1 and each.decision == "none" for each in results if each.expected)
        title = ", ".join([name, *(f"{key} {part}" for key, part in parts.items())])
        yield [title, ece(results), *(percent(results, rate) for rate in rates), f"{100 * turned_away:.1f}"]


def targets(sets: Sets) -> Table:
    yield ["", "selects that are right", "coverage", "right skill offered", "skills offered"]
    for name in ENGLISH_WITH_TRAIN:
        run = sets.evaluated(name, examples="train10", calibrate="val", target_precision=0.95, target_recall=0.98)
        results = [each for each in run.results if each.expected]
        rates = (percent(results, rate) for rate in ("select_precision", "coverage", "recall_at_k"))
        yield [name, *rates, f"{fmean(len(each.offered) for each in results):.1f}"]


def conversations(sets: Sets) -> Table:
    yield ["top1 / recall at 5", "all turns", "turns that change the subject"]
    router, cases, rows = sets.router("sgd_merged"), sets.cases("sgd_merged"), sets.rows("sgd_merged")
    alone = [case.model_copy(update={"history": ()}) for case in cases]
    for title, some in {"last message alone": alone, "with history": cases}.items():
        results = evaluate(router, some).results
        changes = (each for each, row in zip(results, rows, strict=True) if row["first_turn"])
        yield [title, percent(results), percent(changes)]


def several_skills(sets: Sets) -> Table:
    yield ["", "every needed skill among 5"]
    for name in ("metatool", "seal_tools"):
        yield [name, percent(evaluate(sets.router(name), sets.cases(name, "multi")).results, "recall_at_k")]


def long_tasks(sets: Sets) -> Table:
    yield ["", "top1", "every needed skill among 10", "share of the needed skills among 10"]
    for name, field in {"skillsbench": "body", "livemcpbench": "input_schema"}.items():
        whole = sets.rows(name, "skills")
        without = [{key: value for key, value in skill.items() if key != field} for skill in whole]
        for title, skills in {name: whole, f"{name}, without `{field}`": without}.items():
            results = evaluate(Router.load(skills, top_k=10), sets.cases(name, "test")).results
            share = fmean(len({*each.expected} & {*each.offered}) / len(each.expected) for each in results)
            yield [title, percent(results, "top1"), percent(results, "recall_at_k"), f"{100 * share:.1f}"]


def chinese_skills(sets: Sets) -> Table:
    yield ["top1 / recall at 5", "alone", "with 20 Chinese skills", "English requests for those"]
    for name in ENGLISH_WITH_TRAIN:
        mixed = Router.load(sets.file(name, "skills"), FARM / "skills.yaml", top_k=5)
        runs = (
            sets.evaluated(name),
            evaluate(mixed, sets.cases(name)),
            evaluate(mixed, read_cases(FARM / "cases.jsonl")),
        )
        yield [name, *(percent(run.results) for run in runs)]


TABLES: dict[str, Callable[[Sets], Table]] = {
    table.__name__: table
    for table in (
        descriptions,
        learning,
        bad_traffic,
        confidence,
        targets,
        conversations,
        several_skills,
        long_tasks,
        chinese_skills,
        tuned,
    )
}


def main(
    sets: SetsFolder,
    tables: Annotated[list[str] | None, Argument(help=f"Of {', '.join(TABLES)}. The default is all.")] = None,
    on: OnSplit = Split.test,
) -> None:
    if unknown := [title for title in tables or () if title not in TABLES]:
        raise BadParameter(f"there is no table {', '.join(unknown)}. The tables are {', '.join(TABLES)}.")
    for title in tables or TABLES:
        print(f"{title}\n")
        print_table(TABLES[title](Sets(sets, on)))
