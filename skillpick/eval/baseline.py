"""How a release did on each case, kept so that the next one can be held to it."""

from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, StringConstraints, ValidationError

from skillpick.errors import SkillpickError
from skillpick.eval.descriptions import description_lengths
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.result import Result, Selection
from skillpick.eval.screening import identity, once
from skillpick.index.bundles import fingerprint
from skillpick.skills.case import Case
from skillpick.skills.files.document import read_text

_OUTCOME = "[0-9a-f]{12}:[01]{2}[rwn]?m?"
_DESCRIPTION = "[0-9a-f]{12}:[0-9]{1,4}"
_SELECTIONS: dict[str, Selection] = {"r": "right", "w": "wrong", "n": "none"}


class Marks(NamedTuple):
    """What a baseline knows of one case."""

    right: bool
    recalled: bool
    selection: Selection | None
    """None in a baseline of version 0.1.0."""
    model_labelled: bool

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(result.right, result.recalled, result.selection, result.case.labelled_by == "model")

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(text[0] == "1", text[1] == "1", _SELECTIONS.get(text[2:3]), text.endswith("m"))

    def __str__(self) -> str:
        return f"{self.right:d}{self.recalled:d}{(self.selection or '')[:1]}{'m' if self.model_labelled else ''}"


class Baseline(BaseModel):
    """These keys are in the JSON of `eval` and of `gate`, so either is a baseline too. Hashes keep texts private."""

    revision: str
    outcomes: Annotated[str, StringConstraints(pattern=f"^{_OUTCOME}( {_OUTCOME})*$")]
    """The hash of each case, with its marks."""
    descriptions: Annotated[str, StringConstraints(pattern=f"^({_DESCRIPTION}( {_DESCRIPTION})*)?$")] = ""
    """The hash of each skill's name, with the length of its description."""
    tools_offered: float | None = None
    """The mean number."""

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self:
        router, results = evaluation.router, once(evaluation.results).values()
        lengths = description_lengths(router)
        return cls(
            revision=router.revision,
            outcomes=" ".join(sorted(f"{case_key(each.case)}:{Marks.of(each)}" for each in results)),
            descriptions=" ".join(sorted(f"{skill_key(name)}:{length}" for name, length in lengths.items())),
            tools_offered=evaluation.tools_offered,
        )

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            return cls.model_validate_json(read_text(file))
        except ValidationError:
            raise SkillpickError(f"{file}: not a baseline. Write one with skillpick gate --save-baseline.") from None

    def marks(self) -> dict[str, Marks]:
        """By `case_key`."""
        return {key: Marks.parse(text) for key, text in (word.split(":") for word in self.outcomes.split())}

    def lengths(self) -> dict[str, int]:
        """By `skill_key`."""
        return {key: int(text) for key, text in (word.split(":") for word in self.descriptions.split())}


def case_key(case: Case) -> str:
    """Stored baselines hold these, so the recipe must stay as it is."""
    return fingerprint(identity(case.request, case.history), sorted(case.expected), case.needs_all)[:12]


def skill_key(name: str) -> str:
    return fingerprint(name)[:12]
