"""A comparison, in words and tables."""

from typing import Any

from skillpick.eval.reports import runs
from skillpick.eval.reports.tables import MEANINGS, Table
from skillpick.eval.reports.wording import ESTIMATE, NO_SKILL, SELF_TEST, percent, skills

Compared = dict[str, Any]
"""What `Comparison.to_dict` gives."""

VERDICTS = {"better": "Better", "worse": "Worse", "no evidence": "No evidence of a difference"}
_UNITS = {"call_recall": "calls", "run_recall": "runs"}


def conclusion(found: Compared) -> list[str]:
    metric, left_out = found["metric"], found["left_out"]
    change, low, high = (f"{share * 100:+.1f}" for share in (found["change"], *found["interval"]))
    said = [
        f"{VERDICTS[found['verdict']]}: {metric} went from {percent(found['before'][metric])} to "
        f"{percent(found['after'][metric])}, by {change} points (95% interval {low} to {high}).",
        f"Of {found['cases']:,} {_UNITS.get(metric, 'cases')}, the change fixed {len(found['fixed']):,} "
        f"and broke {len(found['broken']):,} (p = {found['p_value']:.2g}). "
        f"Skills changed: {len(found['changed_skills']):,}.",
    ]
    if found["before"]["revision"] == found["after"]["revision"]:
        said.append("Before and after are the same revision: nothing that decides a route differs.")
    if any(left_out.values()):
        said.append(
            f"Left out: {left_out['duplicates']:,} repeated, {left_out['fitted']:,} that a router was fitted on."
        )
    if found["self_test"]:
        said.append(SELF_TEST)
    elif found["estimate"]:
        said.append(ESTIMATE)
    return said


def metrics(found: Compared) -> Table:
    rows = [
        (name, percent(found["before"][name]), percent(found["after"][name]))
        for name in (*MEANINGS, "tokens_saved")
        if found["before"][name] is not None or found["after"][name] is not None
    ]
    if "run_recall" in found["after"]:
        before, after = found["before"], found["after"]
        rows += [(name, runs.figure(before, name), runs.figure(after, name)) for name in runs.MEANINGS]
    return Table("Metrics", ("metric", "before", "after"), rows)


def by_skill(found: Compared) -> Table:
    rows = [
        (
            row["skill"],
            *(f"{row[key]:,}" for key in ("cases", "fixed", "broken")),
            f"{row['p_value']:.2g}",
            row["verdict"],
        )
        for row in found["by_skill"]
    ]
    return Table("By skill, corrected for many tests", ("skill", "cases", "fixed", "broken", "p", ""), rows)


def robbed(found: Compared) -> Table:
    rows = [(row["skill"], row["by"], f"{len(row['requests']):,}", row["requests"][0]) for row in found["robbed"]]
    return Table("Neighbours robbed", ("skill", "robbed by", "cases", "such as"), rows)


def moved(found: Compared, key: str) -> Table:
    wrong = "before" if key == "fixed" else "after"
    rows = [(_wanted(row), row[wrong] or NO_SKILL, row["request"]) for row in found[key]]
    return Table(key.capitalize(), ("expected", f"got {wrong}", "request"), rows)


def is_of_runs(found: Compared) -> bool:
    return found["metric"] in _UNITS


def _wanted(row: dict[str, Any]) -> str:
    return skills(row["expected"] or [f"not {name}" for name in row.get("not_expected", ())])
