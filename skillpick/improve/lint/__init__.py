"""What is wrong with a catalogue, as far as can be told without cases."""

from collections.abc import Collection

from skillpick.improve.lint.finding import RULES, Finding
from skillpick.improve.lint.overlap import duplicates, overlaps
from skillpick.improve.lint.parameters import check_parameters
from skillpick.improve.lint.wording import check_description, check_name
from skillpick.router.router import Router

__all__ = ["RULES", "Finding", "findings"]


def findings(router: Router, ignore: Collection[str] = ()) -> list[Finding]:
    """In the order of RULES, and within a rule the worst first."""
    checks = (check_description, check_name, check_parameters)
    found = [finding for skill in router.catalogue for check in checks for finding in check(skill)]
    found += duplicates(router.catalogue)
    if "overlap" not in ignore:
        found += overlaps(router)
    order = list(RULES)
    kept = (finding for finding in found if finding.rule not in ignore)
    return sorted(kept, key=lambda finding: (order.index(finding.rule), -finding.weight))
