"""Refits the shipped confidence coefficients on the val files of the public sets.

    python scripts/fit_confidence.py SETS [--write]

Each set is first left out of the fit, and the table shows how the coefficients do on it.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

import numpy as np

from skillpick.router.confidence import SHIPPED, Confidence, Outcome, fit
from skillpick.router.evidence import Schooling
from skillpick.router.fitting import outcome
from skillpick.router.lanes import Lanes
from skillpick.router.lessons import Lessons, in_english
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases
from skillpick.skills.sources import SourceLike, load_catalogue

WORKPLACE = Path(__file__).parent.parent / "examples" / "workplace"
CASES, STRANGERS = 1200, 100
SCOPE_PRIOR = 0.08
"""The share of requests that are taken to be out of scope when nothing is known about a team's traffic."""

# Requests of another set that no skill of this one serves.
OUT_OF_SCOPE = {"banking77": "metatool", "metatool": "banking77", "sgd_merged": "banking77"}
OUTSIDE_SIGNAL, HISTORY_SIGNAL, CHOICE_SIGNAL = 6, 8, 9


def sample(cases: list[Case], count: int) -> list[Case]:
    return random.Random(0).sample(cases, min(count, len(cases)))


def first_of_each(cases: list[Case], count: int) -> list[Case]:
    seen = Counter[tuple[str, ...]]()
    return [case for case in cases if not seen.update([case.expected]) and seen[case.expected] <= count]


def outcomes(source: SourceLike, cases: list[Case], **lessons: list) -> list[Outcome]:
    catalogue = load_catalogue([source])
    lanes = Lanes(catalogue, Lessons.of(catalogue, **lessons), Settings())
    unseen = Lessons.of(catalogue, calibration=cases, examples=lessons.get("examples", ())).calibration
    found = []
    for english in (True, False):
        some = [c for c in unseen if in_english(c[0], c[3]) == english]
        if len(some) > len(cases) / 4:
            rankings = lanes.get(english=english).rank_many([(c[0], c[3]) for c in some], None, 5, cache=True)
            found += map(outcome, some, rankings)
    return found


def in_small_catalogues(source: Path, cases: list[Case], examples: list[Case]) -> list[Outcome]:
    """Parts of the catalogue, both scattered and of neighbours."""
    skills, draw, found = list(load_catalogue([source])), random.Random(0), []
    for size in (2, 3, 4, 6, 8, 12) * 2:
        start = draw.randrange(len(skills) - size)
        for part in (draw.sample(skills, size), skills[start : start + size]):
            names = {skill.name for skill in part}
            own = [case for case in cases if names.intersection(case.expected[:1])]
            own = [case.model_copy(update={"expected": case.expected[:1]}) for case in own[:40]]
            own += draw.sample([case for case in cases if not case.expected], 10)
            found += outcomes(part, own, examples=[case for case in examples if names.issuperset(case.expected)])
    return found


def runs(sets: Path) -> dict[tuple[str, str], list[Outcome]]:
    trivia = [case for case in read_cases(sets / "clinc150" / "train.jsonl") if not case.expected]
    found = {("workplace", "none"): outcomes(WORKPLACE / "skills", read_cases(WORKPLACE / "examples.jsonl") + trivia)}
    for name in ("clinc150", "banking77", "metatool", "massive_zh", "sgd_merged"):
        val = read_cases(sets / name / "val.jsonl")
        cases = sample([case for case in val if case.expected], CASES) + [case for case in val if not case.expected]
        if name in ("clinc150", "banking77", "sgd_merged"):
            cases += trivia
        if (other := sets / OUT_OF_SCOPE.get(name, "") / "val.jsonl").exists():
            cases += [case.model_copy(update={"expected": ()}) for case in sample(read_cases(other), STRANGERS)]
        cases = [c if c.expected else c.model_copy(update={"history": val[i].history}) for i, c in enumerate(cases)]
        variants: dict[str, dict[str, list]] = {"none": {}}
        if (sets / name / "train10.jsonl").exists():
            ten, train = (read_cases(sets / name / f"{file}.jsonl") for file in ("train10", "train"))
            variants["3 a skill"] = {"examples": first_of_each(ten, 3)}
            variants["10 a skill"] = {"examples": ten}
            variants["30 a skill"] = {"examples": first_of_each([case for case in train if case.expected], 30)}
            strangers = [case for case in cases if not case.expected][::3]
            variants["10, and none"] = {"examples": ten + strangers}
            variants["traffic"] = {"traffic": [case.request for case in sample(train, 6000)]}
        for variant, lessons in variants.items():
            found[name, variant] = outcomes(sets / name / "skills.jsonl", cases, **lessons)
        if name in ("clinc150", "banking77", "metatool"):
            found[name, "small"] = in_small_catalogues(sets / name / "skills.jsonl", cases, [])
            found[name, "small, 10"] = in_small_catalogues(sets / name / "skills.jsonl", cases, ten)
    return found


