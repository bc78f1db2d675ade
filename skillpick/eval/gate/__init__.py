"""Whether a router is good enough to release."""

from collections.abc import Sequence
from dataclasses import replace

from skillpick.eval.baseline import Baseline, case_key
from skillpick.eval.checks import Check
from skillpick.eval.evaluation import Evaluation, evaluate
from skillpick.eval.gate.floors import floor_checks
from skillpick.eval.gate.regression import Broken, Regression
from skillpick.eval.gate.runs import run_checks
from skillpick.eval.gate.soundness import described, no_dead_skill, soundness, unseen
from skillpick.eval.gate.verdict import Verdict
from skillpick.eval.result import Result
from skillpick.eval.runs import evaluate_runs
from skillpick.eval.screening import once, screen, without
from skillpick.router.router import Router
from skillpick.settings import Gate
from skillpick.skills.case import Case, without_starters

__all__ = ["Broken", "Verdict", "gate"]

_WORST_WHEN_WRONG = {"accuracy", "top1", "recall_at_k", "none_recall", "every"}
"""The first words of the checks that hold however a case goes, if they hold when it selects a wrong skill."""


def gate(
    router: Router,
    cases: Sequence[Case],
    rules: Gate | None = None,
    baseline: Baseline | None = None,
    routed: Sequence[Result] = (),
) -> Verdict:
    """`rules` are the router's own [gate] settings unless given, and `baseline` the file that they name.

    `routed` are results of this router that are at hand, so that no second opinion is paid for twice.
    """
    rules = rules or router.settings.gate
    if not baseline and rules.baseline:
        baseline = Baseline.read(rules.baseline)

    cases = without_starters(cases)
    trusted = [case for case in cases if rules.allow_model_labels or case.labelled_by != "model"]
    screened = screen(trusted, router)
    evaluation = Evaluation(router, _results(router, screened.cases, routed))

    checks = [*soundness(router.catalogue, cases), unseen(screened)]
    checks += [described(router.catalogue, cases)] if rules.require_descriptions else []
    leaked, unaided = _results(router, [leak.case for leak in screened.fitted], routed), []
    if leaked and evaluation.results and _could_decide(leaked, evaluation, rules, baseline):
        unaided = _results(without(router, screened.copies), [leak.case for leak in screened.fitted])
    regression = baseline and Regression(baseline, evaluation, cases, leaked, unaided)
    runs = evaluate_runs(router, cases)
    of_runs = list(run_checks(runs, rules, baseline))
    is_limited = runs and any(check.name != "unseen runs" for check in of_runs)
    if evaluation.rates["top1"].total:
        checks += _floors(evaluation, unaided, rules)
        checks += regression.checks() if regression else ()
        checks += regression.description_checks() if regression and rules.require_descriptions else ()
    elif not (is_limited and all(case.from_run for case in cases) and not rules.limits_cases):
        fix = "Add real requests with their skills, by hand or with skillpick label"
        if len(trusted) < len(cases):
            fix += ". A model's labels count only with --allow-model-labels or gate.allow_model_labels"
        fix += ". To gate runs alone, set a floor of call_recall or run_recall" if runs else ""
        checks.append(Check("cases", False, f"No case that counts expects a skill. {fix}."))
    broken = regression.broken() if regression else []
    return Verdict(checks + of_runs, evaluation, screened, len(cases) - len(trusted), broken, runs)


def _could_decide(leaked: list[Result], evaluation: Evaluation, rules: Gate, baseline: Baseline | None) -> bool:
    """Whether it matters how the seen cases go without their copies. Finding that out takes another fit."""
    marks = baseline.marks() if baseline else {}
    if any(not marks[key].seen for key in (case_key(each.case) for each in leaked) if key in marks):
        return True
    checks = _floors(evaluation, [], rules)
    if any(check.name.split()[0] not in _WORST_WHEN_WRONG for check in checks):
        return True
    wrong = [replace(each, decision="select", first=next(iter(each.avoided), ""), offered=()) for each in leaked]
    return _floors(evaluation, wrong, rules) != checks


def _floors(evaluation: Evaluation, unaided: list[Result], rules: Gate) -> list[Check]:
    """They must also hold with the seen cases put back. Otherwise, copying the failures would take them out."""
    checks = {check.name: check for check in (*floor_checks(evaluation, rules), no_dead_skill(evaluation))}
    if unaided:
        whole = Evaluation(evaluation.router, evaluation.results + unaided)
        how = f"That is with the {len(unaided):,} seen cases put back, and routed without their copies."
        for check in (*floor_checks(whole, rules.model_copy(update={"max_latency_ms": None})), no_dead_skill(whole)):
            if not check.passed and check.name in checks and checks[check.name].passed:
                checks[check.name] = check._replace(message=f"{check.message} {how}")
    return list(checks.values())


def _results(router: Router, cases: Sequence[Case], routed: Sequence[Result] = ()) -> list[Result]:
    known = {id(result.case): result for result in routed}
    if new := [case for case in cases if id(case) not in known]:
        known |= {id(result.case): result for result in evaluate(router, new, allow_unknown=True).results}
    return list(once(known[id(case)] for case in cases).values())
