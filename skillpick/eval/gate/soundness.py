"""Checks that a good average could otherwise hide."""

from collections.abc import Iterator, Sequence

from skillpick.eval.checks import Check, none_of
from skillpick.eval.descriptions import placeholders
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.screening import Screened
from skillpick.eval.unknown import unknown_skills
from skillpick.skills.case import Case
from skillpick.skills.catalogue import Catalogue

_MOST_VERBATIM, _MOST_FITTED = 0.1, 1 / 3
"""Of the cases. People word things alike, so honest examples resemble some; docs/gate.md has the measured shares."""
_MOST_UNDESCRIBED = 0.1
_DEAD_FROM_CASES = 10


def soundness(catalogue: Catalogue, cases: Sequence[Case]) -> Iterator[Check]:
    yield none_of("catalogue", catalogue.problems, "The catalogue is complete.", "The catalogue is incomplete:")
    stale = [f'"{name}"' for name in catalogue.stale_overlay]
    yield none_of("overlay", stale, "No overlay entry is stale.", "Stale overlay entries match no skill:", ", ")
    unknown = list(unknown_skills(catalogue, cases).values())
    yield none_of("expected skills", unknown, "Every expected skill exists.", "Cases expect an unknown skill:")


def unseen(screened: Screened) -> Check:
    """Past these shares, the cases were copied, and tell little about new requests."""
    fitted, distinct = len(screened.fitted), screened.distinct
    verbatim = sum(leak.verbatim for leak in screened.fitted)
    said = f"The router was fitted on {verbatim:,} of the {distinct:,} cases"
    near = f"near copies of {fitted - verbatim:,} more"
    fix = "Keep test cases out of the examples, the calibration cases, the traffic and the skills' own texts."
    if verbatim > _MOST_VERBATIM * distinct:
        return Check("unseen cases", False, f"{said}, which is over {_MOST_VERBATIM:.0%}. {fix}")
    if fitted > _MOST_FITTED * distinct:
        return Check("unseen cases", False, f"{said} and on {near}, which is over {_MOST_FITTED:.0%} in all. {fix}")
    return Check("unseen cases", True, f"{said} and on {near}." if fitted > verbatim else f"{said}.")


def described(catalogue: Catalogue, cases: Sequence[Case]) -> Check:
    """Others' catalogues have a few such skills. Those that no case expects are let through."""
    useless = placeholders(catalogue)
    tested = {catalogue[name].name for name in {name for case in cases for name in case.expected} if name in catalogue}
    are_many = len(useless) > _MOST_UNDESCRIBED * len(catalogue)
    faults = [f"{name} ({why})" for name, why in useless.items() if are_many or name in tested]
    fine = f"{len(catalogue) - len(useless):,} of {len(catalogue):,} skills have a description."
    heading = "A model chooses by descriptions, so say what these skills do:"
    return none_of("descriptions", faults, fine, heading, ", ")


def no_dead_skill(evaluation: Evaluation) -> Check:
    dead = [
        f"{name} (0 of {len(results):,})"
        for name, results in evaluation.by_skill.items()
        if len(results) >= _DEAD_FROM_CASES and not any(result.right for result in results)
    ]
    fine = f"No skill with {_DEAD_FROM_CASES} or more cases gets none right."
    return none_of("every skill", dead, fine, "Skills get none of their cases right:", ", ")
