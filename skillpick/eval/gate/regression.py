"""Whether a release does worse than its baseline, in any way that a caller would notice."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from statistics import fmean
from typing import Any, Literal, NamedTuple, get_args

from skillpick.eval.baseline import Baseline, Marks, case_key
from skillpick.eval.checks import Check, none_of
from skillpick.eval.descriptions import matches, placeholders
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.reports.wording import NO_SKILL, one_line, skills
from skillpick.eval.result import Result
from skillpick.eval.screening import once
from skillpick.eval.stats import Paired, paired_test
from skillpick.settings import Settings
from skillpick.skills.case import Case

AGAINST = " against the baseline"
How = Literal["wrong select", "wrong answer", "not offered", "not selected"]
"""The worst first."""

_MOST_WRONG_GAINED, _MOST_RIGHT_LOST = 0.1, 0.25
"""Of the baseline's selects. Any edit shifts all confidences a little, which is significant on enough cases."""
_RIGHT_FOR_A_WRONG = 4
"""The odds that the default threshold of 0.8 stands for."""
_MOST_OFFERED_TIMES, _FEW_OFFERED = 3, 15
_DEFAULT_THRESHOLD = Settings.model_fields["threshold"].default


class Broken(NamedTuple):
    """A case that did better in the baseline."""

    result: Result
    how: How

    @property
    def row(self) -> tuple[str, str, str, str]:
        """How it broke, the request, what is expected and what it got."""
        got = f"{self.result.got} ({self.result.decision})" if self.result.got else NO_SKILL
        return self.how, self.result.case.request, skills(self.result.wanted), got

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {"how": self.how}

    def __str__(self) -> str:
        how, request, expected, got = self.row
        said = f'{how}: "{one_line(request, 200)}" expects {expected}, and got {got}'
        return f"{said} at {place}." if (place := self.result.case.place) else f"{said}."


