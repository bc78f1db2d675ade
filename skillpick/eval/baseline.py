"""How a release did on each case, kept so that the next one can be held to it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from skillpick.errors import SkillpickError
from skillpick.eval.descriptions import Match, matches
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.result import Selection
from skillpick.eval.runs import RunEvaluation
from skillpick.eval.screening import once, screen
from skillpick.index.cache import fingerprint
from skillpick.router.query.identity import identity
from skillpick.skills.case import Case
from skillpick.skills.files.document import read_text
from skillpick.skills.skill import Skill

_MARKS = r"([01])([01])([rwn]?)(m?)(s?)(?:,([01])([-+][0-9]+\.[0-9]))?"
_OUTCOME = f"[0-9a-f]{{12}}:{_MARKS}"
_RUN = "[0-9a-f]{16}:[0-9]{1,9}"
_SELECTIONS: dict[str, Selection] = {"r": "right", "w": "wrong", "n": "none"}


class Marks(NamedTuple):
    """What a baseline knows of one case."""

    right: bool
    recalled: bool
    selection: Selection | None
    """None in a baseline of version 0.1.0."""
    model_labelled: bool
    seen: bool
    """Whether the router had seen the case."""
    match: Match | None

    @classmethod
    def parse(cls, text: str) -> Self:
        right, recalled, selection, model, seen, first, z_score = re.findall(_MARKS, text)[0]
        match = Match(first == "1", float(z_score)) if first else None
        return cls(right == "1", recalled == "1", _SELECTIONS.get(selection), bool(model), bool(seen), match)

    def __str__(self) -> str:
        flags = f"{(self.selection or '')[:1]}{'m' * self.model_labelled}{'s' * self.seen}"
        match = f",{self.match.first:d}{self.match.z_score:+.1f}" if self.match else ""
        return f"{self.right:d}{self.recalled:d}{flags}{match}"


class Baseline(BaseModel):
    """These keys are in the JSON of `eval` and of `gate`, so either is a baseline too. Hashes keep texts private."""

    revision: str
    outcomes: Annotated[str, StringConstraints(pattern=f"^({_OUTCOME}( {_OUTCOME})*)?$")]
    """The hash of each case, with its marks."""
    descriptions: str = ""
    """The hash of each skill's name, with that of its description."""
    offered_per_case: float | None = None
    replayed: Annotated[str, StringConstraints(pattern=f"^({_RUN}( {_RUN})*)?$")] = ""
    """The hash of each run, with the number of its calls whose tool was not offered."""
    tools_offered: float | None = None
    """The mean number: at a step of the runs, or for a case if there are no runs."""
    select_precision: float | None = Field(default=None, ge=0, le=1, exclude=True)
    coverage: float | None = Field(default=None, ge=0, le=1, exclude=True)
    """These two are all that the JSON of version 0.1.0 tells about selects."""

    @model_validator(mode="after")
    def _holds_outcomes(self) -> Self:
        if not (self.outcomes or self.replayed):
            raise ValueError("it holds no outcome")
        return self

    @classmethod
    def of(cls, evaluation: Evaluation, runs: RunEvaluation | None = None) -> Self:
        router, results = evaluation.router, list(once(evaluation.results).values())
        seen = {case_key(leak.case) for leak in screen([each.case for each in results], router).fitted}
        outcomes = []
        for each, match in zip(results, matches(router, results), strict=True):
            key, by_model = case_key(each.case), each.case.labelled_by == "model"
            outcomes.append(f"{key}:{Marks(each.right, each.recalled, each.selection, by_model, key in seen, match)}")
        offered = evaluation.tools_offered if results else None
        return cls(
            revision=router.revision,
            outcomes=" ".join(sorted(outcomes)),
            descriptions=" ".join(sorted(":".join(_hashes(skill)) for skill in router.catalogue)),
            offered_per_case=offered,
            replayed=" ".join(sorted(f"{each.run.id}:{len(each.missed)}" for each in runs.results)) if runs else "",
            tools_offered=runs.tools_offered if runs else offered,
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

    def missed_calls(self) -> dict[str, int]:
        """By the id of each run."""
        return {key: int(count) for key, count in (word.split(":") for word in self.replayed.split())}

    def redescribed(self, skills: Iterable[Skill]) -> set[str]:
        """The names of those that had another description. A new skill had none."""
        known = {name: text for name, _, text in (word.partition(":") for word in self.descriptions.split())}
        hashes = {skill.name: _hashes(skill) for skill in skills}
        return {name for name, (key, text) in hashes.items() if known.get(key, text) != text}


def case_key(case: Case) -> str:
    """Stored baselines hold these, so the recipe must stay as it is."""
    return fingerprint(identity(case.request, case.history), sorted(case.expected), case.needs_all)[:12]


def _hashes(skill: Skill) -> tuple[str, str]:
    return fingerprint(skill.name)[:12], fingerprint(skill.description)[:8]
