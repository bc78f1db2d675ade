"""All that `skillpick eval` finds, as the one document that the terminal, JSON and HTML show."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from skillpick.eval.baseline import Baseline
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.findings.alternatives import PRECISION, Offerings, thresholds
from skillpick.eval.findings.confusions import confusions, weak_descriptions
from skillpick.eval.metrics import rates, reliability
from skillpick.eval.result import Result
from skillpick.eval.runs import evaluate_runs
from skillpick.eval.screening import screen
from skillpick.skills.files.collector import collector_paused

Findings = dict[str, Any]


@collector_paused()
def findings(evaluation: Evaluation) -> Findings:
    router, results, offerings = evaluation.router, evaluation.results, Offerings(evaluation)
    screened = screen([result.case for result in results], router)
    shared, runs = breakdown(evaluation), evaluate_runs(router, (result.case for result in results))
    tests_descriptions = shared["estimate"] and not router.training.examples
    return {
        **evaluation.metrics,
        **shared,
        "self_test": False,
        **({"descriptions_to_fix": _rows(weak_descriptions(evaluation))} if tests_descriptions else {}),
        "mode": router.settings.mode,
        "top_k": router.settings.top_k,
        "duplicates": screened.duplicates,
        "fitted_on": len(screened.fitted),
        "reliability": _rows(reliability(results)),
        "target_precision": router.settings.target_precision or PRECISION,
        "thresholds": _rows(thresholds(evaluation)),
        "by_k": _rows(offerings.by_k()),
        "modes": _rows(offerings.by_mode()),
        "core": _rows(offerings.core_skills()),
        **Baseline.of(evaluation, runs).model_dump(),
        **(runs.to_dict() if runs else {}),
    }


@collector_paused()
def self_test_findings(evaluation: Evaluation, written: int) -> Findings:
    """The tested router is not the one in use, so this advises on no setting and is no baseline."""
    return {
        **evaluation.shares,
        **breakdown(evaluation),
        "self_test": True,
        "estimate": True,
        "cases": len(evaluation.results),
        "left_out": written - len(evaluation.results),
        "descriptions_to_fix": _rows(weak_descriptions(evaluation)),
    }


def breakdown(evaluation: Evaluation) -> Findings:
    """What the results tell as they are, without trying other settings."""
    model_labelled = sum(result.case.labelled_by == "model" for result in evaluation.results)
    return {
        "estimate": model_labelled == len(evaluation.results),
        "intervals": {name: rate.interval if rate.total else None for name, rate in evaluation.rates.items()},
        "skills": len(evaluation.router.catalogue),
        "model_labelled": model_labelled,
        "problems": evaluation.router.catalogue.problems,
        "by_skill": _groups(evaluation.by_skill),
        "by_tag": _groups(evaluation.by_tag),
        "uncovered": evaluation.uncovered,
        "confusions": [each.to_dict() for each in confusions(evaluation.failures)],
        "failures": [result.to_dict() for result in evaluation.failures],
    }


def _groups(groups: Mapping[str, Sequence[Result]]) -> dict[str, dict[str, Any]]:
    """Those with the most wrong cases first: that is where a fix gains most."""
    rows: dict[str, dict[str, Any]] = {}
    for name, results in groups.items():
        measured = rates(results)
        accuracy = measured["accuracy"]
        values = {metric: rate.value for metric, rate in measured.items()}
        rows[name] = {
            "cases": accuracy.total,
            "wrong": accuracy.total - accuracy.hits,
            **values,
            "interval": accuracy.interval,
        }
    return dict(sorted(rows.items(), key=lambda row: -row[1]["wrong"]))


def _rows(rows: Iterable[NamedTuple]) -> list[dict[str, Any]]:
    return [row._asdict() for row in rows]
