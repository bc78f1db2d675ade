"""Does each skill trigger: which of its own prompts it misses, and which prompts of others it takes."""

from collections import Counter, defaultdict
from typing import Any

from skillpick.eval.evaluation import Evaluation
from skillpick.eval.reports.tables import Table
from skillpick.eval.reports.wording import NO_SKILL
from skillpick.eval.result import Result
from skillpick.skills.triggers import TriggerTest


def trigger_findings(evaluation: Evaluation) -> dict[str, Any]:
    """Under "triggers", each skill that fails a test, the worst first. Nothing if there are no trigger tests."""
    if not any(isinstance(result.case, TriggerTest) for result in evaluation.results):
        return {}
    missed, taken = defaultdict[str, list[Result]](list), defaultdict[str, list[Result]](list)
    for failure in evaluation.failures:
        for name in failure.expected:
            missed[name].append(failure)
        if failure.got and failure.got not in failure.expected:
            taken[failure.got].append(failure)
    rows = [
        {
            "skill": name,
            "user_only": evaluation.router.catalogue[name].user_only,
            "prompts": len(evaluation.by_skill.get(name, ())),
            "missed": [{"request": each.case.request, "got": each.got} for each in missed[name]],
            "taken": [{"request": each.case.request, "expected": each.expected} for each in taken[name]],
        }
        for name in sorted({*missed, *taken}, key=lambda name: (-len(missed[name]) - len(taken[name]), name))
    ]
    return {"triggers": rows}


def trigger_table(rows: list[dict[str, Any]]) -> Table:
    cells = [
        (
            row["skill"] + " (user only)" * row["user_only"],
            f"{len(row['missed']):,} of {row['prompts']:,}",
            _commonest([each["got"] or NO_SKILL for each in row["missed"]]),
            f"{len(row['taken']):,}",
            _commonest([name for each in row["taken"] for name in each["expected"] or ["(near misses)"]]),
            (row["missed"] + row["taken"])[0]["request"],
        )
        for row in rows
    ]
    return Table("Skills that fail their trigger tests", ("skill", "misses", "to", "takes", "from", "such as"), cells)


def _commonest(names: list[str]) -> str:
    return ", ".join(name for name, _ in Counter(names).most_common(2))
