"""All that `skillpick gate` checks. Apart from `gate`, which a service calls on every change and which runs no code."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skillpick.eval.checks import Check
from skillpick.eval.gate import Verdict, gate
from skillpick.eval.task_cases import completion_checks
from skillpick.router.router import Router
from skillpick.runtime.backends.folder.testing import run_tests
from skillpick.settings import Gate
from skillpick.skills.case import Case


def gate_release(router: Router, cases: Sequence[Case], rules: Gate, tasks: Sequence[Path]) -> Verdict:
    """Also runs the tests of folder skills, and the task cases in `tasks`. With only those, routing is not gated."""
    verdict = gate(router, cases, rules)
    checks = [each for each in verdict.checks if cases or not tasks or each.name in ("catalogue", "overlay")]
    checks += [Check(f"tests of {each.skill}", each.passed, str(each)) for each in run_tests(router.catalogue)]
    return replace(verdict, checks=checks + completion_checks(tasks, router.settings))
