"""Measuring the live revision."""

from datetime import datetime

from fastapi import Request
from pydantic import Field

from skillpick.eval.gate import gate
from skillpick.live.effect import Documented, RoutedCase
from skillpick.live.gate import measured, report
from skillpick.service.api.common import ADMIN, Answer, Body, endpoints
from skillpick.service.state import release_of, service_of
from skillpick.skills.case import Case
from skillpick.store import evaluations

api = endpoints("evaluation")


class EvaluateBody(Body):
    cases: list[Case] | None = Field(
        None,
        min_length=1,
        max_length=20_000,
        description="The labelled requests to measure on. Without them, the settings' cases.",
    )


class Check(Documented):
    name: str
    """What is checked."""
    passed: bool
    """Whether it holds."""
    message: str
    """A sentence that says what was found."""


class Scores(Documented):
    passed: bool
    """Whether every check holds."""
    checks: list[Check]
    """As `skillpick gate` makes them."""
    cases: int
    """How many cases count."""
    labels: dict[str, int]
    """How many cases a person labelled, a model, or someone unstated."""
    metrics: dict[str, float | None]
    """Each rate of `skillpick eval`, or null if no case measures it."""


class Evaluation(Scores):
    at: datetime
    """When it was made."""
    revision: str = Field(description="The one that was measured.")
    failures: list[RoutedCase] = Field(description="The first hundred.")


class EvaluationAnswer(Answer):
    evaluation: Evaluation
    """The gate's verdict, and the cases that go wrong."""


@api.post("/evaluations", summary="Hold the live revision to the gate", dependencies=ADMIN)
def evaluate(request: Request, body: EvaluateBody | None = None) -> EvaluationAnswer:
    release, sent = release_of(request), (body and body.cases) or []
    cases = [case.model_copy(update={"place": f"cases.{index}"}) for index, case in enumerate(sent)]
    verdict = gate(release.router, cases) if cases else measured(release, afresh=True).verdict
    stored = evaluations.add(service_of(request).history, report(verdict))
    return EvaluationAnswer(revision=release.revision, evaluation=Evaluation(**stored))


@api.get("/evaluations/latest", summary="Read the latest evaluation, asked for or of a change", dependencies=ADMIN)
def latest_evaluation(request: Request) -> EvaluationAnswer:
    stored = evaluations.latest(service_of(request).history)
    return EvaluationAnswer(revision=release_of(request).revision, evaluation=Evaluation(**stored))
