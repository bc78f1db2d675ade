"""Measuring the live revision."""

from datetime import datetime

from fastapi import Request
from pydantic import BaseModel, Field

from skillpick.errors import SkillpickError
from skillpick.eval.gate import gate
from skillpick.live.files import configured_cases
from skillpick.live.gate import report
from skillpick.router.route import Decision
from skillpick.service.api.common import ADMIN, Answer, Body, endpoints
from skillpick.service.state import release_of, service_of
from skillpick.skills.case import Case
from skillpick.store import evaluations

api = endpoints("evaluation")


class EvaluateBody(Body):
    cases: list[Case] | None = Field(None, min_length=1, max_length=20_000, description="The default is the settings'.")


class Check(BaseModel):
    name: str
    passed: bool
    message: str


class Miss(BaseModel):
    request: str
    expected: list[str]
    first: str
    decision: Decision
    confidence: float


class Evaluation(BaseModel):
    at: datetime
    revision: str = Field(description="The one that was measured.")
    passed: bool
    checks: list[Check]
    cases: int
    labels: dict[str, int] = Field(description="How many cases a person labelled, a model, or someone unstated.")
    metrics: dict[str, float | None]
    failures: list[Miss] = Field(description="The first hundred.")


class EvaluationAnswer(Answer):
    evaluation: Evaluation


@api.post("/evaluations", summary="Hold the live revision to the gate", dependencies=ADMIN)
def evaluate(request: Request, body: EvaluateBody | None = None) -> EvaluationAnswer:
    service, router = service_of(request), release_of(request).router
    sent = (body and body.cases) or []
    cases = [case.model_copy(update={"place": f"cases.{index}"}) for index, case in enumerate(sent)]
    if not (cases := cases or configured_cases(service.settings)):
        raise SkillpickError('"cases": send some, or add real ones to a file under "cases" in skillpick.toml.')
    stored = evaluations.add(service.history, report(gate(router, cases)))
    return EvaluationAnswer(revision=router.revision, evaluation=Evaluation(**stored))


@api.get("/evaluations/latest", summary="Read the latest evaluation, asked for or of a change", dependencies=ADMIN)
def latest_evaluation(request: Request) -> EvaluationAnswer:
    stored = evaluations.latest(service_of(request).history)
    return EvaluationAnswer(revision=release_of(request).revision, evaluation=Evaluation(**stored))
