"""skillpick lint"""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import one_line, print_json
from skillpick.errors import SkillpickError
from skillpick.router.router import Router
from skillpick.settings import Settings

if TYPE_CHECKING:
    from skillpick.improve.lint import Finding

_SHOWN = 5


@with_routing_options
def lint(
    settings: Settings,
    ignore: Annotated[list[str] | None, Option(metavar="RULE", help="Leave out this rule. Repeatable.")] = None,
    show_all: Annotated[bool, Option("--all", help=f"Show every finding, not the worst {_SHOWN} of a rule.")] = False,
    strict: Annotated[bool, Option("--strict", help="Exit 1 if anything is found.")] = False,
    json: Json = False,
) -> None:
    """Find weak wording and skills that overlap. Needs no cases."""
    from skillpick.improve.lint import RULES, findings

    for rule in ignore or ():
        if rule not in RULES:
            raise SkillpickError(f'--ignore: there is no rule "{rule}". The rules are {", ".join(RULES)}.')
    router = Router.from_settings(settings)
    found, catalogue = findings(router, ignore or ()), router.catalogue
    if json:
        print_json({"skills": len(catalogue), "findings": [finding.to_dict() for finding in found]})
    else:
        for rule, group in groupby(found, lambda finding: finding.rule):
            _print_rule(f"{RULES[rule]} ({rule})", list(group), None if show_all else _SHOWN)
        print(f"Skills: {len(catalogue):,}. Findings: {len(found):,}.")
    if strict and (found or not catalogue.complete):
        raise Exit(1)


def _print_rule(title: str, findings: "list[Finding]", most: int | None) -> None:
    print(f"{title}: {len(findings):,}\n")
    for finding in findings[:most]:
        names = ", ".join(skill.name for skill in finding.skills[:_SHOWN])
        print(f"  {one_line(names)}  ({one_line(finding.skills[0].place)})")
        print(f"    {one_line(finding.problem)}\n    Fix: {one_line(finding.fix)}\n")
    if most and len(findings) > most:
        print(f"  And {len(findings) - most:,} more: --all shows them.\n")
