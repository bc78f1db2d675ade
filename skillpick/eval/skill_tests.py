"""The tests of folder skills, as checks of the gate."""

from skillpick.eval.checks import Check
from skillpick.runtime.testing import run_tests
from skillpick.skills.catalogue import Catalogue


def skill_test_checks(catalogue: Catalogue) -> list[Check]:
    """Apart from `gate` itself, which a service calls on every change and which must run no skill's code."""
    return [Check(f"tests of {each.skill}", each.passed, str(each)) for each in run_tests(catalogue)]
