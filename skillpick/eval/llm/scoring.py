"""The whole chain: the router offers tools, a chat model calls one, and we score the call."""

import json
from typing import Any, Literal, NamedTuple

from skillpick.clients.chat import ChatClient
from skillpick.clients.connection import EndpointError
from skillpick.errors import SkillpickError
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.llm.answers import Answers, Calls
from skillpick.eval.llm.arguments import wrong_arguments
from skillpick.eval.result import Result
from skillpick.eval.stats import Rate
from skillpick.router.router import Router


class Scored(NamedTuple):
    result: Result
    calls: Calls
    skill_right: bool
    arguments_right: bool | None = None
    """None if the case names no arguments, or the skill was wrong."""
    problem: str = ""

    @property
    def fault(self) -> Literal["router", "model"]:
        return "router" if self.result.expected and not self.result.recalled else "model"

    def to_dict(self) -> dict[str, Any]:
        case = self.result.case
        return {
            "request": case.request,
            "expected": self.result.expected,
            "calls": [{"name": name, "arguments": arguments} for name, arguments in self.calls],
            "fault": self.fault,
            "problem": self.problem,
            "place": case.place,
        }


def score_calls(evaluation: Evaluation, chat: ChatClient) -> dict[str, Any]:
    """As `llm` in the JSON of `skillpick eval --llm`. A case that got no answer is in `errors`, and in no rate."""
    router, results = evaluation.router, evaluation.results
    scored, errors = [], []
    for result, answer in zip(results, Answers(chat, router.catalogue).to(results), strict=True):
        if isinstance(answer, EndpointError):
            errors.append({"request": result.case.request, "error": str(answer), "place": result.case.place})
        else:
            scored.append(_scored(router, result, answer))

    arguments = [each.arguments_right for each in scored if each.arguments_right is not None]
    rates = {
        "accuracy": Rate(sum(each.skill_right for each in scored), len(scored)),
        "argument_accuracy": Rate(sum(arguments), len(arguments)),
    }
    failures = [each for each in scored if each.problem]
    return {
        "model": chat.endpoint.model,
        "cases": len(scored),
        **{name: rate.value for name, rate in rates.items()},
        "intervals": {name: rate.interval if rate.total else None for name, rate in rates.items()},
        "faults": {fault: sum(each.fault == fault for each in failures) for fault in ("router", "model")},
        "failures": [each.to_dict() for each in failures],
        "errors": errors,
    }


def _scored(router: Router, result: Result, calls: Calls) -> Scored:
    called = [_skill_name(router, name) for name, _ in calls]
    if problem := _wrong_choice(router, result, called):
        return Scored(result, calls, skill_right=False, problem=problem)
    expected = result.case.arguments
    if expected is None or not result.expected:
        return Scored(result, calls, skill_right=True)
    problems = [
        _wrong_call(router, name, text, expected) for name, text in calls if router.skill(name).name in result.expected
    ]
    return Scored(result, calls, skill_right=True, arguments_right=not all(problems), problem=min(problems, key=len))


def _wrong_choice(router: Router, result: Result, called: list[str]) -> str:
    """What an expected skill depends on may be called beside it. Anything else would let calling every tool win."""
    catalogue = router.catalogue
    if result.avoided:
        return next((f"called {name} for a near miss" for name in called if name in result.avoided), "")
    joint = " and " if result.case.needs_all else " or "
    if result.expected and not result.recalled:
        return f"{' or '.join(name for name in result.expected if name not in result.offered)} was not offered"
    welcome = catalogue.with_dependencies(map(catalogue.position, result.expected))
    names = {catalogue.skills[position].name for position in welcome}.intersection(result.offered)
    if names.issuperset(called) and (result.served_by(called) or not result.expected):
        return ""
    return f"called {', '.join(called) or 'nothing'} for {joint.join(result.expected) or 'a request out of scope'}"


def _wrong_call(router: Router, name: str, text: str, expected: dict[str, Any]) -> str:
    try:
        sent = json.loads(text)
    except (ValueError, RecursionError):
        sent = None
    if not isinstance(sent, dict) or not isinstance(sent := router.arguments(name, sent), dict):
        return "the arguments are not a JSON object"
    wrong = wrong_arguments(sent, expected, router.skill(name).input_schema)
    return f"wrong arguments: {', '.join(wrong)}" if wrong else ""


def _skill_name(router: Router, called: str) -> str:
    try:
        return router.skill(called).name
    except SkillpickError:
        return called
