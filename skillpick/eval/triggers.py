"""Does each skill trigger: which of its own prompts it misses, and which prompts of others it takes."""

from collections import Counter
from typing import Any

from skillpick.eval.evaluation import Evaluation
from skillpick.eval.findings.analysis import Analysis
from skillpick.eval.reports.tables import Table
from skillpick.eval.reports.wording import NO_SKILL
from skillpick.skills.triggers import TriggerTest

TITLE = "Skills that fail their trigger tests"


def has_trigger_tests(evaluation: Evaluation) -> bool:
    return any(isinstance(result.case, TriggerTest) for result in evaluation.results)


def trigger_findings(evaluation: Evaluation) -> dict[str, Any]:
    """Under "triggers", each skill that fails a test, the worst first. Nothing if there are no trigger tests."""
    if not has_trigger_tests(evaluation):
        return {}
    rows = [
        {
            "skill": name,
            "user_only": evaluation.router.catalogue[name].user_only,
            "prompts": prompts,
            "missed": [{"request": each.case.request, "got": each.got} for each in missed],
            "taken": [{"request": each.case.request, "expected": each.expected} for each in taken],
        }
        for name, prompts, missed, taken in Analysis(evaluation).skills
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
    return Table(TITLE, ("skill", "misses", "to", "takes", "from", "such as"), cells)


def _commonest(names: list[str]) -> str:
    return ", ".join(name for name, _ in Counter(names).most_common(2))
