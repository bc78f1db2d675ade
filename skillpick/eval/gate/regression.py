"""Whether a release does worse than its baseline, in any way that a caller would notice."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple, get_args

from skillpick.eval.baseline import Baseline, Marks, case_key, skill_key
from skillpick.eval.checks import Check, none_of
from skillpick.eval.descriptions import description_lengths, is_gutted
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.reports.wording import NO_SKILL, one_line, skills
from skillpick.eval.result import Result
from skillpick.eval.stats import Paired, paired_test
from skillpick.skills.case import Case

AGAINST = " against the baseline"
How = Literal["wrong select", "wrong answer", "not offered", "not selected"]
"""The worst first."""

_MOST_WRONG_GAINED, _MOST_RIGHT_LOST = 0.1, 0.25
"""Of the baseline's selects. Any edit shifts all confidences a little, which is significant on enough cases."""
_RIGHT_FOR_A_WRONG = 4
"""The odds that the default threshold of 0.8 stands for."""
_MOST_OFFERED_TIMES, _FEW_OFFERED = 3, 15


class Broken(NamedTuple):
    """A case that did better in the baseline."""

    result: Result
    how: How

    @property
    def row(self) -> tuple[str, str, str, str]:
        """How it broke, the request, what is expected and what it got."""
        return self.how, self.result.case.request, skills(self.result.expected), self.result.got or NO_SKILL

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {"how": self.how}

    def __str__(self) -> str:
        how, request, expected, got = self.row
        said = f'{how}: "{one_line(request, 200)}" expects {expected}, and got {got}'
        return f"{said} ({place})." if (place := self.result.case.place) else f"{said}."