class Regression:
    def __init__(
        self,
        baseline: Baseline,
        evaluation: Evaluation,
        given: Iterable[Case],
        leaked: Iterable[Result] = (),
        unaided: Iterable[Result] = (),
    ) -> None:
        """`given` also holds the cases that were left out of the evaluation.

        Of those, the router has seen `leaked`. `unaided` is how they go without their copies.
        """
        self._baseline, self._evaluation = baseline, evaluation
        before, after = baseline.marks(), {case_key(each.case): each for each in evaluation.results}
        self._pairs = [(before[key], result) for key, result in after.items() if key in before]
        leaked = list(leaked)
        for result, worst in zip(leaked, once([*leaked, *unaided]).values(), strict=True):
            if not (marks := before.get(case_key(result.case))):
                continue
            if marks.selection and not marks.seen:
                self._pairs.append((marks, worst))
            elif how_worse(marks, result):  # The baseline may have been flattered too, so only a break is evidence.
                self._pairs.append((marks, result))
        missing = {key: marks for key, marks in before.items() if key not in after}
        for case in given if missing else ():
            # Passing a person's label off as a model's takes the case out as surely as deleting it.
            if (key := case_key(case)) in missing and (case.labelled_by != "model" or missing[key].model_labelled):
                del missing[key]
        self._gone = list(missing.values())

    def broken(self) -> list[Broken]:
        found = [Broken(after, how) for before, after in self._pairs if (how := how_worse(before, after))]
        return sorted(found, key=lambda each: (get_args(How).index(each.how), -each.result.confidence))

    def checks(self) -> Iterator[Check]:
        if not self._pairs:
            yield Check("baseline", False, "The baseline shares no case with these. Save it again on these cases.")
            return
        yield self._metric("accuracy", lambda each: each.right)
        yield self._metric("recall_at_k", lambda each: each.recalled)
        if self._baseline.offered_per_case is None:
            yield from self._selects_without_marks()
            return
        yield self._wrong_selects("wrong selects", self._pairs)
        if out_of_scope := [(before, after) for before, after in self._pairs if not after.expected]:
            yield self._wrong_selects("out-of-scope selects", out_of_scope)
        before = sum(marks.selection == "right" for marks, _ in self._pairs)
        yield _kept("right selects", before, _paired(self._pairs, lambda each: each.selection == "right"))
        yield self._offered(self._baseline.offered_per_case)

    def description_checks(self) -> Iterator[Check]:
        """Only descriptions that changed are judged, so that a new rival is not held against an old one."""
        if not self._baseline.descriptions:
            return
        router = self._evaluation.router
        changed = self._baseline.redescribed(router.catalogue)
        pairs = [(marks.match, each) for marks, each in self._pairs if marks.match and changed & {*each.expected}]
        firsts, scores = [], defaultdict[str, list[tuple[float, float]]](list)
        for (before, result), after in zip(pairs, matches(router, [each for _, each in pairs]), strict=True):
            if after:
                firsts.append((before.first, after.first))
                scores[result.expected[0]].append((before.z_score, after.z_score))

        faults = {name: why for name, why in placeholders(router.catalogue).items() if name in changed}
        for name, its in scores.items():
            old, new = map(fmean, zip(*its, strict=True))
            if new < min(1, old - 1):
                faults.setdefault(name, f"its score fell from {old:.1f} to {new:.1f}")
        listed = [f"{name} ({why})" for name, why in faults.items()]
        heading = "These descriptions no longer say what their skills are for:"
        yield none_of(f"descriptions{AGAINST}", listed, "No description has become useless.", heading, ", ")
        if firsts:
            were, are = zip(*firsts, strict=True)
            yield _kept("cases that changed descriptions attract", sum(were), paired_test(were, are))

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
        before = sum(marks.selection == "wrong" for marks, _ in pairs)
        right = _paired(self._pairs, lambda each: each.selection == "right")
        return self._wrong_check(name, before, _paired(pairs, lambda each: each.selection != "wrong"), right, AGAINST)

    def _wrong_check(self, name: str, before: int, test: Paired, right: Paired, against: str) -> Check:
        """A router that learnt more selects more, and so may make more mistakes. A lower threshold learns nothing."""
        more, gained = test.broken - test.fixed, right.fixed - right.broken
        said = f"{name} went from {before:,} to {before + more:,}{against} (p = {test.p_value:.2g})"
        if not test.worse or more <= _MOST_WRONG_GAINED * before:
            return Check(name + AGAINST, True, f"{said}.")
        if gained >= _RIGHT_FOR_A_WRONG * more and _paired(self._pairs, lambda each: each.right).better:
            return Check(name + AGAINST, True, f"{said}, but accuracy rose and {gained:,} more selects are right.")
        return Check(name + AGAINST, False, f"{said}, so a caller would act on a wrong skill more often.")

    def _offered(self, before: float) -> Check:
        """Offering everything has perfect recall."""
        after = self._evaluation.tools_offered
        said = f"skills offered for a request went from {before:,.1f} to {after:,.1f}{AGAINST}"
        if after > max(_MOST_OFFERED_TIMES * before, _FEW_OFFERED):
            return Check(f"skills offered{AGAINST}", False, f"{said}, over {_MOST_OFFERED_TIMES} times as many.")
        return Check(f"skills offered{AGAINST}", True, f"{said}.")

    def _selects_without_marks(self) -> Iterator[Check]:
        """A baseline of version 0.1.0 does not say which cases were selected."""
        results, router = self._evaluation.results, self._evaluation.router
        now = [each.selection for each in results]
        if (coverage := self._baseline.coverage) is not None:
            selects, precision = coverage * len(results), self._baseline.select_precision or 0
            right, wrong = round(selects * precision), round(selects * (1 - precision))
            # Two counts are tested as if no case were in both, which errs on the side of passing.
            of_wrong = Paired(len(results), fixed=wrong, broken=now.count("wrong"))
            of_right = Paired(len(results), fixed=now.count("right"), broken=right)
            yield self._wrong_check("wrong selects", wrong, of_wrong, of_right, AGAINST)
            yield _kept("right selects", right, of_right)
        else:
            loose = [each for each in results if router.threshold(each.first) <= each.confidence < _DEFAULT_THRESHOLD]
            extra = sum(each.selection == "wrong" for each in loose)
            test, nothing = Paired(len(results), fixed=0, broken=extra), Paired(len(results), fixed=0, broken=0)
            against = " against the default threshold"
            yield self._wrong_check("wrong selects", now.count("wrong") - extra, test, nothing, against)
            can_select = "right" in now or not any(
                each.right and each.confidence >= _DEFAULT_THRESHOLD for each in results
            )
            yield Check(f"right selects{AGAINST}", can_select, f"{now.count('right'):,} cases select their skill.")
        lacks = "the decision of each case, offers or descriptions"
        yield Check("baseline", True, f"The baseline is too old to hold {lacks}. Save it again.")


def _kept(name: str, before: int, test: Paired) -> Check:
    lost = test.broken - test.fixed
    said = f"{name} went from {before:,} to {before - lost:,}{AGAINST} (p = {test.p_value:.2g})"
    if test.worse and lost > _MOST_RIGHT_LOST * before:
        return Check(name + AGAINST, False, f"{said}, which is a loss of over {_MOST_RIGHT_LOST:.0%}.")
    return Check(name + AGAINST, True, f"{said}.")


def _paired(pairs: list[tuple[Marks, Result]], is_good: Callable[[Marks | Result], bool]) -> Paired:
    return paired_test((is_good(before) for before, _ in pairs), (is_good(after) for _, after in pairs))


def how_worse(before: Marks | Result, after: Result) -> How | None:
    was_wrong_select = before.selection == "wrong" if before.selection else not before.right
    if after.selection == "wrong" and not was_wrong_select:
        return "wrong select"
    if before.right and not after.right:
        return "wrong answer"
    if before.recalled and not after.recalled:
        return "not offered"
    return "not selected" if before.selection == "right" and after.selection != "right" else None
