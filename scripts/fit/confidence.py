"""The two regressions of confidence. Each set is first left out of the fit, to show how they do on an unseen one."""

import random
from collections import Counter
from dataclasses import astuple
from pathlib import Path

import numpy as np

from skillpick.router.calibrate.confidence import Confidence, Features, Observation, design_matrix, fit_logistic
from skillpick.router.learn.data import TrainingData
from skillpick.router.pipeline import Pipelines
from skillpick.router.query.language import detect_language
from skillpick.router.retrieve.scores import Supervision
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases
from skillpick.skills.sources import SourceLike, load_catalogue

WORKPLACE = Path(__file__).parents[2] / "examples" / "workplace"
CASES, BORROWED = 1200, 100
SCOPE_PRIOR = 0.08
"""The share of requests that are taken to be out of scope when nothing is known about a team's traffic."""

# Requests of another set that no skill of this one serves.
OUT_OF_SCOPE = {"banking77": "metatool", "metatool": "banking77", "sgd_merged": "banking77"}
L2 = 5


def sample(cases: list[Case], count: int) -> list[Case]:
    return random.Random(0).sample(cases, min(count, len(cases)))


def first_of_each(cases: list[Case], count: int) -> list[Case]:
    seen = Counter[tuple[str, ...]]()
    return [case for case in cases if not seen.update([case.expected]) and seen[case.expected] <= count]


def observe(source: SourceLike, cases: list[Case], **training: list) -> list[Observation]:
    catalogue = load_catalogue([source])
    pipelines = Pipelines(catalogue, TrainingData.of(catalogue, **training), Settings())
    unseen = TrainingData.of(catalogue, calibration=cases, examples=training.get("examples", ())).calibration
    found = []
    for language in ("english", "chinese"):
        some = [case for case in unseen if detect_language(case.request, case.history) == language]
        if len(some) > len(cases) / 4:
            pipeline = pipelines.get(language)
            rankings = pipeline.rank_many([(case.request, case.history) for case in some], None, 5, cache=True)
            found += (Observation.of(r, pipeline.fit.ranker, c.expected) for r, c in zip(rankings, some, strict=True))
    return found


def in_small_catalogues(source: Path, cases: list[Case], examples: list[Case]) -> list[Observation]:
    """Parts of the catalogue, both scattered and of neighbours."""
    skills, draw, found = list(load_catalogue([source])), random.Random(0), []
    for size in (2, 3, 4, 6, 8, 12) * 2:
        start = draw.randrange(len(skills) - size)
        for part in (draw.sample(skills, size), skills[start : start + size]):
            names = {skill.name for skill in part}
            own = [case for case in cases if names.intersection(case.expected[:1])]
            own = [case.model_copy(update={"expected": case.expected[:1]}) for case in own[:40]]
            own += draw.sample([case for case in cases if not case.expected], 10)
            found += observe(part, own, examples=[case for case in examples if names.issuperset(case.expected)])
    return found


def runs(sets: Path) -> dict[tuple[str, str], list[Observation]]:
    trivia = [case for case in read_cases(sets / "clinc150" / "train.jsonl") if not case.expected]
    found = {("workplace", "none"): observe(WORKPLACE / "skills", read_cases(WORKPLACE / "examples.jsonl") + trivia)}
    for name in ("clinc150", "banking77", "metatool", "massive_zh", "sgd_merged"):
        val = read_cases(sets / name / "val.jsonl")
        cases = sample([case for case in val if case.expected], CASES) + [case for case in val if not case.expected]
        if name in ("clinc150", "banking77", "sgd_merged"):
            cases += trivia
        if (other := sets / OUT_OF_SCOPE.get(name, "") / "val.jsonl").exists():
            cases += [case.model_copy(update={"expected": ()}) for case in sample(read_cases(other), BORROWED)]
        cases = [c if c.expected else c.model_copy(update={"history": val[i].history}) for i, c in enumerate(cases)]
        variants: dict[str, dict[str, list]] = {"none": {}}
        if (sets / name / "train10.jsonl").exists():
            ten, train = (read_cases(sets / name / f"{file}.jsonl") for file in ("train10", "train"))
            variants["3 a skill"] = {"examples": first_of_each(ten, 3)}
            variants["10 a skill"] = {"examples": ten}
            variants["30 a skill"] = {"examples": first_of_each([case for case in train if case.expected], 30)}
            out_of_scope = [case for case in cases if not case.expected][::3]
            variants["10, and none"] = {"examples": ten + out_of_scope}
            variants["traffic"] = {"traffic": [case.request for case in sample(train, 6000)]}
        for variant, training in variants.items():
            found[name, variant] = observe(sets / name / "skills.jsonl", cases, **training)
        if name in ("clinc150", "banking77", "metatool"):
            found[name, "small"] = in_small_catalogues(sets / name / "skills.jsonl", cases, [])
            found[name, "small, 10"] = in_small_catalogues(sets / name / "skills.jsonl", cases, ten)
    return found


def fitted(groups: list[list[Observation]]) -> Confidence:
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
    design = design_matrix(every)
    in_scope = fit_logistic(nothing, L2, design, inside.tolist(), weights * mixed)
    right = fit_logistic(nothing, L2, design, [each.right for each in every], weights * inside)
    outside, history, choices = map(Features._fields.index, ("out_of_scope", "from_history", "choices"))
    for table in (in_scope, right):
        # These features vary in the runs of only one kind of supervision, so the others take its coefficient.
        table[:, outside] = table[Supervision.EXAMPLES, outside]
        table[Supervision.TRAFFIC, choices] = table[Supervision.DESCRIPTION, choices]
    # follow_ups.py fits these, on more kinds of conversation.
    in_scope[:, history], right[:, history] = (each[:, history] for each in astuple(Confidence.shipped()))
    return Confidence(in_scope, right)


def report(confidence: Confidence, group: list[Observation]) -> str:
    in_scope, right = np.array([confidence.probabilities(each.match) for each in group]).T
    inside, hit = np.array([each[1:] for each in group]).T
    sure = (in_scope * right)[inside]
    gaps = np.bincount(np.minimum(sure * 10, 9).astype(int), sure - hit[inside])
    rejected = f"{np.mean(in_scope[~inside] < 0.5):.2f}" if not inside.all() else "-"
    wrongly = np.mean((hit & (in_scope < 0.5))[inside])
    figures = hit[inside].mean(), sure.mean(), np.abs(gaps).sum() / inside.sum(), wrongly
    return "".join(f"{figure:8.3f}" for figure in figures) + f"{rejected:>8}"


def fit(sets: Path) -> dict:
    found = runs(sets)
    print(f"{'left out':24}    top1    mean     ece  right but none, none_recall")
    for left_out in dict.fromkeys(name for name, _ in found):
        confidence = fitted([group for (name, _), group in found.items() if name != left_out])
        for (name, variant), group in found.items():
            if name == left_out:
                print(f"{name:12}{variant:12}{report(confidence, group)}")
    kinds = [kind.name.lower() for kind in Supervision]
    return {
        name: {
            feature: dict(zip(kinds, column, strict=True))
            for feature, column in zip(Features._fields, table.T.round(3).tolist(), strict=True)
        }
        for name, table in vars(fitted(list(found.values()))).items()
    }
