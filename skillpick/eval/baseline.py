"""How an earlier release did on each case, and whether this one does worse."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, StringConstraints, ValidationError

from skillpick.errors import SkillpickError
from skillpick.eval.checks import Check
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.result import Result
from skillpick.eval.screening import Identity, identity, once
from skillpick.eval.stats import paired_test
from skillpick.index.bundles import fingerprint
from skillpick.skills.case import Case
from skillpick.skills.files.document import read_text

_METRICS = ("accuracy", "recall_at_k")


class Baseline(BaseModel):
    """These two keys are in the JSON of `eval` and of `gate`, so either is a baseline too."""

    revision: str
    outcomes: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}:[01]{2}m?( [0-9a-f]{12}:[01]{2}m?)*$")]
    """For each case a hash, which keeps its text private, whether it counted for each of _METRICS, and "m" if a model
    labelled it."""

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self:
        words = (
            f"{key}:{each.right:d}{each.recalled:d}{'m' if each.case.labelled_by == 'model' else ''}"
            for key, each in _by_key(evaluation.results).items()
        )
        outcomes = " ".join(sorted(words))
        return cls(revision=evaluation.router.revision, outcomes=outcomes)

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            return cls.model_validate_json(read_text(file))
        except ValidationError:
            raise SkillpickError(f"{file}: not a baseline. Write one with skillpick gate --save-baseline.") from None

    def checks(self, results: Sequence[Result], given: Iterable[Case]) -> Iterator[Check]:
        """`given` also holds the cases that were left out of the results."""
        written = dict(word.split(":") for word in self.outcomes.split())
        before = {key: (marks[0] == "1", marks[1] == "1") for key, marks in written.items()}
        after = {key: (each.right, each.recalled) for key, each in _by_key(results).items()}
        shared = before.keys() & after.keys()
        # Passing a person's label off as a model's takes the case out as surely as deleting it.
        present = {(_key(identity(case.request, case.history), case), case.labelled_by == "model") for case in given}
        gone = {key for key in before.keys() - shared if present.isdisjoint({(key, False), (key, "m" in written[key])})}
        if not shared:
            yield Check("baseline", False, "The baseline shares no case with these. Save it again on these cases.")
            return
        for index, metric in enumerate(_METRICS):
            test = paired_test((before[key][index] for key in shared), (after[key][index] for key in shared))
            lost = sum(before[key][index] for key in gone)
            figures = (
                f"{test.broken:,} cases broke and {test.fixed:,} were fixed, of {test.cases:,} (p = {test.p_value:.2g})"
            )
            if test.worse:
                said = f"{metric} dropped against the baseline {self.revision}: {figures}."
            # Otherwise, deleting the cases that broke would hide the drop.
            elif hidden := test._replace(broken=test.broken + lost).worse:
                said = (
                    f"{metric} may have dropped: {lost:,} cases that the baseline got right are gone or relabelled. "
                    "Restore them, or save the baseline again."
                )
            else:
                said = f"{metric} shows no drop against the baseline {self.revision}: {figures}."
            yield Check(f"{metric} against the baseline", not (test.worse or hidden), said)


def _by_key(results: Iterable[Result]) -> dict[str, Result]:
    return {_key(key, result.case): result for key, result in once(results).items()}


def _key(key: Identity, case: Case) -> str:
    return fingerprint(key, sorted(case.expected), case.needs_all)[:12]
