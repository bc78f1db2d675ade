"""The one gate that file edits, published skills and accepted feedback all pass."""

from collections.abc import Sequence
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.eval.baseline import Baseline
from skillpick.eval.gate import Verdict, gate
from skillpick.library.edition import Edition
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases

_FAILURES_SHOWN = 100


class Refused(SkillpickError):
    def __init__(self, reasons: Sequence[str]) -> None:
        super().__init__(f"the gate refused the change. {' '.join(reasons)}")
        self.reasons = list(reasons)


def configured_cases(settings: Settings) -> list[Case]:
    return [case for file in settings.cases for case in read_cases(file)]


def admit(candidate: Edition, live: Edition) -> Verdict | None:
    """Raises unless the candidate may replace what is live. Without cases there is no verdict."""
    if not candidate.settings.cases:
        return None
    cases = configured_cases(candidate.settings)
    before = gate(live.router, cases) if live.skills else None
    baseline = Baseline.of(before.evaluation) if before and before.evaluation.results else None
    verdict = gate(candidate.router, cases, baseline=baseline)

    excused = set()
    # A catalogue that is under its floor could otherwise never be improved in steps.
    if before and _right(verdict) >= _right(before):
        excused = {check.name for check in before.checks if not check.passed} - {"catalogue", "cases"}
    if reasons := [check.message for check in verdict.checks if not check.passed and check.name not in excused]:
        if before and (lost := _right(before) - _right(verdict)) > 0:
            reasons.append(f"It gets {lost:,} fewer right than the live revision.")
        raise Refused(reasons)
    return verdict


def report(verdict: Verdict) -> dict[str, Any]:
    evaluation = verdict.evaluation
    return {
        "revision": evaluation.router.revision,
        "passed": verdict.passed,
        "checks": [check._asdict() for check in verdict.checks],
        "cases": len(evaluation.results),
        "labels": verdict.labels,
        "metrics": {name: rate.value for name, rate in evaluation.rates.items()},
        "failures": [result.to_dict() for result in evaluation.failures[:_FAILURES_SHOWN]],
    }


def _right(verdict: Verdict) -> int:
    return sum(result.right for result in verdict.evaluation.results)
