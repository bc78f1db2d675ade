"""Checks that a good average could otherwise hide."""

from collections.abc import Iterator, Sequence

from skillpick.eval.checks import Check
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.screening import Screened
from skillpick.eval.unknown import unknown_skills
from skillpick.skills.case import Case
from skillpick.skills.catalogue import Catalogue

_MOST_FITTED = 0.1
_DEAD_FROM_CASES = 10
_NAMED = 10


def soundness(catalogue: Catalogue, cases: Sequence[Case]) -> Iterator[Check]:
    yield _none_of("catalogue", catalogue.problems, "The catalogue is complete.", "The catalogue is incomplete:")
    stale = [f'"{name}"' for name in catalogue.stale_overlay]
    yield _none_of("overlay", stale, "No overlay entry is stale.", "Stale overlay entries match no skill:", ", ")
    unknown = list(unknown_skills(catalogue, cases).values())
    yield _none_of("expected skills", unknown, "Every expected skill exists.", "Cases expect an unknown skill:")


def unseen(screened: Screened) -> Check:
    fitted, distinct = len(screened.fitted), screened.distinct
    said = f"The router was fitted on {fitted:,} of the {distinct:,} cases"
    if fitted <= _MOST_FITTED * distinct:
        return Check("unseen cases", True, f"{said}.")
    fix = "Keep test cases out of the examples, the calibration cases and the traffic."
    return Check("unseen cases", False, f"{said}, which is over {_MOST_FITTED:.0%}. {fix}")


def no_dead_skill(evaluation: Evaluation) -> Check:
    dead = [
        f"{name} (0 of {len(results):,})"
        for name, results in evaluation.by_skill.items()
        if len(results) >= _DEAD_FROM_CASES and not any(result.right for result in results)
    ]
    fine = f"No skill with {_DEAD_FROM_CASES} or more cases gets none right."
    return _none_of("every skill", dead, fine, "Skills get none of their cases right:", ", ")


def _none_of(name: str, faults: Sequence[object], fine: str, heading: str, between: str = " ") -> Check:
    if not faults:
        return Check(name, True, fine)
    listed = between.join(map(str, faults[:_NAMED]))
    if len(faults) > _NAMED:
        listed += f" (and {len(faults) - _NAMED:,} more)"
    return Check(name, False, f"{heading} {listed}{'' if listed.endswith(('.', '?')) else '.'}")
