"""What is wrong with a catalogue, as far as can be told without cases."""

from collections.abc import Collection, Sequence

from skillpick.improve.lint.finding import RULES, Finding
from skillpick.improve.lint.overlap import duplicates, neighbours, overlaps
from skillpick.improve.lint.parameters import check_parameters
from skillpick.improve.lint.wording import check_description, check_name
from skillpick.router.router import Router
from skillpick.skills.skill import Skill

__all__ = ["RULES", "Finding", "findings", "findings_of", "neighbours"]


def findings(router: Router, ignore: Collection[str] = (), among: Sequence[Skill] | None = None) -> list[Finding]:
    """In the order of RULES, and within a rule the worst first. `among` keeps to some of the router's skills."""
    checks, skills = (check_description, check_name, check_parameters), among or router.catalogue.skills
    found = [finding for skill in skills for check in checks for finding in check(skill)]
    found += duplicates(skills)
    if "overlap" not in ignore:
        found += overlaps(router, among=skills)
    order = list(RULES)
    kept = (finding for finding in found if finding.rule not in ignore)
    return sorted(kept, key=lambda finding: (order.index(finding.rule), -finding.weight))


def findings_of(router: Router, skill: Skill) -> list[Finding]:
    """Only its neighbours are compared with it, so this is quick in any catalogue."""
    return [each for each in findings(router, among=[skill, *neighbours(router, skill)]) if skill in each.skills]
