"""What a change did to recorded runs."""

from collections.abc import Iterator, Sequence
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.eval.compare import verdict_of
from skillpick.eval.runs import ReplayedCall, RunEvaluation, evaluate_runs
from skillpick.eval.stats import paired_test
from skillpick.router.router import Router
from skillpick.skills.case import Case

Missed = list[ReplayedCall]


def with_runs(
    found: dict[str, Any], before: Router, after: Router, cases: Sequence[Case], metric: str
) -> dict[str, Any]:
    """A comparison of cases, with the figures of their runs. If `metric` is one of those, it is what is tested."""
    old, new = evaluate_runs(before, cases, after), evaluate_runs(after, cases, before)
    if old and new:
        found = found | {"before": found["before"] | old.metrics, "after": found["after"] | new.metrics}
        found |= {"runs": len(new.results), "runs_seen": len(new.seen), "missed_calls": new.to_dict()["missed_calls"]}
    if metric == found["metric"]:
        return found
    if not (old and new and new.results):
        raise SkillpickError(f"{metric} is measured on runs. Name a file of runs that neither side learns from.")

    pairs = list(_pairs(old, new, by_call=metric == "call_recall"))
    test = paired_test((not was for was, _ in pairs), (not now for _, now in pairs))
    return found | {
        "verdict": verdict_of(test, test.p_value),
        "metric": metric,
        "change": test.change,
        "interval": test.interval,
        "p_value": test.p_value,
        "cases": test.cases,
        "left_out": {"duplicates": 0, "fitted": len(new.seen)},
        "by_skill": [],
        "fixed": [_row(was, "not offered", "offered") for was, now in pairs if was and not now],
        "broken": [_row(now, "offered", "not offered") for was, now in pairs if now and not was],
    }


def _pairs(old: RunEvaluation, new: RunEvaluation, *, by_call: bool) -> Iterator[tuple[Missed, Missed]]:
    """For each run or each call, what was missed before and after."""
    for was, now in zip(old.results, new.results, strict=True):
        if not by_call:
            yield was.missed, now.missed
            continue
        earlier = {(call.message, call.tool): call for call in was.calls}
        for call in now.calls:
            if same := earlier.get((call.message, call.tool)):
                yield [] if same.offered else [same], [] if call.offered else [call]


def _row(missed: Missed, before: str, after: str) -> dict[str, Any]:
    tools, first = list(dict.fromkeys(call.tool for call in missed)), missed[0]
    return {"request": first.request, "expected": tools, "before": before, "after": after, "place": first.place}
