"""Whether a router is good enough to release."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from skillpick.eval.baseline import Baseline
from skillpick.eval.checks import Check, floor_checks
from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.eval.screening import Screened, once, screen
from skillpick.eval.unknown import unknown_skills
from skillpick.router.router import Router
from skillpick.settings import Gate
from skillpick.skills.case import Case
from skillpick.skills.catalogue import Catalogue

_MOST_FITTED = 0.1
_DEAD_FROM_CASES = 10
_NAMED = 10


@dataclass(frozen=True)
class Verdict:
    checks: list[Check]
    evaluation: Evaluation
    """Of the cases that count. It has no results if none does."""
    screened: Screened
    model_labels_left_out: int

    @property
    def passed(self) -> bool:
        return not self.reasons

    @property
    def reasons(self) -> list[str]:
        return [check.message for check in self.checks if not check.passed]

    @property
    def labels(self) -> dict[str, int]:
        """Who labelled the cases that count."""
        counts = Counter(result.case.labelled_by or "unstated" for result in self.evaluation.results)
        return {who: counts[who] for who in ("person", "model", "unstated")}

    @property
    def lenient(self) -> dict[str, int]:
        """The cases that are easier to get right than those with one skill, which has to come first."""
        in_scope = [result for result in self.evaluation.results if result.expected]
        return {
            "needs_all": sum(result.case.needs_all for result in in_scope),
            "any_of_several": sum(len(result.expected) > 1 and not result.case.needs_all for result in in_scope),
        }

    def to_dict(self) -> dict[str, Any]:
        """As `skillpick gate --json` prints it."""
        evaluation = self.evaluation
        return {
            "passed": self.passed,
            "reasons": self.reasons,
            "checks": [check._asdict() for check in self.checks],
            **{name: rate.value for name, rate in evaluation.rates.items()},
            "cases": len(evaluation.results),
            "labels": self.labels,
            "lenient": self.lenient,
            "skills_without_cases": len(evaluation.uncovered),
            "left_out": {
                "duplicates": self.screened.duplicates,
                "model_labels": self.model_labels_left_out,
                "fitted": [{"request": case.request, "place": case.place} for case in self.screened.fitted],
            },
            "revision": evaluation.router.revision,
        } | (Baseline.of(evaluation).model_dump() if evaluation.results else {})


def gate(router: Router, cases: Sequence[Case], rules: Gate | None = None, baseline: Baseline | None = None) -> Verdict:
    """`rules` are the router's own [gate] settings unless given, and `baseline` the file that they name."""
    rules = rules or router.settings.gate
    if not baseline and rules.baseline:
        baseline = Baseline.read(rules.baseline)

    trusted = [case for case in cases if rules.allow_model_labels or case.labelled_by != "model"]
    screened = screen(trusted, router)
    results = evaluate(router, screened.cases, allow_unknown=True).results if screened.cases else []
    evaluation = Evaluation(router, list(once(results).values()))

    checks = [*_soundness(router.catalogue, cases), _unseen(screened)]
    if evaluation.rates["top1"].total:
        checks += [*floor_checks(evaluation, rules), _no_dead_skill(evaluation)]
        checks += baseline.checks(evaluation.results, cases) if baseline else ()
    else:
        fix = "Label some" if len(trusted) == len(cases) else "A model's labels count only with --allow-model-labels"
        checks.append(Check("cases", False, f"No case that counts expects a skill. {fix}."))
    return Verdict(checks, evaluation, screened, len(cases) - len(trusted))


def _soundness(catalogue: Catalogue, cases: Sequence[Case]) -> Iterator[Check]:
    yield _none_of("catalogue", catalogue.problems, "The catalogue is complete.", "The catalogue is incomplete:")
    stale = [f'"{name}"' for name in catalogue.stale_overlay]
    yield _none_of("overlay", stale, "No overlay entry is stale.", "Stale overlay entries match no skill:", ", ")
    unknown = list(unknown_skills(catalogue, cases).values())
    yield _none_of("expected skills", unknown, "Every expected skill exists.", "Cases expect an unknown skill:")


def _unseen(screened: Screened) -> Check:
    fitted, distinct = len(screened.fitted), screened.distinct
    said = f"The router was fitted on {fitted:,} of the {distinct:,} cases"
    if fitted <= _MOST_FITTED * distinct:
        return Check("unseen cases", True, f"{said}.")
    fix = "Keep test cases out of the examples, the calibration cases and the traffic."
    return Check("unseen cases", False, f"{said}, which is over {_MOST_FITTED:.0%}. {fix}")


def _no_dead_skill(evaluation: Evaluation) -> Check:
    dead = [
        f"{name} (0 of {len(results):,})"
        for name, results in evaluation.by_skill.items()
        if len(results) >= _DEAD_FROM_CASES and not any(result.right for result in results)
    ]
    fine = f"No skill with {_DEAD_FROM_CASES} or more cases gets none right."
    return _none_of("every skill", dead, fine, "Skills get none of their cases right:", ", ")


def _none_of(name: str, faults: Sequence[object], fine: str, heading: str, between: str = " ") -> Check:
    if not faults:
        return Check(name, True, fine)
    listed = between.join(map(str, faults[:_NAMED]))
    if len(faults) > _NAMED:
        listed += f" (and {len(faults) - _NAMED:,} more)"
    return Check(name, False, f"{heading} {listed}{'' if listed.endswith(('.', '?')) else '.'}")