class Regression:
    def __init__(
        self, baseline: Baseline, evaluation: Evaluation, given: Iterable[Case], leaked: Iterable[Result] = ()
    ) -> None:
        """`given` also holds the cases that were left out of the evaluation. Of those, the router has seen `leaked`."""
        self._baseline, self._evaluation = baseline, evaluation
        before, after = baseline.marks(), {case_key(each.case): each for each in evaluation.results}
        self._pairs = [(before[key], result) for key, result in after.items() if key in before]
        # Having seen a case can only flatter the router, so one that broke all the same is evidence.
        seen = ((before.get(case_key(result.case)), result) for result in leaked)
        self._pairs += [(marks, result) for marks, result in seen if marks and _how(marks, result)]
        missing = {key: marks for key, marks in before.items() if key not in after}
        for case in given if missing else ():
            # Passing a person's label off as a model's takes the case out as surely as deleting it.
            if (key := case_key(case)) in missing and (case.labelled_by != "model" or missing[key].model_labelled):
                del missing[key]
        self._gone = list(missing.values())

    def broken(self) -> list[Broken]:
        found = [Broken(after, how) for before, after in self._pairs if (how := _how(before, after))]
        return sorted(found, key=lambda each: (get_args(How).index(each.how), -each.result.confidence))

    def checks(self) -> Iterator[Check]:
        if not self._pairs:
            yield Check("baseline", False, "The baseline shares no case with these. Save it again on these cases.")
            return
        yield self._metric("accuracy", lambda each: each.right)
        yield self._metric("recall_at_k", lambda each: each.recalled)
        if self._baseline.tools_offered is None:
            lacks = "decisions, offers or descriptions, so those are not compared"
            yield Check("baseline", True, f"The baseline is too old to hold {lacks}. Save it again.")
            return
        yield self._wrong_selects("wrong selects", self._pairs)
        if out_of_scope := [(before, after) for before, after in self._pairs if not after.expected]:
            yield self._wrong_selects("out-of-scope selects", out_of_scope)
        yield self._right_selects()
        yield self._offered(self._baseline.tools_offered)
        yield self._descriptions()

    def _metric(self, name: str, counts: Callable[[Marks | Result], bool]) -> Check:
        test, lost = _paired(self._pairs, counts), sum(map(counts, self._gone))
        against = f"{AGAINST} {self._baseline.revision}"
        size = f"of {test.cases:,} (p = {test.p_value:.2g})"
        if test.worse:
            moved = f"{test.broken:,} cases broke and {test.fixed:,} were fixed"
            return Check(name + AGAINST, False, f"{name} dropped{against}: {moved}, {size}.")
        # Otherwise, deleting the cases that broke would hide the drop.
        if test._replace(broken=test.broken + lost).worse:
            said = f"{name} may have dropped: {lost:,} cases that the baseline got right are gone or relabelled."
            return Check(name + AGAINST, False, f"{said} Restore them, or save the baseline again.")
        moved = f"it lost {test.broken:,} cases and gained {test.fixed:,}"
        return Check(name + AGAINST, True, f"{name} shows no drop{against}: {moved}, {size}.")

    def _wrong_selects(self, name: str, pairs: list[tuple[Marks, Result]]) -> Check:
        """A router that learnt more selects more, and so may make more mistakes. A lower threshold learns nothing."""
        test = _paired(pairs, lambda each: each.selection != "wrong")
        before, more = sum(marks.selection == "wrong" for marks, _ in pairs), test.broken - test.fixed
        right = _paired(self._pairs, lambda each: each.selection == "right")
        gained = right.fixed - right.broken
        said = f"{name} went from {before:,} to {before + more:,}{AGAINST} (p = {test.p_value:.2g})"
        if not test.worse or more <= _MOST_WRONG_GAINED * before:
            return Check(name + AGAINST, True, f"{said}.")
        if gained >= _RIGHT_FOR_A_WRONG * more and _paired(self._pairs, lambda each: each.right).better:
            return Check(name + AGAINST, True, f"{said}, but accuracy rose and {gained:,} more selects are right.")
        return Check(name + AGAINST, False, f"{said}, so a caller would act on a wrong skill more often.")

    def _right_selects(self) -> Check:
        test = _paired(self._pairs, lambda each: each.selection == "right")
        before, lost = sum(marks.selection == "right" for marks, _ in self._pairs), test.broken - test.fixed
        said = f"right selects went from {before:,} to {before - lost:,}{AGAINST} (p = {test.p_value:.2g})"
        if test.worse and lost > _MOST_RIGHT_LOST * before:
            return Check(f"right selects{AGAINST}", False, f"{said}, which is a loss of over {_MOST_RIGHT_LOST:.0%}.")
        return Check(f"right selects{AGAINST}", True, f"{said}.")

    def _offered(self, before: float) -> Check:
        """Offering everything has perfect recall."""
        after = self._evaluation.tools_offered
        said = f"skills offered for a request went from {before:,.1f} to {after:,.1f}{AGAINST}"
        if after > max(_MOST_OFFERED_TIMES * before, _FEW_OFFERED):
            return Check(f"skills offered{AGAINST}", False, f"{said}, over {_MOST_OFFERED_TIMES} times as many.")
        return Check(f"skills offered{AGAINST}", True, f"{said}.")

    def _descriptions(self) -> Check:
        router = self._evaluation.router
        before, after = self._baseline.lengths(), description_lengths(router)
        lengths = ((skill, before.get(skill_key(skill.name), 0), after[skill.name]) for skill in router.catalogue)
        gutted = [skill.name for skill, old, new in lengths if is_gutted(skill, old, new)]
        heading = "These descriptions have lost what they said in the baseline:"
        return none_of(f"descriptions{AGAINST}", gutted, "No description was gutted since the baseline.", heading, ", ")


def _paired(pairs: list[tuple[Marks, Result]], is_good: Callable[[Marks | Result], bool]) -> Paired:
    return paired_test((is_good(before) for before, _ in pairs), (is_good(after) for _, after in pairs))


def _how(before: Marks, after: Result) -> How | None:
    was_wrong_select = before.selection == "wrong" if before.selection else not before.right
    if after.selection == "wrong" and not was_wrong_select:
        return "wrong select"
    if before.right and not after.right:
        return "wrong answer"
    if before.recalled and not after.recalled:
        return "not offered"
    return "not selected" if before.selection == "right" and after.selection != "right" else None
