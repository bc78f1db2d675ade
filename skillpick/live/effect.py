"""What a change does to the cases, as the store keeps it and the API shows it."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict

from skillpick.eval.findings.moves import Move, Moves
from skillpick.eval.gate import Verdict
from skillpick.eval.gate.regression import How
from skillpick.eval.result import Result
from skillpick.router.route import Decision
from skillpick.skills.case import Message

_MOST_LISTED, _MOST_TURNS = 200, 10


class Documented(BaseModel):
    """The docstring of a field is its description in the OpenAPI document."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Outcome(Documented):
    first: str
    """The first match."""
    decision: Decision
    """On "none", the router said that no skill fits."""
    confidence: float
    """Of the first match."""
    missing: Sequence[str] = ()
    """The skills that the case needs and that were not offered."""

    @classmethod
    def of(cls, result: Result) -> Self:
        missing = [] if result.recalled else [name for name in result.expected if name not in result.offered]
        return cls(first=result.first, decision=result.decision, confidence=result.confidence, missing=missing)


class RoutedCase(Outcome):
    request: str
    """What the user said."""
    history: Sequence[Message] = ()
    """The last ten messages before it."""
    expected: list[str]
    """The right skills. If there are none, no skill fits."""
    needs_all: bool = False
    """Whether all of them have to be offered. Otherwise one of them has to come first."""
    place: str = ""
    """The case's file and line."""

    @classmethod
    def of(cls, result: Result, **fields: object) -> Self:
        case = result.case
        asked = {"request": case.request, "history": case.history[-_MOST_TURNS:], "place": case.place}
        wanted = {"expected": result.expected, "needs_all": case.needs_all}
        return cls.model_validate(dict(Outcome.of(result)) | asked | wanted | fields)


class MovedCase(RoutedCase):
    before: Outcome
    """How it went before the change. The other fields tell how it goes after it."""
    how: How | None
    """In what way it got worse, or null if it did not."""


class MovedCases(Documented):
    total: int
    """How many there are."""
    cases: list[MovedCase]
    """The first 200, the worst first."""

    @classmethod
    def of(cls, moves: Sequence[Move]) -> Self:
        listed = [MovedCase.of(after, before=Outcome.of(old), how=how) for old, after, how in moves[:_MOST_LISTED]]
        return cls(total=len(moves), cases=listed)


class Effect(Documented):
    cases: int
    """How many cases count after the change."""
    left_out: int
    """How many stop counting, because the change shows the router a copy of them."""
    accuracy_before: float | None
    """The share of cases that were right."""
    accuracy_after: float | None
    """The share of cases that are right with the change."""
    failing: list[str]
    """The checks that fail with the change. It may still go live if they failed before it too."""
    fixed: MovedCases
    """The cases that were wrong and are now right."""
    broken: MovedCases
    """The cases that were right and are now wrong."""
    weakened: MovedCases
    """The cases that are as right or wrong as before, but are no longer selected or offered, or now select wrongly."""

    @classmethod
    def between(cls, before: Verdict, after: Verdict) -> Self:
        moves = Moves.between(before.evaluation, after.evaluation)
        return cls(
            cases=len(after.evaluation.results),
            left_out=max(0, len(after.screened.fitted) - len(before.screened.fitted)),
            accuracy_before=before.evaluation.shares["accuracy"],
            accuracy_after=after.evaluation.shares["accuracy"],
            failing=after.reasons,
            fixed=MovedCases.of(moves.fixed),
            broken=MovedCases.of(moves.broken),
            weakened=MovedCases.of(moves.weakened),
        )
