"""Measures how well a self-test on written requests predicts the results on a set's own cases.

WRITTEN is a folder with an examples file for each set, such as banking77.jsonl, as `skillpick teach` writes it.
"""

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import correlation, fmean
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument

from bench.shared.data import TAUGHT_SETS, OnSplit, Row, Sets, SetsFolder, Split, write_rows, written_file
from bench.shared.tables import Table, print_table
from skillpick import Router
from skillpick.eval.compare import compare
from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.eval.findings.confusions import confusions, weak_descriptions
from skillpick.eval.self_test import unseen, untaught
from skillpick.index.terms import spaced
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases

_DESCRIBED = ("metatool", "bfcl_live")
"""The other sets' descriptions are little more than their names."""
_TOP, _FOLDS = 10, 4
_FEWEST_CASES = 5
"""Of a skill, for its accuracy to be ranked."""


def predictions(sets: Sets, written: Path) -> Table:
    yield [
        "set",
        "self-test top1",
        "real top1",
        "rank correlation",
        "worst skills",
        "confused pairs",
        "cross-validated top1",
        "real taught top1",
        "rank correlation, taught",
    ]
    for name in sets.having_split(*TAUGHT_SETS):
        file = written_file(written, name)
        settings, requests = Settings.load(None, sources=[sets.file(name, "skills")], examples=[file]), read_cases(file)
        router, cases = untaught(settings, requests), [case for case in sets.cases(name) if case.expected]
        guess, real = evaluate(router, unseen(requests, router)), evaluate(router, cases)
        taught = evaluate(Router.from_settings(settings), cases)
        ranked = {skill for skill, results in real.by_skill.items() if len(results) >= _FEWEST_CASES}
        yield [
            name,
            *(f"{each.shares['top1']:.1%}" for each in (guess, real)),
            f"{_spearman(guess, real, ranked):.2f}",
            f"{len(_worst(guess, ranked) & _worst(real, ranked))} (chance: {_TOP * _TOP / len(ranked):.1f})",
            len(_pairs(guess) & _pairs(real)),
            f"{_cross_validated(sets, name, requests):.1%}",
            f"{taught.shares['top1']:.1%}",
            f"{_spearman(guess, taught, ranked):.2f}",
        ]


def _spearman(one: Evaluation, other: Evaluation, skills: set[str]) -> float:
    both = sorted(skills & one.by_skill.keys())
    x, y = ([fmean(result.right for result in each.by_skill[skill]) for skill in both] for each in (one, other))
    return correlation(_ranks(x), _ranks(y))


def _ranks(values: list[float]) -> list[float]:
    """Ties share the mean of their ranks."""
    return [sum((other < value) + (other == value) / 2 for other in values) for value in values]


def _worst(evaluation: Evaluation, skills: set[str]) -> set[str]:
    return set([row.skill for row in weak_descriptions(evaluation) if row.skill in skills][:_TOP])


def _pairs(evaluation: Evaluation) -> set[frozenset[str]]:
    """Either skill of a pair may be the one that loses."""
    pairs = (frozenset((row.expected, row.got)) for row in confusions(evaluation.results) if row.expected and row.got)
    return set(list(dict.fromkeys(pairs))[:_TOP])


def _cross_validated(sets: Sets, name: str, requests: list[Case]) -> float:
    """Each skill's requests are dealt out to the folds in turn."""
    dealt, results = sorted(requests, key=lambda case: case.expected), []
    for fold in range(_FOLDS):
        examples = [case.model_dump() for number, case in enumerate(dealt) if number % _FOLDS != fold]
        results += evaluate(sets.router(name, examples=examples), dealt[fold::_FOLDS]).results
    return fmean(result.top1 for result in results if result.expected)


def comparisons(sets: Sets, written: Path) -> Table:
    yield ["set", "rewrite", "self-test", "real", "skills that move the same way"]
    with TemporaryDirectory() as folder:
        for name in sets.having_split(*TAUGHT_SETS, "sgd_merged"):
            requests, before = read_cases(written_file(written, name)), sets.router(name)
            for rewrite, skills in _rewrites(sets, name):
                after = Router.load(write_rows(Path(folder, "skills.jsonl"), skills))
                guess, real = (compare(before, after, cases).to_dict() for cases in (requests, sets.cases(name)))
                ours, theirs = _moves(guess), _moves(real)
                same = [ours[skill] == theirs[skill] for skill in ours.keys() & theirs.keys()]
                changes = (f"{100 * found['change']:+.1f}, {found['verdict']}" for found in (guess, real))
                yield [name, rewrite, *changes, f"{sum(same)} of {len(same)}"]


def _moves(found: dict[str, Any]) -> dict[str, bool]:
    """Whether each skill gained, if it gained or lost."""
    return {row["skill"]: row["fixed"] > row["broken"] for row in found["by_skill"] if row["fixed"] != row["broken"]}


def _rewrites(sets: Sets, name: str) -> Iterator[tuple[str, list[Row]]]:
    if name == "sgd_merged":
        yield from ((f"paraphrase v{number}", sets.rows(name, f"skills_v{number}")) for number in range(1, 6))
        return
    skills = sets.rows(name, "skills")

    def described(texts: list[str]) -> list[Row]:
        return [skill | {"description": text} for skill, text in zip(skills, texts, strict=True)]

    texts = [skill["description"] for skill in skills]
    if name in _DESCRIBED:
        yield "names only", described([spaced(skill["name"]) for skill in skills])
    yield "boilerplate", described([f"Use this tool whenever the user needs help with this. {text}" for text in texts])
    others = random.Random(0).sample(texts, len(texts))
    yield "another's text added", described([f"{text} {other}" for text, other in zip(texts, others, strict=True)])
    if sets.file(name).with_stem("train10").exists():
        said = {row["expected"][0]: row["request"] for row in sets.rows(name, "train10") if row["expected"]}
        yield "a real request added", described([f"{s['description']} {said.get(s['name'], '')}" for s in skills])


def main(
    sets: SetsFolder,
    written: Annotated[Path, Argument(metavar="WRITTEN", exists=True, file_okay=False)],
    split: OnSplit = Split.test,
) -> None:
    for table in (predictions, comparisons):
        print_table(table(Sets(sets, split), written))
