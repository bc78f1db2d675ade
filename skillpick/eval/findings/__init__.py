"""All that `skillpick eval` finds, as the one document that the terminal, JSON and HTML show."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from skillpick.eval.baseline import Baseline
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.findings.alternatives import PRECISION, Offerings, thresholds
from skillpick.eval.findings.confusions import confusions
from skillpick.eval.metrics import rates, reliability
from skillpick.eval.result import Result
from skillpick.eval.screening import screen
from skillpick.skills.files.collector import collector_paused

Findings = dict[str, Any]


@collector_paused()
def findings(evaluation: Evaluation) -> Findings:
    router, results, offerings = evaluation.router, evaluation.results, Offerings(evaluation)
    screened = screen([result.case for result in results], router)
    return evaluation.metrics | {
        "intervals": {name: rate.interval if rate.total else None for name, rate in evaluation.rates.items()},
        "skills": len(router.catalogue),
        "mode": router.settings.mode,
        "top_k": router.settings.top_k,
        "duplicates": screened.duplicates,
        "fitted_on": len(screened.fitted),
        "model_labelled": sum(result.case.labelled_by == "model" for result in results),
        "problems": router.catalogue.problems,
        "by_skill": _groups(evaluation.by_skill),
        "by_tag": _groups(evaluation.by_tag),
        "uncovered": evaluation.uncovered,
        "confusions": _rows(confusions(evaluation.failures)),
        "reliability": _rows(reliability(results)),
        "target_precision": router.settings.target_precision or PRECISION,
        "thresholds": _rows(thresholds(evaluation)),
        "by_k": _rows(offerings.by_k()),
        "modes": _rows(offerings.by_mode()),
        "core": _rows(offerings.core_skills()),
        "failures": [result.to_dict() for result in evaluation.failures],
        **Baseline.of(evaluation).model_dump(),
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
