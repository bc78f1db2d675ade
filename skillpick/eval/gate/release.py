"""All that `skillpick gate` checks. Apart from `gate`, which a service calls on every change and which runs no code."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.eval.baseline import Baseline
from skillpick.eval.checks import Check
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.gate import Verdict, gate
from skillpick.eval.task_cases import completion_check, evaluate_tasks
from skillpick.router.router import Router
from skillpick.runtime.backends.folder.testing import run_tests
from skillpick.settings import Gate
from skillpick.skills.case import Case


def gate_release(router: Router, cases: Sequence[Case], rules: Gate, tasks: Sequence[Path]) -> Verdict:
    """Also runs the tests of folder skills, and the task cases in `tasks`. With only those, routing is not gated."""
    verdict = gate(router, cases, rules)
    checks = [each for each in verdict.checks if cases or not tasks or each.name in ("catalogue", "overlay")]
    checks += [Check(f"tests of {each.skill}", each.passed, str(each)) for each in run_tests(router.catalogue)]
    checks += [completion_check(evaluate_tasks(tasks, router.settings), router.settings)] if tasks else []
    return replace(verdict, checks=checks)


def forecast(evaluation: Evaluation, cases: Sequence[Case], rules: Gate) -> Verdict:
    """What the gate would say of routing, for the reports of other commands. A bad baseline does not stop those."""
    baseline, faults = None, []
    try:
        baseline = Baseline.read(rules.baseline) if rules.baseline else None
    except SkillpickError as error:
        faults.append(Check("baseline", False, str(error)))
    verdict = gate(evaluation.router, cases, rules.model_copy(update={"baseline": None}), baseline, evaluation.results)
    return replace(verdict, checks=verdict.checks + faults)
