"""Whether a change to a catalogue did more than noise would."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal

from skillpick.errors import SkillpickError
from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.eval.findings.moves import Moves
from skillpick.eval.result import Result
from skillpick.eval.screening import Screened, once, screen
from skillpick.eval.stats import ALPHA, Paired, holm
from skillpick.eval.unknown import unknown_skills
from skillpick.router.router import Router
from skillpick.runtime.versions.compatibility import schema_changes
from skillpick.skills.case import Case

log = logging.getLogger("skillpick")

Metric = Literal["accuracy", "top1", "recall_at_k"]
_OUTCOME = {"accuracy": "right", "top1": "top1", "recall_at_k": "recalled"}


@dataclass(frozen=True)
class Comparison:
    before: Evaluation
    after: Evaluation
    metric: Metric
    screened: Screened

    @cached_property
    def counted(self) -> list[Result]:
        """The cases that the metric counts."""
        return [result for result in self.after.results if self.metric == "accuracy" or result.expected]

    @cached_property
    def moves(self) -> Moves:
        return Moves.between(self.before, self.after, attrgetter(_OUTCOME[self.metric]))

    @property
    def test(self) -> Paired:
        return Paired(len(self.counted), fixed=len(self.moves.fixed), broken=len(self.moves.broken))

    def by_skill(self) -> list[dict[str, Any]]:
        """The skills whose cases moved, the clearest change first."""
        cases = _per_skill(self.counted)
        fixed, broken = (_per_skill(move.after for move in moves) for moves in (self.moves.fixed, self.moves.broken))
        # A skill none of whose cases moved was not put to the test, so it does not make the correction harsher.
        tests = {name: Paired(cases[name], fixed=fixed[name], broken=broken[name]) for name in fixed + broken}
        rows = [
            {"skill": name, **test._asdict(), "p_value": p_value, "verdict": verdict_of(test, p_value)}
            for (name, test), p_value in zip(
                tests.items(), holm([test.p_value for test in tests.values()]), strict=True
            )
        ]
        return sorted(rows, key=lambda row: (row["p_value"], -abs(row["fixed"] - row["broken"]), row["skill"]))

    def robbed(self) -> list[dict[str, Any]]:
        """The requests that a new or changed skill took from a neighbour which had them right."""
        taken = defaultdict[tuple[str, str], list[str]](list)
        for before, after, _ in self.moves.broken:
            if before.top1 and not after.top1 and after.first in self.changed:
                taken[before.first, after.first].append(after.case.request)
        ordered = sorted(taken.items(), key=lambda each: (-len(each[1]), each[0]))
        return [{"skill": skill, "by": by, "requests": requests} for (skill, by), requests in ordered]

    @cached_property
    def changed(self) -> set[str]:
        """The skills that are new, or have other fields or examples."""
        old, new = _definitions(self.before.router), _definitions(self.after.router)
        return {name for name, definition in new.items() if old.get(name) != definition}

    def to_dict(self) -> dict[str, Any]:
        """As `skillpick compare --json` prints it."""
        test = self.test
        return {
            "verdict": verdict_of(test, test.p_value),
            "metric": self.metric,
            "estimate": all(result.case.labelled_by == "model" for result in self.counted),
            "before": _summary(self.before),
            "after": _summary(self.after),
            "change": test.change,
            "interval": test.interval,
            "p_value": test.p_value,
            "cases": test.cases,
            "left_out": {"duplicates": self.screened.duplicates, "fitted": len(self.screened.fitted)},
            "changed_skills": sorted(self.changed),
            "schema_changes": [
                each.to_dict() for each in schema_changes(self.before.router.catalogue, self.after.router.catalogue)
            ],
            "by_skill": self.by_skill(),
            "robbed": self.robbed(),
            "fixed": [move.to_dict() for move in self.moves.fixed],
            "broken": [move.to_dict() for move in self.moves.broken],
        }


def compare(before: Router, after: Router, cases: Sequence[Case], metric: Metric = "accuracy") -> Comparison:
    """Repeats would overstate the evidence, and a case that either was fitted on is none, so both are left out."""
    _check_names(before, after, cases)
    screened = screen(cases, before, after)
    if not screened.cases:
        raise SkillpickError("the routers were fitted on every case. Compare on cases that neither has seen.")
    old, new = (once(evaluate(router, screened.cases, allow_unknown=True).results) for router in (before, after))
    comparison = Comparison(Evaluation(before, [*old.values()]), Evaluation(after, [*new.values()]), metric, screened)
    if not comparison.counted:
        raise SkillpickError(f"no case expects a skill, so there is no {metric} to compare.")
    return comparison


def _per_skill(results: Iterable[Result]) -> Counter[str]:
    return Counter(name for result in results for name in result.expected or result.avoided)


def _check_names(before: Router, after: Router, cases: Sequence[Case]) -> None:
    """A skill that only one side has was added or removed. One that neither has is a slip."""
    old, new = (unknown_skills(router.catalogue, cases) for router in (before, after))
    for name, unknown in new.items():
        if name in old:
            raise SkillpickError(str(unknown))
    for side, lacking in (("before", old), ("after", new)):
        if lacking:
            log.warning(
                "The catalogue %s lacks these skills, so their cases are wrong there: %.300s", side, ", ".join(lacking)
            )


def verdict_of(test: Paired, p_value: float) -> str:
    return "no evidence" if p_value >= ALPHA else "better" if test.change > 0 else "worse"


def _summary(evaluation: Evaluation) -> dict[str, Any]:
    return evaluation.shares | {
        "tokens_saved": evaluation.tokens_saved(evaluation.results),
        "revision": evaluation.router.revision,
    }


def _definitions(router: Router) -> dict[str, object]:
    examples = defaultdict[int, set[str]](set)
    for example in router.training.examples:
        for position in example.expected:
            examples[position].add(example.request)
    return {skill.name: (skill, examples[position]) for position, skill in enumerate(router.catalogue)}
