"""Whether a router is good enough to release."""

from collections.abc import Sequence

from skillpick.eval.baseline import Baseline
from skillpick.eval.checks import Check
from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.eval.gate.floors import floor_checks
from skillpick.eval.gate.regression import Broken, Regression
from skillpick.eval.gate.soundness import described, no_dead_skill, soundness, unseen
from skillpick.eval.gate.verdict import Verdict
from skillpick.eval.result import Result
from skillpick.eval.screening import once, screen
from skillpick.router.router import Router
from skillpick.settings import Gate
from skillpick.skills.case import Case

__all__ = ["Broken", "Verdict", "gate"]


def gate(router: Router, cases: Sequence[Case], rules: Gate | None = None, baseline: Baseline | None = None) -> Verdict:
    """`rules` are the router's own [gate] settings unless given, and `baseline` the file that they name."""
    rules = rules or router.settings.gate
    if not baseline and rules.baseline:
        baseline = Baseline.read(rules.baseline)

    trusted = [case for case in cases if rules.allow_model_labels or case.labelled_by != "model"]
    screened = screen(trusted, router)
    evaluation = Evaluation(router, _results(router, screened.cases))

    checks = [*soundness(router.catalogue, cases), unseen(screened)]
    checks += [described(router, cases)] if rules.require_descriptions else []
    leaked = [leak.case for leak in screened.fitted]
    regression = baseline and Regression(baseline, evaluation, cases, _results(router, leaked))
    if evaluation.rates["top1"].total:
        checks += [*floor_checks(evaluation, rules), no_dead_skill(evaluation)]
        checks += regression.checks() if regression else ()
    else:
        fix = "Add real requests with their skills, by hand or with skillpick label"
        if len(trusted) < len(cases):
            fix += ". A model's labels count only with --allow-model-labels or gate.allow_model_labels"
        checks.append(Check("cases", False, f"No case that counts expects a skill. {fix}."))
    return Verdict(checks, evaluation, screened, len(cases) - len(trusted), regression.broken() if regression else [])


def _results(router: Router, cases: Sequence[Case]) -> list[Result]:
    return list(once(evaluate(router, cases, allow_unknown=True).results).values()) if cases else []
