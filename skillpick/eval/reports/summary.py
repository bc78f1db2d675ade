"""The verdict that a report opens with."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from skillpick.eval.checks import Check
from skillpick.eval.findings import Findings
from skillpick.eval.gate import Verdict
from skillpick.eval.reports import comparison
from skillpick.eval.reports.wording import SELF_TEST, count
from skillpick.settings import Gate

Tone = Literal["good", "unsure", "bad", "plain"]
FAILS, MEETS = "Fails the gate", "Meets the floors"
"""Only `gate` runs the tests of skills, so no other command says that a release passes."""


class Score(NamedTuple):
    metric: str
    value: float | None
    floor: float | None = None
    before: float | None = None


class Summary(NamedTuple):
    tone: Tone
    label: str
    score: Score | None
    sentences: Sequence[str] = ()
    objections: Sequence[str] = ()


def of_checks(checks: Sequence[Check], score: Score | None, passes: str = MEETS, by_model: int = 0) -> Summary:
    """`by_model` is how many of the cases a model labelled."""
    labels = [f"A model labelled {by_model:,} of the cases."] if by_model else []
    if objections := [check.message for check in checks if not check.passed]:
        failing = f"Checks that fail ({len(objections):,} of {len(checks):,}):"
        return Summary("bad", FAILS, score, [*labels, failing], objections)
    said = [check.message for check in checks if score and check.name == score.metric]
    return Summary("good", passes, score, [" ".join(["Every check passes.", *labels]), *said])


def score_of(verdict: Verdict, rules: Gate) -> Score | None:
    """Accuracy, unless only runs were measured."""
    if verdict.evaluation.results:
        return Score("accuracy", verdict.evaluation.shares["accuracy"], rules.accuracy_floor)
    if verdict.runs and verdict.runs.results:
        floors = rules.floors.of_runs
        metric = next(iter(floors), "run_recall")
        return Score(metric, verdict.runs.metrics[metric], floors.get(metric))
    return None


def of_self_test(found: Findings, checks: Sequence[Check]) -> Summary:
    weak = f"Descriptions that lose some of their requests: {len(found['descriptions_to_fix']):,}."
    objections = [check.message for check in checks if not check.passed]
    score = Score("top1", found["top1"])
    return Summary("bad" if objections else "unsure", "Self-test, not gated", score, [weak, SELF_TEST], objections)


def of_comparison(found: comparison.Compared, after: Verdict | None) -> Summary:
    """Only a gain that meets the floors is good. Any loss that fails the gate is bad, however few the cases.

    A self-test has no verdict of the gate.
    """
    refused = [change["message"] for change in found["schema_changes"] if change["refused"]]
    reasons, metric = after.reasons if after else [], found["metric"]
    tone: Tone = "unsure" if reasons or found["broken"] else "plain"
    if refused or found["verdict"] == "worse" or (reasons and found["change"] < 0):
        tone = "bad"
    elif found["verdict"] == "better":
        tone = "good" if after and after.passed else "unsure"

    label, sentences = comparison.VERDICTS[found["verdict"]], comparison.conclusion(found)
    if refused:
        label = f"Breaks the callers of {count(len(refused), 'skill')}"
    elif after:
        label += f"; {(FAILS if reasons else MEETS).lower()}"
    if reasons:
        sentences.append("With the change, these checks fail:")
    score = Score(metric, found["after"][metric], before=found["before"][metric])
    return Summary(tone, label, score, sentences, [*refused, *reasons])