def fitted(groups: list[list[Outcome]]) -> Confidence:
    """Each run counts alike, and its out-of-scope cases for SCOPE_PRIOR of it."""
    every = [each for group in groups for each in group]
    sizes = [Counter(each.in_scope for each in group) for group in groups]
    share = {True: 1 - SCOPE_PRIOR, False: SCOPE_PRIOR}
    weights = np.array(
        [1000 * share[each.in_scope] / size[each.in_scope] for g, size in zip(groups, sizes, strict=True) for each in g]
    )
    nothing = np.zeros_like(Confidence.shipped().right)
    inside = np.array([each.in_scope for each in every])
    mixed = np.repeat([size[False] > 0 for size in sizes], [len(group) for group in groups])
    in_scope = fit(nothing, every, inside.tolist(), weights * mixed, firmness=5)
    right = fit(nothing, every, [each.right for each in every], weights * inside, firmness=5)
    for table in (in_scope, right):
        # These signals vary in the runs of only one kind, which lends its coefficient to the others.
        table[:, OUTSIDE_SIGNAL] = table[Schooling.EXAMPLES, OUTSIDE_SIGNAL]
        table[:, HISTORY_SIGNAL] = table[Schooling.DESCRIPTION, HISTORY_SIGNAL]
        table[Schooling.TRAFFIC, CHOICE_SIGNAL] = table[Schooling.DESCRIPTION, CHOICE_SIGNAL]
    return Confidence(in_scope, right)


def report(confidence: Confidence, group: list[Outcome]) -> str:
    in_scope, right = np.array([confidence.chances(each.signals) for each in group]).T
    inside, hit = np.array([each[1:] for each in group]).T
    sure = (in_scope * right)[inside]
    gaps = np.bincount(np.minimum(sure * 10, 9).astype(int), sure - hit[inside])
    rejected = f"{np.mean(in_scope[~inside] < 0.5):.2f}" if not inside.all() else "-"
    wrongly = np.mean((hit & (in_scope < 0.5))[inside])
    figures = hit[inside].mean(), sure.mean(), np.abs(gaps).sum() / inside.sum(), wrongly
    return "".join(f"{figure:8.3f}" for figure in figures) + f"{rejected:>8}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped coefficients")
    arguments = parser.parse_args()
    found = runs(arguments.sets)
    print(f"{'left out':24}    top1    mean     ece  right but none, none_recall")
    for left_out in dict.fromkeys(name for name, _ in found):
        confidence = fitted([group for (name, _), group in found.items() if name != left_out])
        for (name, variant), group in found.items():
            if name == left_out:
                print(f"{name:12}{variant:12}{report(confidence, group)}")
    if arguments.write:
        tables = [
            f'  "{name}": [\n' + ",\n".join(f"    {json.dumps(row)}" for row in rows.round(3).tolist()) + "\n  ]"
            for name, rows in vars(fitted(list(found.values()))).items()
        ]
        SHIPPED.write_text("{\n" + ",\n".join(tables) + "\n}\n")


if __name__ == "__main__":
    main()
