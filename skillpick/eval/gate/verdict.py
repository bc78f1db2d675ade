"""What the gate found."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from skillpick.eval.baseline import Baseline
from skillpick.eval.checks import Check
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.gate.regression import Broken
from skillpick.eval.runs import RunEvaluation
from skillpick.eval.screening import Screened


@dataclass(frozen=True)
class Verdict:
    checks: list[Check]
    evaluation: Evaluation
    """Of the cases that count. It has no results if none does."""
    screened: Screened
    model_labels_left_out: int
    broken: list[Broken]
    """Every case that did better in the baseline. Those that now select a wrong skill come first."""
    runs: RunEvaluation | None = None

    @property
    def baseline(self) -> Baseline | None:
        """None if nothing was measured."""
        is_measured = self.evaluation.results or (self.runs and self.runs.results)
        return Baseline.of(self.evaluation, self.runs) if is_measured else None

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
        evaluation, baseline = self.evaluation, self.baseline
        return {
            "passed": self.passed,
            "reasons": self.reasons,
            "checks": [check._asdict() for check in self.checks],
            "broken": [each.to_dict() for each in self.broken],
            **evaluation.shares,
            "cases": len(evaluation.results),
            "labels": self.labels,
            "lenient": self.lenient,
            "skills_without_cases": len(evaluation.uncovered),
            "left_out": {
                "duplicates": self.screened.duplicates,
                "model_labels": self.model_labels_left_out,
                "fitted": [leak.to_dict() for leak in self.screened.fitted],
            },
            "revision": evaluation.router.revision,
            **(baseline.model_dump() if baseline else {}),
            **(self.runs.to_dict() if self.runs else {}),
        }
